"""What a settings file means, and what a mistake in it is told."""

import re

import pytest
from scrapy.settings import Settings

from searchcrawler.config.collection import Collection
from searchcrawler.config.options import parse_options
from searchcrawler.config.settings_file import load_settings
from searchcrawler.engine.settings import with_settings
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.urls.scope import Rules, SiteOptions

WIKI, BLOG, NEWS = "https://a.test/", "https://a.test/blog/", "https://b.test/"
SITE = f'[[site]]\nseed = "{WIKI}"\n'
SITES = f"""
delay = 2
max_pages = 500
remove = ".banner"

{SITE}
deny = ['(?i)/attic', '\\.zip$']
max-pages = 20
[site.fields]
"café" = ".by"

[[site]]
seed = ["{BLOG}", "b.test"]
remove = ["nav", ".a, .b"]
delay = 0.5
render = true
"""


def rules(options, url):
    return Rules(**options.rules_for(url))


@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")],
)
def test_each_site_has_its_own_rules_however_the_file_was_saved(write, encoding, line_end):
    write(SITES.replace("\n", line_end), encoding=encoding)
    options = parse_options({})
    assert options.seeds == (WIKI, BLOG, NEWS)
    assert rules(options, WIKI) == Rules(
        deny=r"(?i:/attic)|\.zip$", remove=".banner", fields=(("café", ".by"),)
    )
    assert rules(options, NEWS) == Rules(remove="nav, .a, .b", render="true")
    assert options.run == {"max_pages": 500}
    assert [options.site_options(url) for url in (WIKI, NEWS)] == [
        SiteOptions(delay=2, max_pages=20),
        SiteOptions(delay=0.5),
    ]


def test_a_url_gets_the_rules_of_the_narrowest_site_around_it_and_is_the_only_seed(write):
    write(SITES)
    assert parse_options({"seed": "a.test/blog"}).seeds == (BLOG,)
    options = parse_options({"seed": f"{BLOG}2024/"})
    assert options.seeds == (f"{BLOG}2024/",)
    assert rules(options, f"{BLOG}2024/").render
    assert rules(options, f"{WIKI}blogs").fields
    assert options.rules_for("https://c.test/") == {"remove": ".banner", "folder": "", "spider": "web"}


def test_the_command_line_goes_before_the_file(write):
    write(SITES)
    options = parse_options({"deny": "", "remove": ".ad", "max_pages": "3", "delay": "0"})
    assert rules(options, WIKI) == Rules(remove=".ad", fields=(("café", ".by"),))
    assert options.run == {"max_pages": 3, "delay": 0}
    assert options.site_options(WIKI).max_pages is None
    assert parse_options({"config": ""}).seeds == ()


@pytest.mark.parametrize(("priority", "for_all"), [("project", None), ("cmdline", 9)])
def test_a_scrapy_setting_goes_before_the_file_only_if_it_was_typed(write, priority, for_all):
    write(f'{SITE}delay = 1\n[[site]]\nseed = "{NEWS}"')
    options = with_settings(parse_options({}), Settings({"DOWNLOAD_DELAY": 9}, priority))
    assert options.run.get("delay") == for_all
    assert options.site_options(WIKI).delay == 1
    assert options.run.get("delay", options.site_options(NEWS).delay) == 9


def test_a_route_is_a_seed_of_its_own_only_with_a_browser(write):
    write(f'[[site]]\nseed = "{WIKI}#/a"\n[[site]]\nseed = "{NEWS}#/b"\nrender = "always"')
    assert parse_options({}).seeds == (WIKI, f"{NEWS}#/b")
    assert parse_options({"seed": f"{WIKI}#/c {NEWS}#/c"}).seeds == (WIKI, f"{NEWS}#/c")


def test_paths_begin_at_the_file(write, tmp_path):
    write("c.test", "etc/more.txt")
    write('["https://c.test"]\ncookies = "a=1"', "etc/logins.toml")
    write("", "etc/my site/index.html")
    sites = f'[[site]]\nseed = "my site"\nbase_url = "{BLOG}"\n[[site]]\nseeds = "more.txt"\ncredentials = "logins.toml"'
    file = write(sites, "etc/crawl.toml")
    options = parse_options({"config": file})
    assert options.seeds == (BLOG, "https://c.test/")
    assert rules(options, BLOG).folder == str((tmp_path / "etc/my site").resolve())
    assert options.logins == {"https://c.test": {"Cookie": "a=1"}}
    assert parse_options({"config": file, "seed": "etc/my site"}).seeds == (BLOG,)


