"""Whole crawls that a settings file directs."""

import json
import re
import shlex
from pathlib import Path

from searchcrawler import Searcher
from tests.site.conftest import Server
from tests.support.site import Reply, links, tree, word
from tests.support.user import wait_until


def test_one_file_crawls_each_site_in_its_own_way_and_every_command_finds_it(user, serve, write):
    page = '<title>Tea</title><meta name=description content="All about leaves"><p class=trail>smoot</p>'
    page += '<meta property="article:published_time" content="2024-05-03T10:00:00Z"><p>Lapsang</p><p class=by>Noor</p>'
    slow = serve({"/a": page, "/attic": page, "/b.txt": Reply("Lapsang notes", type="text/plain")})
    capped, locked = serve(tree(30)), serve(tree(9, 8), wait=0.05)
    write(f'["{locked.origin}"]\ncookies = "key=1"', "etc/logins.toml")
    file = write(
        f"""collection = "ours"
        [[site]]
        seed = "{slow.url}"
        delay = 0.2
        deny = "/attic"
        remove = ".trail"
        fields = {{ author = ".by" }}
        [[site]]
        seed = "{capped.url}"
        max_pages = 5
        [[site]]
        seed = "{locked.url}"
        concurrency = 1
        credentials = "logins.toml"
        [serve]
        title = "Our intranet"
        port = 1
        allow_origin = "https://a.test"
        """,
        "etc/our.toml",
    )
    del user.env["SEARCHQ_COLLECTION"]
    user.crawl(config=file)
    assert (sorted(slow.paths), len(capped.paths), len(locked.paths)) == (["/", "/a", "/b.txt"], 5, 9)
    assert slow.least_gap() > 0.19
    assert locked.most_in_flight == 1
    assert {seen.headers["Cookie"] for seen in locked.seen} == {"key=1"}
    assert {seen.headers["Cookie"] for seen in slow.seen + capped.seen} == {None}

    shown = user.run("searchq", "--config", file, "author:noor after:2024 before:2025 sort:date")
    assert f"{slow.origin}/a\n    2024-05-03\n    All about leaves\n" in shown
    assert ": indexed" in user.run("searchcrawler", "why", "--config", file, f"{slow.origin}/a")
    with Searcher.open(config=file) as searcher:
        assert searcher.search("smoot", exact=True).total == 0
        assert [hit.fields for hit in searcher.search("lapsang type:html").hits] == [{"author": ["Noor"]}]
    server = Server(user, env={"SEARCHQ_CONFIG": str(file)})
    page = server.get("/", q="lapsang").text
    assert sorted(re.findall(r'(?:class="tag"|<time [^>]*)>(.*?)<', page)) == ["3 May 2024", "TXT"]
    assert "Our intranet" in page
    answer = server.get("/api/search", {"Origin": "https://a.test"}, q="filetype:txt")
    assert answer.headers["Access-Control-Allow-Origin"] == "https://a.test"
    assert [hit["type"] for hit in json.loads(answer.text)["hits"]] == ["txt"]

    asked = len(slow.seen) + len(locked.seen)
    assert "Resuming" in user.run("searchcrawler", "crawl", "--config", file, capped.url)
    assert (len(set(capped.paths)), len(slow.seen) + len(locked.seen)) == (10, asked)


def test_rules_that_take_most_of_a_site_away_hold_at_once_and_end_with_their_keys(user, serve, write):
    def page(n):
        long = " ".join(word(1000 * n + i) for i in range(200))
        login = "<form><input name=user><input type=password></form>"
        body = f"<title>Page</title><div class=long>smoot {long}</div><p class=own>Closed for now</p>{login}"
        return Reply(body, headers={"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"})

    site = serve({f"/{'tag' if n > 22 else 'post'}/{n}": page(n) for n in range(1, 37)})
    seed = f'[[site]]\nseed = "{site.url}"\n'
    write(seed)
    user.run("searchcrawler", "crawl")
    write(f'{seed}follow_only = "/tag/"\nremove = ".long"')
    assert "14 removed" in user.run("searchcrawler", "crawl")
    assert (user.finds("smoot"), len(user.indexed())) == ([], 23)
    assert site.count("/post/1") == 2
    write(seed)
    user.run("searchcrawler", "crawl")
    assert len(user.finds("smoot")) == 36


