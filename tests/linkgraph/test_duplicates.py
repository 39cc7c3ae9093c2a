import random
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from searchcrawler.extract.digests import with_digests
from searchcrawler.linkgraph import near_duplicates
from searchcrawler.linkgraph.duplicates import find_duplicates
from tests.extract.samples import PROSE, page

SITE = "https://example.com"
LONG = "".join(f"<p>{PROSE} That was the {n}th sighting.</p>" for n in range(1, 30))


def fetch_from(pages):
    return lambda urls: {page.url: page for page in pages if page.url in urls}


def merges(site):
    """The duplicates among {address: markup}, which must be the same in any order."""
    pages = [page(markup, url if "://" in url else SITE + url) for url, markup in site.items()]
    results = []
    for order in (pages, pages[::-1], random.Random(1).sample(pages, len(pages))):
        with closing(sqlite3.connect(":memory:")) as db:
            pairs = find_duplicates(iter(order), fetch_from(pages), db)
            results.append(
                {duplicate.removeprefix(SITE): kept.removeprefix(SITE) for duplicate, kept in pairs}
            )
    assert results[0] == results[1] == results[2]
    assert not set(results[0]) & set(results[0].values())
    return results[0]


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def test_exact_duplicates_go_under_the_best_address():
    others = ["/d/index.html", "/d/?ref=mail", "http://example.com/d/", "/mirror/d/"]
    assert merges(dict.fromkeys([*others, "/d/"], "<p>avocet")) == dict.fromkeys(others, "/d/")


@pytest.mark.parametrize("own", ["", canonical("/the/long/one")])
def test_the_address_that_the_site_names_is_the_best(own):
    site = {"/a": canonical("/the/long/one") + LONG, "/the/long/one": own + LONG}
    assert merges(site) == {"/a": "/the/long/one"}


@pytest.mark.parametrize(
    "variant", ["/d/", "/d/index.php", "http://example.com/d", "https://www.example.com/d"]
)
def test_two_spellings_of_an_address_are_one_page_despite_a_token(variant):
    assert merges({"/d": f"{LONG}<p>Ticket a81f", variant: f"{LONG}<p>Ticket 77c0"}) == {variant: "/d"}


def test_two_spellings_of_an_address_with_other_content_are_two_pages():
    assert merges({"/d": LONG, "/d/": "<p>A list of the files in this folder"}) == {}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("<p>Last updated 2024-01-02 10:11", "<p>Last updated 2025-03-04 12:13"),
        ("<p>Modified on Monday, 3 June 2024", "<p>Modified on Friday, 12 July 2024"),
        (
            "<footer>Generated in 0.03 s, 17 views</footer>",
            "<footer>Generated in 0.5 s, 1,018 views</footer>",
        ),
        ("", "<p>Printed copy"),
        ("", '<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>'),
        (
            '<nav><a href="/x">Seven ways to cook leeks</a></nav>',
            '<nav><a href="/y">Why owls hunt at night</a></nav>',
        ),
    ],
)
def test_near_duplicates_differ_in_timestamps_menus_or_a_remark(one, other):
    assert merges({"/a": LONG + one, "/copy": LONG + other}) == {"/copy": "/a"}


@pytest.mark.parametrize("text", ["", LONG], ids=["short", "long"])
@pytest.mark.parametrize("claim", ["", canonical("/p")], ids=["plain", "canonical"])
@pytest.mark.parametrize(
    "names", [("Alice", "Bob"), ("X-100", "X-101"), ("sin", "cos"), ("2024-01-02", "2024-01-03")]
)
@pytest.mark.parametrize(
    "place",
    [
        "<title>About {}</title>",
        "<header><h1>{}</h1></header>",
        "<p>This page is about {} alone.</p>",
        "<aside>Model {}</aside>",
        '<nav><a href="/x">{}</a></nav>',
    ],
)
def test_pages_that_differ_in_one_name_are_never_merged(text, claim, names, place):
    one, other = (f"{claim}{place.format(name)}<p>In stock now.</p>{text}" for name in names)
    assert merges({"/p": one, "/p?id=2": other}) == {}