def test_the_collection_and_its_servers_come_from_arguments_then_variables_then_the_file(write, monkeypatch):
    def found(*name, **arguments):
        collection = Collection.named(*name, **arguments)
        return collection.name, collection.redis_url

    Collection.named("ours", redis_url="redis://remembered").remember()
    write(f'{SITE}collection = "ours"')
    assert found() == ("ours", "redis://remembered")
    write('collection = "ours"\nredis_url = ""')
    assert found() == ("ours", "")
    monkeypatch.setenv(
        "SEARCHQ_CONFIG", str(write('collection = "other"\nredis_url = "redis://file"', "b.toml"))
    )
    assert found() == ("other", "redis://file")
    assert found(settings=load_settings("searchcrawler.toml")) == ("ours", "")
    monkeypatch.setenv("SEARCHQ_COLLECTION", "variable")
    monkeypatch.setenv("SEARCHQ_REDIS_URL", "redis://variable")
    assert found() == ("variable", "redis://variable")
    assert found("typed", redis_url="redis://typed") == ("typed", "redis://typed")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f'{SITE}remov = [".x"]', "site 1: There is no key 'remov'. Did you mean 'remove'?"),
        ('[[site]]\nurl = "a.test"', "Did you mean 'seed'?"),
        ('[[sites]]\nseed = "a.test"', "Did you mean 'site'?"),
        ('[site]\nseed = "a.test"', "with two brackets"),
        ('seed = "a.test"', "Put it under [[site]]"),
        (f'{SITE}redis_url = "redis://x"', "Put it at the top"),
        ("[serve]\nprot = 1", "[serve]: There is no key 'prot'. Did you mean 'port'?"),
        ("[[site]]\nmax_depth = 1", "It has no seed"),
        (f'{SITE}max_pages = "ten"', "max_pages has the wrong type. Give a whole number"),
        (f"{SITE}max_depth = true", "max_depth has the wrong type"),
        (f"{SITE}remove = [1]", "remove has the wrong type"),
        (f"{SITE}max_pages = 0", "1 or more"),
        ("delay = -1", "searchcrawler.toml: delay='-1' is not valid"),
        (f'{SITE}deny = ["ok", "*.pdf"]', "deny='*.pdf' is not valid"),
        (f'{SITE}deny = "\\.pdf$"', "in single quotes"),
        (f'{SITE}deny = "\\bdraft"', "Use single quotes"),
        (f"{SITE}deny = \u201cattic\u201d", "line 3, column 8). Use straight quotes"),
        (f"{SITE}render = True", "in lower case"),
        ("[[site]]\nseed = https://me:s3cret@a.test/", "Put text in quotes"),
        (f'{SITE}seed = "b.test"', "start each site with a line [[site]]"),
        (f'{SITE}remove = ["nav", "//div[@id]"]', "remove='//div[@id]' is not valid"),
        (f'{SITE}[site.fields]\nby = "a["', "The field by='a[' is not valid"),
        (f'{SITE}[site.fields]\ntitle = "h1"', "such as 'my_title'"),
        (f'{SITE}[site.fields]\n"my name" = "h1"', "cannot name a field"),
        (f"{SITE}[site.fields]\nby = 3", "needs a CSS selector"),
        (f'{SITE}[site.fields]\nby = ".by"\nremove = "nav"', "Move its line above [site.fields]"),
        (SITE * 2, f"site 2: Site 1 has the seed {WIKI} too"),
        (f'{SITE}collection = "x"\n[[site]]\nseed = "b.test"', "collection holds for a whole run"),
        (
            '[[site]]\nseed = "https://me:s3cret@a.test/a/"\n[[site]]\nseed = "https://you:x@a.test/b/"',
            "other credentials for https://a.test",
        ),
        (f'{SITE}credentials = "absent.toml"', "site 1: Cannot read credentials="),
        ("a = " + "[" * 5000, "searchcrawler.toml: It"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_with_its_fix(write, text, words):
    write(text)
    with pytest.raises(SearchcrawlerError, match=re.escape(words)) as refusal:
        parse_options({})
    assert "searchcrawler.toml" in str(refusal.value)
    assert "s3cret" not in str(refusal.value)


def test_a_file_that_is_named_must_exist(write):
    with pytest.raises(SearchcrawlerError, match=r"Cannot read config=absent\.toml"):
        parse_options({"config": "absent.toml"})
