"""A folder as a seed, as far as the options go."""

import pytest

from searchcrawler.config.options import parse_options
from searchcrawler.config.seeds import parse_seed
from searchcrawler.errors import SearchcrawlerError

BASE = "https://example.com/docs/"


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("docs", "my site", "example.org"):
        (tmp_path / name).mkdir()
    (tmp_path / "link").symlink_to("docs")
    (tmp_path / "index.html").touch()


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        *((typed, "docs") for typed in ("docs", "./docs/", "link", "{}/docs", "https://a.example/ docs")),
        *(
            (typed, "my site")
            for typed in ("my site", "./my site", "file://{}/my%20site", "a.example\nmy site")
        ),
        ("example.org", "example.org"),
    ],
)
def test_a_folder_is_a_seed_at_its_base_url(tmp_path, typed, name):
    options = parse_options({"seed": typed.format(tmp_path), "base_url": "example.com/docs"})
    assert BASE in options.seeds
    assert {url: options.rules_for(url)["folder"] for url in (BASE, "https://a.example/")} == {
        BASE: str((tmp_path / name).resolve()),
        "https://a.example/": "",
    }


def test_without_base_url_a_host_name_is_a_site_though_a_folder_has_that_name():
    assert parse_options({"seed": "example.org"}).seeds == ("https://example.org/",)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"seed": "docs"}, "is a folder.*base_url="),
        ({"seed": "./absent", "base_url": BASE}, "is not there"),
        ({"seed": "./index.html", "base_url": BASE}, "is a file"),
        ({"seed": "absent", "base_url": BASE}, "is not there"),
        ({"base_url": BASE}, "no seed is an existing folder"),
        ({"seed": "docs link", "base_url": BASE}, "two folders"),
        ({"seed": "docs", "base_url": "/docs/"}, "base_url='/docs/' is not valid"),
        ({"seed": "docs", "base_url": BASE + "?a=1"}, "no query"),
    ],
)
def test_a_mistake_about_a_folder_is_named(given, words):
    with pytest.raises(SearchcrawlerError, match=words):
        parse_options(given)


def test_a_seed_that_is_pushed_or_listed_is_never_a_folder(tmp_path):
    for typed in ("./docs", str(tmp_path), tmp_path.as_uri()):
        with pytest.raises(SearchcrawlerError, match="not an http or https URL"):
            parse_seed(typed, {})
