"""The embedded back end behind the index interface."""

import logging
import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

import tantivy

from searchcrawler.errors import NothingCrawled, StoreError
from searchcrawler.extract.page import Page
from searchcrawler.index import facets
from searchcrawler.index.clauses import Clause
from searchcrawler.index.embedded.engine import SCHEMA, engine_version, open_engine, plain_errors
from searchcrawler.index.embedded.store import PageStore
from searchcrawler.index.embedded.translate import translate
from searchcrawler.index.interface import (
    Counts,
    IndexGone,
    Match,
    Ranking,
    Signals,
    Sort,
    Visit,
)

if TYPE_CHECKING:
    from searchcrawler.index.embedded.indexer import Indexer

_SCAN_BATCH = 5_000


class EmbeddedIndex:
    def __init__(self, folder: Path, collection_name: str, *, create: bool = False) -> None:
        self._folder = folder
        self._file = folder / "pages.sqlite"
        if not create and not self._file.exists():
            raise NothingCrawled(collection_name)
        self._store = PageStore(self._file)
        self._inode = self._file.stat().st_ino
        self.identity = self._store.identity
        self.location = str(folder)
        self._guard = threading.Lock()
        self._started_indexer: Indexer | None = None
        self._loaded: tuple[int, tantivy.Searcher] | None = None

    def put(self, pages: Sequence[Page]) -> dict[str, str]:
        self._check_still_there()
        refused = self._store.put(pages)
        self._indexer().follow()
        return refused

    def remove(self, urls: Sequence[str]) -> None:
        self._check_still_there()
        self._store.remove(urls)
        self._indexer().follow()

    def visits(self, urls: Sequence[str]) -> dict[str, Visit]:
        return self._store.visits(urls)

    def get(self, urls: Sequence[str]) -> dict[str, Page]:
        return self._store.get(urls)

    def pages(self) -> Iterator[Page]:
        return self._store.pages()

    def counts(self) -> Counts:
        return self._store.counts()

    def put_signals(self, signals: Mapping[str, Signals]) -> int:
        self._check_still_there()
        if changed := self._store.put_signals(signals):
            self._indexer().follow()
        return changed

    def put_redirects(self, redirects: Mapping[str, str]) -> None:
        self._store.put_redirects(redirects)

    def redirects(self) -> Iterator[tuple[str, str]]:
        return self._store.redirects()

    def rank(self, clause: Clause, limit: int, sort: Sort | None = None) -> Ranking:
        searcher = self._searcher()
        order = tantivy.Order.Asc if sort and not sort.descending else tantivy.Order.Desc
        with plain_errors(self._folder):
            result = searcher.search(
                translate(clause, searcher), limit, order_by_field=sort.field if sort else None, order=order
            )
            ids = _ids(searcher, result)
        known = self._store.identify(ids)
        matches = [
            Match(known[id_][0], 0.0 if sort else score, known[id_][1])
            for id_, (score, _) in zip(ids, result.hits, strict=True)
            if id_ in known
        ]
        return Ranking(_total(result) - len(ids) + len(matches), matches)

    def count(self, clauses: Sequence[Clause]) -> list[int]:
        searcher = self._searcher()
        with plain_errors(self._folder):
            return [
                _total(searcher.search(translate(clause, searcher), 1, order_by_field="id"))
                for clause in clauses
            ]

    def facet(self, clause: Clause, field: str, prefix: str = "") -> dict[str, int]:
        searcher = self._searcher()
        with plain_errors(self._folder):
            return facets.counts_in(
                searcher.aggregate(translate(clause, searcher), facets.aggregation(field, prefix))
            )

    def matching(self, clause: Clause) -> Iterator[str]:
        searcher = self._searcher()
        query, last = translate(clause, searcher), 0
        while True:
            with plain_errors(self._folder):
                later = tantivy.Query.range_query(SCHEMA, "id", tantivy.FieldType.Integer, last + 1)
                result = searcher.search(
                    query.and_must_match(later), _SCAN_BATCH, False, "id", order=tantivy.Order.Asc
                )
            if not (ids := [id_ for id_, _ in result.hits]):
                return
            yield from (url for url, _ in self._store.identify(ids).values())
            last = ids[-1]

    def stemmers(self) -> list[str]:
        searcher = self._searcher()
        with plain_errors(self._folder):
            used = searcher.terms_with_prefix("stemmer", "")
        return [name for name, _ in sorted(used, key=lambda pair: (-pair[1], pair[0]))]

    def publish(self) -> None:
        self._check_still_there()
        self._indexer().publish()

    def rebuild(self) -> None:
        self._indexer().rebuild()
        self.publish()

    def destroy(self) -> None:
        self._stop_indexer()
        self._store.destroy()
        for engine in self._folder.glob("tantivy-*"):
            shutil.rmtree(engine)
        for lock in self._folder.glob("indexer-*.lock"):
            lock.unlink()

    def close(self) -> None:
        self._stop_indexer()
        self._store.close()

    def _stop_indexer(self) -> None:
        self._loaded = None
        if self._started_indexer:
            self._started_indexer.close()

    def _check_still_there(self) -> None:
        """SQLite would go on using a deleted file silently."""
        try:
            if self._file.stat().st_ino == self._inode:
                return
        except FileNotFoundError:
            pass
        raise IndexGone(self.location)

    def _indexer(self) -> "Indexer":
        from searchcrawler.index.embedded.indexer import Indexer  # a plain search starts faster without

        with self._guard:
            if self._started_indexer is None:
                self._started_indexer = Indexer(self._store, self._folder, self._is_usable)
            return self._started_indexer

    def _is_usable(self) -> bool:
        state = self._store.state()
        return (
            state.engine_version == engine_version() and (self._folder / state.engine / "meta.json").exists()
        )

    def _searcher(self) -> tantivy.Searcher:
        """A view of the last commit."""
        self._check_still_there()
        if not self._is_usable():
            if self._store.state().engine:  # it can take minutes
                logging.getLogger(__name__).warning(
                    "Rebuilding the outdated search index in %s.", self._folder
                )
            self._indexer().publish()
        elif self._store.state().last_change:
            self._indexer().catch_up()
        while True:
            state, loaded = self._store.state(), self._loaded
            if loaded and loaded[0] == state.published:
                return loaded[1]
            try:
                with plain_errors(self._folder):
                    self._loaded = state.published, open_engine(self._folder / state.engine).searcher()
            except StoreError:
                if self._store.state().engine == state.engine:  # else a rebuild has just replaced it
                    raise


def _ids(searcher: tantivy.Searcher, result: tantivy.SearchResult) -> list[int]:
    return cast(list[int], searcher.fast_field_values("id", [address for _, address in result.hits]))


def _total(result: tantivy.SearchResult) -> int:
    return int(result.count)  # type: ignore[attr-defined]  # missing from Tantivy's stubs