@pytest.mark.parametrize("line", ["Part 4471", "Written by Alice", "Colour: red", "Bob"])
def test_a_line_that_names_something_makes_another_page(line):
    assert merges({"/p": LONG, "/p?v=2": f"{canonical('/p')}{LONG}<p>{line}"}) == {}


def test_many_pages_with_a_remark_each_are_not_duplicates_of_their_template():
    assert merges({"/": LONG, "/a": f"{LONG}<p>In red wool", "/b": f"{LONG}<p>In blue silk"}) == {}


def test_a_canonical_is_followed_when_the_content_confirms_it():
    site = {
        "/birds/guide": f"<title>Guide</title><p>{PROSE}</p><footer>© 2024 Birds Ltd</footer>",
        "/p": f"<title>Print guide</title>{canonical('/birds/guide')}<p>{PROSE}</p><p>Printed copy</p>",
    }
    assert merges(site) == {"/p": "/birds/guide"}


def test_a_canonical_is_ignored_when_the_content_differs_or_its_target_is_missing():
    site = {"/": LONG, "/a": f"{canonical('/')}<p>{PROSE}", "/b": f"{canonical('/gone')}<p>merlin"}
    assert merges(site) == {}


def test_pages_that_name_each_other_keep_one():
    site = {"/a": canonical("/b") + LONG, "/b": f"{canonical('/a')}{LONG}<p>Printed copy"}
    assert merges(site) == {"/b": "/a"}


def test_the_duplicates_of_a_duplicate_follow_it():
    printed = f"{LONG}<p>Printed copy"
    assert merges({"/a": LONG, "/b/1": printed, "/b/2": printed}) == {"/b/1": "/a", "/b/2": "/a"}


def test_pages_with_no_text_are_never_merged():
    assert merges({"/a": "<img src=a>", "/a/": "<img src=b>"}) == {}


def test_comparisons_grow_in_step_with_the_pages_of_one_template(monkeypatch):
    compared = []
    alike = near_duplicates.same_content
    monkeypatch.setattr(near_duplicates, "same_content", lambda *pair: compared.append(1) or alike(*pair))
    pages = [page(f"<p>{PROSE}<p>Item {n}", f"{SITE}/{n}") for n in range(300)]
    with closing(sqlite3.connect(":memory:")) as db:
        assert list(find_duplicates(pages, fetch_from(pages), db)) == []
    assert 300 < len(compared) < 5 * 300


@pytest.mark.parametrize("claim", ["", canonical("/d")])
@pytest.mark.parametrize("removed", [0, 1])
def test_a_page_that_is_removed_during_the_pass_is_merged_with_nothing(claim, removed):
    pages = [page(LONG, f"{SITE}/d"), page(f"{claim}{LONG}<p>Printed copy", f"{SITE}/print")]
    with closing(sqlite3.connect(":memory:")) as db:
        assert len(list(find_duplicates(pages, fetch_from(pages), db))) == 1
        assert list(find_duplicates(pages, fetch_from([pages[1 - removed]]), db)) == []


@pytest.mark.parametrize(
    "metadata", [{"fields": {"size": ("large",)}}, {"date": "2024-05-17"}, {"description": "Ours"}]
)
def test_pages_that_differ_in_metadata_are_never_duplicates(metadata):
    one, other = (page(canonical("/d/") + LONG, SITE + path) for path in ("/d/", "/d/index.html"))
    for changed, expected in (([other], 0), ([one, other], 1)):
        pages = [
            with_digests(replace(each, **metadata)) if each in changed else each for each in (one, other)
        ]
        with closing(sqlite3.connect(":memory:")) as db:
            assert len(list(find_duplicates(iter(pages), fetch_from(pages), db))) == expected
