from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from searchcrawler import Searcher
from searchcrawler.analysis.stemmers import BY_LANGUAGE
from searchcrawler.config.collection import Collection
from searchcrawler.errors import NothingCrawled, SearchcrawlerError
from searchcrawler.extract.page import Page
from searchcrawler.search.weights import WEIGHTS
from tests.index.backends import BACK_ENDS, SITE, new_index, page


def test_pages_of_results_hold_each_match_once(searcher):
    pages = [searcher.search("pebble", page=number) for number in (1, 2, 3, 4)]
    assert [(len(results.hits), results.total, results.pages) for results in pages] == [
        (count, 25, 3) for count in (10, 10, 5, 0)
    ]
    assert len({hit.url for results in pages for hit in results.hits}) == 25


@pytest.mark.parametrize("paging", [{"page": 0}, {"per_page": 0}, {"page": 1001}])
def test_a_page_out_of_reach_is_a_clear_error(searcher, paging):
    with pytest.raises(SearchcrawlerError, match="results end at hit 10,000"):
        searcher.search("pebble", **paging)


def test_site_counts_ignore_the_site_filter(searcher):
    results = searcher.search("kite", site="shop.example.org:8443", count_sites=True)
    assert (results.total, results.sites) == (1, {"example.com": 2, "shop.example.org:8443": 1})


@pytest.mark.parametrize(
    "query", ["oak desk", "clutch", "os.path.join", 'kinder OR "red kite"', "title:kite"]
)
def test_the_explanation_adds_up_to_the_score(searcher, query):
    hits = searcher.search(query, explain=True).hits
    assert hits
    for hit in hits:
        assert hit.explanation.keys() <= WEIGHTS.keys()
        assert sum(hit.explanation.values()) == pytest.approx(hit.score, abs=0.01)


def test_every_match_can_be_listed_with_its_snippet(searcher):
    hits = list(searcher.hits("pebbles"))
    assert sorted(hit.url for hit in hits) == sorted(searcher.matching_urls("pebbles"))
    assert len(hits) == 25
    assert all(hit.fragments[0].highlights == ((0, 6),) for hit in hits)
    assert [hit.url for hit in searcher.hits("pebbles", [f"{SITE}/list/3"])] == [f"{SITE}/list/3"]


def test_threads_can_share_a_searcher(searcher):
    queries = [f"{word} OR made{n}ups" for n in range(10) for word in ("kite", "haus", "книга", "pebble")]
    with ThreadPoolExecutor(8) as pool:
        assert [results.total for results in pool.map(searcher.search, queries)] == [3, 1, 1, 25] * 10


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_a_long_query_works_in_a_collection_of_every_language(back_end, tmp_path):
    text = " ".join(
        f"{start}ation{end}" for start in "abcd" for end in ("s", "en", "es", "er", "i", "a", "ok", "lar")
    )
    with new_index(back_end, tmp_path) as index:
        index.put([Page(url=f"{SITE}/{lang}", lang=lang, text=text) for lang in BY_LANGUAGE])
        index.publish()
        assert Searcher(index).search(text).total == len(BY_LANGUAGE)


def test_new_pages_and_a_new_index_appear_without_reopening(tmp_path, monkeypatch):
    monkeypatch.setenv("SEARCHQ_HOME", str(tmp_path))
    monkeypatch.delenv("SEARCHQ_ELASTICSEARCH_URL", raising=False)
    collection = Collection.named("birds")
    index = collection.open_index(create=True)
    with Searcher.open("birds") as searcher:
        assert searcher.search("owl").total == 0
        index.put([page("/a", "owl")])
        index.publish()
        assert searcher.search("owl").total == 1
        index.destroy()
        with pytest.raises(NothingCrawled):
            searcher.search("owl")
        with closing(collection.open_index(create=True)) as index:
            index.put([page("/b", "wren")])
            index.publish()
        assert searcher.search("wren").total == 1
    for use in (searcher.search, searcher.suggest, lambda query: list(searcher.hits(query, [f"{SITE}/b"]))):
        with pytest.raises(SearchcrawlerError, match="closed"):
            use("wren")