def test_a_notice_on_every_page_is_not_stored_just_because_the_rules_are_new(user, serve):
    pages = {f"/{n}": "<p>smoot " + " ".join(word(100 * n + i) for i in range(60)) for n in range(24)}
    site = serve(pages)
    user.crawl(site.url)
    site.pages |= dict.fromkeys(pages, "<p>We are down for maintenance, and will be back soon.</p>")
    user.crawl(site.url, remove=".trail", status=1)
    assert len(user.finds("smoot")) == 24


def test_a_worker_without_the_file_gets_the_rules_and_the_pace_from_redis(user, serve, write, redis_url):
    site = serve({path: f"{page}<p class=trail>smoot</p>" for path, page in tree(400).items()})
    file = write(
        f'redis_url = "{redis_url}"\n[[site]]\nseed = "{site.url}"\nremove = ".trail"\ndelay = 0.1\n'
        '[site.fields]\nabout = "p"',
        "first.toml",
    )
    first = user.start_crawl(config=file)
    wait_until(lambda: site.paths)
    second = user.start_crawl()
    wait_until(lambda: "Joining" in second.output)
    first.process.terminate()
    first.ends()
    alone = len(site.paths)
    wait_until(lambda: len(site.paths) > alone + 5)
    user.run("searchcrawler", "stop")
    second.ends()
    with user.stores() as stores:
        assert stores.frontier.remote
        pages = list(stores.index.pages())
    assert len(pages) > alone + 3
    assert all("smoot" not in page.text and page.fields["about"] for page in pages)
    assert site.least_gap() > 0.09


def test_a_site_that_has_left_the_file_is_mentioned_and_a_plain_url_ends_a_folder(user, serve, write):
    site, other = serve({"/": "<p>served</p>"}), serve({})
    write("<p>built</p>", "public/index.html")
    user.run("searchcrawler", "crawl", "public", other.url, "--base-url", site.url)
    assert (user.finds("built"), site.seen) == (["/"], [])
    write(f'[[site]]\nseed = "{site.url}"')
    assert f"also has {other.url}" in user.run("searchcrawler", "crawl")
    assert (user.finds("built"), user.finds("served")) == ([], ["/"])


def test_a_mistake_in_the_file_stops_every_command_before_it_does_anything(user, serve, write, tmp_path):
    site = serve({})
    write(f'[[site]]\nseed = "{site.url}"\nremov = ".x"')
    for command in (("searchcrawler", "crawl"), ("searchcrawler", "status"), ("searchq", "tea")):
        assert "Did you mean 'remove'?" in user.run(*command, status=2)
    write("[serve]\nport = 70000")
    assert "[serve]: port is not valid" in user.run("searchcrawler", "serve", status=2)
    assert (site.seen, (tmp_path / "home").exists()) == ([], False)


def test_the_tutorial_works(user, serve, write):
    def page(title, text, *paths):
        trail = "<div class=breadcrumbs>Home > People</div>"
        return f"<title>{title}</title>{trail}<h1>{title}</h1><p class=byline>Noor</p><p>{text}</p>{links(*paths)}"

    pages = {
        "/": page("Intranet", "Welcome.", "/tag/people", "/archive/leave"),
        "/tag/people": page("People", "Annual leave and more.", "/people/leave"),
        "/people/leave": page("Annual leave", "Ask your manager for annual leave two weeks ahead."),
        "/archive/leave": page("Leave in 1999", "Annual leave was shorter."),
    }
    site = serve(pages)
    write("<title>Boiler</title><p>Bleed the radiator.</p>", "handbook/public/index.html")
    text = (Path(__file__).parents[2] / "docs/tutorial.md").read_text("utf-8")
    settings, user.env["SEARCHQ_COLLECTION"] = "", ""
    for kind, block in re.findall(
        r"```(\w+)\n(.*?)```", text.replace("https://intranet.example.com", site.origin), re.S
    ):
        if kind == "toml":
            write(settings := settings + block)
        for line in block.splitlines() if kind == "sh" else ():
            if line.startswith(("searchq", "searchcrawler")) and " serve" not in line:
                user.run(*shlex.split(line, comments=True))
    assert user.finds("leave author:noor") == ["/people/leave"]
    assert user.finds("radiator") == ["/handbook/"]
