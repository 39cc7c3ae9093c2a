"""Search as you type."""

import pytest

from searchcrawler.search import completion
from tests.index.backends import SITE, page

PAGES = {
    "vacuum": "<title>Vacuum</title><p>Vacuum reclaims storage. Tablespaces keep their size.",
    "create": "<title>Create table</title><p>Create table defines a new one, with a t flag and a ta code.",
    "path": "<title>Paths</title><p>Call os.path.join on each. The pa system is unrelated.",
    "vitamin": "<title>Fruit</title><p>Oranges have vitamin C.",
    "pills": "<title>Pills</title><p>A vitamin a day, and cats or a catalogue.",
    "names": "<title>Names</title><p>"
    + "so some say " * 500
    + "pg_size, pg_stat_file, pg stat and Configuration.",
    "cafe": "<title>Cafés</title><p>Crème brûlée.",
}


def typed(searcher, query, **options):
    results = searcher.search(query, typing=True, **options)
    assert results.query == query
    return results.completed, [hit.url.removeprefix(f"{SITE}/") for hit in results.hits]


def test_the_last_word_is_finished_unless_it_is_whole(searcher_of):
    searcher = searcher_of(**PAGES)
    expected = {
        "vac": ("vacuum", ["vacuum"]),
        "vacuum": (None, ["vacuum"]),
        "vacuum tab": ("vacuum tablespaces", ["vacuum"]),
        "create t": ("create", ["create"]),
        "create ta": ("create table", ["create"]),
        "vitamin c": (None, ["vitamin"]),
        "os.pa": ("os.path", ["path"]),
        "pg_stat": ("pg_stat_file", ["names"]),
        "pg_si": ("pg_size", ["names"]),
        "pg_size_": ("pg_size", ["names"]),
        "ta": ("table", ["create"]),
        "VAC": ("VACUUM", ["vacuum"]),
        "Confi": ("Configuration", ["names"]),
        "configur": ("configuration", ["names"]),
        "tables": (None, ["create"]),
        "cat": (None, ["pills"]),
        "brul": ("brûlée", ["cafe"]),
        '"create tab': ('"create table', ["create"]),
        "how does it reclaim stor": ("how does it reclaim storage", ["vacuum"]),
        "vitamin -oranges": (None, ["pills"]),
        "xyz": (None, []),
        "": (None, []),
    }
    assert {query: typed(searcher, query) for query in expected} == expected


def test_a_space_ends_a_word_and_a_typo_is_still_corrected(searcher_of):
    searcher = searcher_of(**PAGES)
    assert typed(searcher, "vac ")[0] is None
    assert searcher.search("recalims", typing=True).corrected == "reclaims"


def test_a_correction_comes_from_the_site_that_is_searched(searcher_of):
    searcher = searcher_of(a="<p>harbour", b="<p>harbour again", c="<p>harbor")
    assert searcher.search("harbuor", site=f"{SITE}/c").corrected == "harbor"
    elsewhere = searcher.search("harbuor", site=f"{SITE}/none")
    assert elsewhere.corrected is elsewhere.suggested is None


def test_every_keystroke_of_a_word_finds_its_page(searcher_of):
    searcher = searcher_of(**PAGES)
    for query in ("Vacuum reclaims storage", "oranges have vitamin"):
        hits = {typed(searcher, query[:end])[1][0] for end in range(3, len(query) + 1)}
        assert len(hits) == 1, query


def test_reused_hits_are_of_the_same_options_and_never_serve_a_plain_search(searcher_of):
    searcher = searcher_of(**PAGES)
    assert len(typed(searcher, "vitamin")[1]) == 2
    assert len(typed(searcher, "vitamin", per_page=1)[1]) == 1
    assert typed(searcher, "vitamin", site=f"{SITE}/pills")[1] == ["pills"]
    assert typed(searcher, "vitamin", filters=["type:pdf"])[1] == []
    searcher.index.put([page("/new", "<p>Vitamin news")])
    searcher.index.publish()
    assert searcher.search("vitamin").total == 3


@pytest.mark.parametrize(("seconds", "total"), [(3600, 2), (0, 3)])
def test_hits_are_reused_only_for_a_moment(searcher_of, monkeypatch, seconds, total):
    monkeypatch.setattr(completion, "REUSED_FOR", seconds)
    searcher = searcher_of(**PAGES)
    searcher.search("vit", typing=True)
    searcher.index.put([page("/new", "<p>Vitamin news")])
    searcher.index.publish()
    assert searcher.search("vita", typing=True).total == total
