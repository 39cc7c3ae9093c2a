"""What the index interface promises, on every back end."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from searchcrawler.errors import NothingCrawled, StoreUnavailable
from searchcrawler.extract.page import Page
from searchcrawler.index.clauses import And, Boost, ConstantScore, Fuzzy, Or, Phrase, Prefix, Term, TermSet
from searchcrawler.index.interface import Counts, IndexGone, Signals, Visit
from tests.index.backends import SITE, page

A, B, C = (f"{SITE}/{name}" for name in "abc")


def found(index, word):
    index.publish()
    return sorted(index.matching(Term("forms", word)))


def test_an_index_exists_from_its_creation_to_its_destruction(collection):
    with pytest.raises(NothingCrawled):
        collection.open_index()
    first = collection.open_index(create=True)
    assert first.counts() == Counts(0, 0)
    assert first.rank(Term("forms", "owl"), 10).total == 0
    with closing(collection.open_index()) as again:
        assert again.identity == first.identity
    first.put([page("/a", "owl")])
    first.destroy()
    with pytest.raises(NothingCrawled):
        collection.open_index()
    with closing(collection.open_index(create=True)) as second:
        assert second.identity != first.identity
        assert second.counts() == Counts(0, 0)


def test_a_stored_page_comes_back_whole_and_at_once_to_anyone(collection, index):
    html = '<title>Ünï</title><h2 id="x">Owl</h2><a href="/b">one</a> <a href="/b">two</a>'
    stored = page("/a", html, etag='"1"', last_modified="Monday", fetched_at=1712345678.123456)
    assert index.put([stored]) == {}
    with closing(collection.open_index()) as other:
        assert other.get([A, B]) == {A: stored}
        assert other.visits([A, B]) == {A: Visit('"1"', "Monday", stored.digest, stored.fetched_at, (B,), "")}
    assert list(index.pages()) == [stored]
    assert index.counts() == Counts(1, 0)


def test_the_newest_copy_of_a_page_wins_until_it_is_removed(index):
    index.put(
        [page("/a", "middle", fetched_at=2.0), page("/a", "first", fetched_at=1.0), page("/b", "other")]
    )
    index.put([page("/a", "first", fetched_at=1.0)])
    assert (found(index, "first"), found(index, "middle")) == ([], [A])
    index.put([page("/a", "last", fetched_at=3.0)] * 2)
    assert (found(index, "middle"), found(index, "last")) == ([], [A])
    index.remove([A, C])
    assert (found(index, "last"), index.visits([A]), index.counts()) == ([], {}, Counts(1, 0))


def test_a_refused_page_fails_alone_with_a_reason(index):
    endless = f"{SITE}/{'x' * 40_000}"
    long = f"{SITE}/{'y' * 4_000}"
    pages = [Page(url=endless), Page(url=B, text="\ud800"), Page(url=long, text="owl " + "z" * 50_000)]
    refused = index.put([*pages, page("/a", "owl")])
    assert refused.keys() == {endless, B}
    assert "Unicode" in refused[B]
    assert found(index, "owl") == [A, long]


def test_signals_are_rewritten_only_when_they_change_and_outlive_a_new_copy(index):
    index.put([page("/a", "owl"), page("/b", "owl too")])
    signals = {
        A: Signals(anchors=(("night bird", 1),), popularity=3),
        B: Signals(duplicate_of=A),
        C: Signals(),
    }
    assert [index.put_signals(signals), index.put_signals(signals)] == [2, 0]
    index.put([page("/a", "owl again", fetched_at=2.0), page("/b", "owl again", fetched_at=2.0)])
    assert found(index, "owl") == [A]
    assert list(index.matching(Term("anchors", "bird"))) == [A]
    assert list(index.matching(Prefix("url", SITE))) == [A]
    assert (index.counts(), index.visits([B])[B].duplicate_of, len(list(index.pages()))) == (
        Counts(1, 1),
        A,
        2,
    )
    index.put_signals({B: Signals()})
    assert (found(index, "owl"), index.counts()) == ([A, B], Counts(2, 0))


def test_redirects_are_remembered_apart_from_pages(index):
    index.put([page("/a", "owl")])
    index.put_redirects({A: B, B: A})
    index.put_redirects({A: C})
    assert sorted(index.redirects()) == [(A, C), (B, A)]
    assert (index.counts(), len(list(index.pages()))) == (Counts(1, 0), 1)


def test_every_kind_of_clause_matches_and_scores_alike(index):
    other = "https://example.org:8443/d"
    index.put(
        [
            page("/a", "barn owl"),
            page("/b", "barn or an owl"),
            page("/c", "tawny owl"),
            page(other, "<html lang=de>Eule owl"),
        ]
    )
    index.publish()
    barn, owl, tawny = (Term("forms", word) for word in ("barn", "owl", "tawny"))
    expected = [
        (Phrase("forms", ("barn", "owl")), [A]),
        (Phrase("forms", ("barn", "owl"), slop=2), [A, B]),
        (Prefix("forms", "taw"), [C]),
        (Prefix("url", "https://example.org:8443/"), [other]),
        (Prefix("url", "https://example.(.*"), []),
        (Fuzzy("forms", "twany", 1), [C]),
        (TermSet("url", (A, C, "none")), [A, C]),
        (Or((barn, tawny)), [A, B, C]),
        (Or((barn, tawny, owl, Term("forms", "none")), at_least=2), [A, B, C]),
        (And((owl,), bonuses=(tawny,), excluded=(barn,)), [C, other]),
    ]
    assert [sorted(index.matching(clause)) for clause, _ in expected] == [urls for _, urls in expected]
    assert index.count([clause for clause, _ in expected]) == [len(urls) for _, urls in expected]
    assert list(index.facet(owl, "host").items()) == [("example.com", 3), ("example.org:8443", 1)]
    assert index.stemmers() == ["english", "german"]

    ranking = index.rank(
        And((ConstantScore(owl, 1),), (Boost(ConstantScore(tawny, 2), 3), ConstantScore(barn, 0))), 2
    )
    assert ranking.total == 4
    assert [match.score for match in ranking.matches] == [7, 1]
    assert ranking.matches[0].text_digest == page("/c", "tawny owl").text_digest
    assert index.rank(tawny, 1).matches[0].score == pytest.approx(1.22, abs=0.03)  # BM25 with its k1 + 1


def test_writers_side_by_side_lose_nothing_and_keep_the_newest(collection):
    def write(worker):
        with closing(collection.open_index(create=True)) as own:
            for batch in range(3):
                mine = [Page(url=f"{SITE}/{worker}/{batch}/{n}", text="owl") for n in range(25)]
                own.put([*mine, Page(url=A, text=f"by{worker}", fetched_at=worker)])
            return own.identity

    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(write, range(3)))) == 1
    with closing(collection.open_index()) as index:
        assert len(found(index, "owl")) == 225
        assert len({stored.url for stored in index.pages()}) == 226
        assert found(index, "by2") == [A]


def test_a_rebuild_keeps_searches_going_and_loses_no_write(collection, index):
    index.put([page("/a", "owl"), page("/b", "owl copy"), page("/c", "doomed")])
    index.put_signals({B: Signals(duplicate_of=A)})
    index.put_redirects({C: A})
    index.publish()
    written, done = [], threading.Event()

    def keep_busy():
        with closing(collection.open_index()) as other:
            while not done.is_set() or not written:
                assert other.count([Term("forms", "owl")]) == [1]
                try:
                    other.put([Page(url=f"{SITE}/new/{len(written)}", text="fresh")])
                    other.remove([C])
                except StoreUnavailable:
                    continue
                written.append(f"{SITE}/new/{len(written)}")

    with ThreadPoolExecutor() as pool:
        busy = pool.submit(keep_busy)
        try:
            index.rebuild()
        finally:
            done.set()
        busy.result()
    assert (found(index, "fresh"), found(index, "doomed")) == (sorted(written), [])
    assert (index.visits([B])[B].duplicate_of, list(index.redirects())) == (A, [(C, A)])
    with closing(collection.open_index()) as reopened:
        assert reopened.identity == index.identity


def test_an_index_that_vanished_is_an_error_and_is_not_made_anew(collection, index):
    collection.open_index().destroy()
    with pytest.raises(IndexGone):
        index.put([page("/a", "owl")])
    with pytest.raises(NothingCrawled):
        collection.open_index()
    collection.open_index(create=True).close()
    with pytest.raises(IndexGone):
        index.put([page("/a", "owl")])
