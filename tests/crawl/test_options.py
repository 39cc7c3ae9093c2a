import pytest

from searchcrawler.config.collection import Collection
from searchcrawler.config.options import parse_options
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.frontier.policy import delay_for


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"max_page": "1"}, "Did you mean 'max_pages'"),
        ({"seed": "ftp://a.test/"}, "not an http or https URL"),
        ({"seed": "./site/index.html"}, "not an http or https URL"),
        ({"seed": " "}, "seed is empty"),
        ({"seeds": "no-such-file"}, "Cannot read seeds="),
        ({"scope": "site"}, "one of path, host, domain, web"),
        ({"deny": "*.pdf"}, "a regular expression"),
        ({"max_pages": "0"}, "1 or more"),
        ({"max_depth": "-1"}, "0 or more"),
        ({"concurrency": "2.5"}, "whole number"),
        ({"delay": "nan"}, "seconds"),
        ({"wait": "maybe"}, "true or false"),
        ({"contact": "a\r\nb"}, "email address"),
        ({"ca_file": __file__}, "PEM certificates"),
    ],
)
def test_a_bad_option_names_the_fix(given, words):
    with pytest.raises(SearchcrawlerError, match=words):
        parse_options(given)


def test_a_bare_name_is_https_and_an_empty_rule_clears_it():
    options = parse_options(
        {"seed": "example.com\nEXAMPLE.com/ localhost:8000/a", "deny": "", "max_depth": "0"}
    )
    assert options.seeds == ("https://example.com/", "https://localhost:8000/a")
    assert options.rules == {"deny": "", "max_depth": 0}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_seeds_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    lines = [
        "URL",
        "HTTPS://A.test/café#top",
        "",
        "# déjà vu",
        '  "b.test",',
        "c.test,https://d.test # both",
        ";;",
    ]
    (tmp_path / "seeds").write_bytes(line_end.join(lines).encode(encoding))
    seeds = parse_options({"seeds": tmp_path / "seeds"}).seeds
    assert seeds == ("https://a.test/caf%C3%A9", "https://b.test/", "https://c.test/", "https://d.test/")


@pytest.mark.parametrize(
    "line",
    [
        "ftp://me:s3cret@b.test/",
        "http://me:s3cret horse@b.test/",
        "http://me:s3cret#x@b.test/",
        "http://me:123/s3cret@b.test/",
        "http://b.test/my docs/",
        "1. http://b.test/",
    ],
)
def test_a_bad_seed_in_a_file_is_named_by_its_line_without_its_password(tmp_path, line):
    (tmp_path / "seeds").write_text(f"a.test\n\n{line}")
    with pytest.raises(SearchcrawlerError, match="line 3: ") as refusal:
        parse_options({"seeds": tmp_path / "seeds"})
    assert "s3cret" not in str(refusal.value)


def test_colons_and_at_signs_are_fine_where_they_belong():
    seeds = ("http://[::1]:81/", "http://wiki:8080/@team/", "https://a.test:8/pkg@1", "https://a.test/a:b")
    assert parse_options({"seed": " ".join(seeds)}).seeds == seeds


@pytest.mark.parametrize(
    "content",
    [
        '["a.test"]\npasword = "s3cret"',
        'password = "s3cret"',
        '["a.test"]\nheaders.X = "s3cret\\nb"',
        "s3cret",
        "",
    ],
)
def test_a_bad_credentials_file_is_refused_without_showing_them(tmp_path, content):
    (tmp_path / "logins").write_text(content)
    with pytest.raises(SearchcrawlerError, match="logins") as refusal:
        parse_options({"credentials": tmp_path / "logins"})
    assert "s3cret" not in str(refusal.value)


def test_the_default_delay_spares_only_loopback():
    urls = (
        "https://a.test/",
        "http://10.0.0.1/",
        "http://localhost:81/",
        "http://127.0.0.2/",
        "http://[::1]/",
    )
    assert [delay_for(url, None, 0) for url in urls] == [0.25, 0.25, 0, 0, 0]
    assert (delay_for(urls[0], 0, 0), delay_for(urls[2], 1, 5)) == (0, 5)


def test_a_collection_refuses_a_bad_name_a_newer_format_and_a_home_that_is_no_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SEARCHQ_HOME", str(tmp_path))
    with pytest.raises(SearchcrawlerError, match="cannot name a collection"):
        Collection.named("../elsewhere")
    Collection.named("docs").remember()
    (tmp_path / "docs" / "collection.json").write_text('{"format": 99}')
    with pytest.raises(SearchcrawlerError, match="Upgrade"):
        Collection.named("docs")
    monkeypatch.setenv("SEARCHQ_HOME", __file__)
    with pytest.raises(SearchcrawlerError, match="set SEARCHQ_HOME"):
        Collection.named("docs").remember()
