import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchcrawler.urls.normalize import (
    host_of,
    hostname_of,
    normalize,
    origin_of,
    path_of,
    port_of,
    with_scheme,
)

seeded = settings(derandomize=True, deadline=None, max_examples=400, database=None)
PIECES = [
    "a",
    "B",
    "é",
    "/",
    ".",
    "..",
    "%",
    "%2e",
    "%2F",
    "%41",
    "%25",
    "2",
    "e",
    "?",
    "&",
    "=",
    "#",
    ";",
    " ",
    "\\",
]
PIECES += ["utm_source=x", ";jsessionid=1", "%75tm_a=", "@", ":", "'", "|", "^"]


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("HTTP://Example.COM:80/a/../b#top", "http://example.com/b"),
        (" ../up \n", "https://a.test/up"),
        ("//bücher.test/ä b", "https://xn--bcher-kva.test/%C3%A4%20b"),
        ("?", "https://a.test/d/page"),
        ("/%7euser/%c3%a4%2f", "https://a.test/~user/%C3%A4%2F"),
        ("/p?b=1&utm_medium=x&a=2&gclid=y", "https://a.test/p?b=1&a=2"),
        ("/p;jsessionid=AB12?PHPSESSID=9", "https://a.test/p"),
        ("/p?/wiki/x&a", "https://a.test/p?/wiki/x&a"),
        ("https://me:secret@a.test/", "https://a.test/"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("file:///etc/hosts", None),
        ("javascript:void(0)", None),
        ("http://[broken/", None),
        ("/\udcff", None),
    ],
)
def test_a_link_has_one_spelling(link, url):
    assert normalize(link, "https://a.test/d/page") == url


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(max_size=20))
def test_normalizing_twice_changes_nothing(link):
    url = normalize(link, "https://a.test/d/")
    assert url is None or normalize(url) == url


names = st.text("abAB09é-_~/?#&=;% +", min_size=1, max_size=5)


@seeded
@given(names, names, names, names)
def test_distinct_resources_stay_distinct(name, value, other_name, other_value):
    def url(name, value):
        name, value = ("".join(f"%{byte:02x}" for byte in part.encode()) for part in (name, value))
        return normalize(f"https://a.test/{name}?k={value}")

    assert (url(name, value) == url(other_name, other_value)) == ((name, value) == (other_name, other_value))


def test_order_case_and_slashes_may_matter_to_a_server():
    paths = ("/a", "/a/", "/A", "/a//", "/a?x=1&y=2", "/a?y=2&x=1", "/a?x", "/a?x=", "/a?sid=1", "/a%2F")
    assert len({normalize(f"https://a.test{path}") for path in paths}) == len(paths)


def test_the_parts_of_a_url():
    url = "https://[::1]:8443/a/b?c=/d"
    assert (host_of(url), hostname_of(url), port_of(url)) == ("[::1]:8443", "::1", 8443)
    assert (origin_of(url), path_of(url)) == ("https://[::1]:8443", "/a/b")
    assert (origin_of("http://a/"), port_of("http://a/"), port_of("https://a/")) == ("http://a", 80, 443)
    assert with_scheme("a.test/go?to=http://b") == "https://a.test/go?to=http://b"
