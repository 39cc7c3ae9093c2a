"""Descriptions, dates, types and the owner's fields, in queries and in hits."""

import pytest

from searchcrawler import Searcher
from searchcrawler.search.query import parse
from tests.index.backends import BACK_ENDS, SITE, new_index, page

PAGES = [
    page(
        "/old",
        "Regatta results",
        date="1969-05-03T10:00:00Z",
        fields={"author": ("Noor",), "tag": ("sail", "Race Day")},
    ),
    page(
        "/mid",
        "Regatta dinner",
        date="2024-01-01",
        type="pdf",
        fields={"Author": ("Zoë Marchetti",), "size": ('5" disk',)},
    ),
    page(
        "/new",
        "Regatta plans",
        date="2024-12-31T23:59:59Z",
        description="A catamaran forecast",
        fields={"author": ("Noor Khan",)},
    ),
    page("/none", "Regatta rules: std::vector, http://x, after:lunch, sort:key, colour:red, type::value"),
    page("/best", "<title>Regatta</title>Regatta", fields={"http": ("2",), "std": ("c11",)}),
]


@pytest.fixture(scope="module", params=BACK_ENDS)
def searcher(request, tmp_path_factory):
    with new_index(request.param, tmp_path_factory.mktemp("home")) as index:
        index.put(PAGES)
        index.publish()
        yield Searcher(index)


def paths(results):
    return " ".join(hit.url.removeprefix(f"{SITE}/") for hit in results.hits)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("regatta author:noor", "old"),
        ('AUTHOR:"noor  KHAN"', "new"),
        ("author:“zoe marchetti”", "mid"),
        ('size:"5 disk"', "mid"),
        ('author:noor author:"noor khan"', "new old"),
        ('author:noor OR author:"noor khan"', "new old"),
        ('author:noor tag:"race day"', "old"),
        ("author:noor tag:swim", ""),
        ("author:nooor", ""),
        ("author:khan", "new"),  # no page has that whole
        ('author:"khan, noor"', "new"),
        ("regatta -author:noor -type:pdf", "best new none"),
        ("type:PDF", "mid"),
        ("filetype:pdf type:html -rules", "best mid new old"),
        ("after:2024", "mid new"),
        ("after:2024-1-2", "new"),
        ("before:2024", "old"),
        ("before:2025 after:1970", "mid new"),
        ("before:2024-12-31 after:2024/01", "mid"),
        ("regatta -after:2024", "best none old"),
        *((text, "none") for text in ("std::vector", "http://x", "after:lunch", "sort:key", "colour:red", "type::value")),
        ("catamarans", "new"),
        ('"catamaran forecast"', "new"),
        ("noor", "new old"),
        ('"sail race"', ""),
    ],
)  # fmt: skip
def test_a_query_finds_pages_by_their_metadata(searcher, query, expected):
    results = searcher.search(query)
    assert (sorted(paths(results).split()), results.corrected) == (expected.split(), None)
    assert sorted(searcher.matching_urls(query)) == [f"{SITE}/{path}" for path in expected.split()]


@pytest.mark.parametrize(
    "typed", ['-colour:"dark red" kite', "before:2024-13", "-sort:date kite", "x:title:y"]
)
def test_a_name_that_is_no_operator_parses_as_any_other_word_does(typed):
    def parts(text):
        query = parse(text)
        return [(part.start, len(part.text)) for part in (*query.parts, *query.unwanted)], query.filters

    assert parts(typed) == parts(typed.replace(":", "="))


def test_the_newest_page_comes_first_and_undated_ones_follow_by_score(searcher):
    assert paths(searcher.search("regatta sort:date", explain=True)) == "new mid old best none"
    pages = [searcher.search("sort:date regatta", per_page=2, page=number) for number in (1, 2, 3)]
    assert [(paths(one), one.total) for one in pages] == [("new mid", 5), ("old best", 5), ("none", 5)]
    assert paths(searcher.search("sort:date -rules")) == "new mid old best"


def test_a_hit_carries_the_metadata(searcher):
    def metadata(query):
        (hit,) = searcher.search(query).to_dict()["hits"]
        return [hit[key] for key in ("description", "date", "type", "fields")]

    assert metadata("plans") == [
        "A catamaran forecast",
        "2024-12-31T23:59:59Z",
        "html",
        {"author": ["Noor Khan"]},
    ]
    assert metadata("rules") == ["", None, "html", {}]


def test_a_match_in_the_metadata_alone_is_shown_from_there(searcher):
    (hit,) = searcher.search("catamaran").hits
    assert [fragment.pieces() for fragment in hit.fragments] == [
        [("A ", False), ("catamaran", True), (" forecast", False)]
    ]


def test_words_are_corrected_and_completed_within_filters_which_stay_as_typed(searcher):
    assert searcher.search("regata author:noor").corrected == "regatta author:noor"
    assert searcher.search("marcheti").corrected == "marchetti"
    assert searcher.suggest("author:noor re") == ["author:noor regatta", "author:noor results"]
    assert searcher.suggest("catam") == ["catamaran"]
    assert searcher.suggest("author:re") == []
