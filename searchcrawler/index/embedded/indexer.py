"""Keeps Tantivy in step with the stored pages.

Any process may store pages. Whichever holds the lock indexes everyone's changes, and forgets a
change only after Tantivy has committed it, so a crash at any point costs a repeat and no more.
"""

import os
import shutil
import threading
import time
from collections.abc import Callable
from pathlib import Path

import tantivy
from filelock import FileLock, Timeout

from searchcrawler.index import analysis
from searchcrawler.index.document import with_link_fields
from searchcrawler.index.embedded.engine import SCHEMA, create_engine, open_engine, plain_errors
from searchcrawler.index.embedded.memo import FieldMemo
from searchcrawler.index.embedded.store import PageStore
from searchcrawler.index.interface import Signals
from searchcrawler.page import Page

_COMMIT_SECONDS = 3.0  # each commit makes a segment that must later be merged
_POLL_SECONDS = 0.05
_HEAP_BYTES = 48_000_000
_MAX_BACKLOG = 2_000  # what a search may have to index first after a crash


class Indexer:
    def __init__(self, store: PageStore, folder: Path, is_usable: Callable[[], bool]) -> None:
        self._store, self._folder, self._is_usable = store, folder, is_usable
        self._memo = FieldMemo()
        self._guard = threading.Lock()
        self._thread: threading.Thread | None = None
        self._failure: BaseException | None = None
        self._hurry = threading.Event()
        self._closing = False
        self._added: int | None = None  # the last change given to Tantivy, while we hold the lock

    def follow(self) -> None:
        """Index in the background until no change is left. Waits while that is far behind."""
        with self._guard:
            self._raise_failure()
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="indexer", daemon=True)
                self._thread.start()
        while (added := self._added) is not None and self._store.state().last_change > added + _MAX_BACKLOG:
            time.sleep(_POLL_SECONDS)

    def publish(self) -> None:
        """Return once the changes made so far are committed, by us or by another process."""
        wanted = self._store.state().last_change
        while 0 < self._store.state().first_change <= wanted or not self._is_usable():
            self._hurry.set()
            self.follow()
            time.sleep(_POLL_SECONDS / 5)

    def catch_up(self) -> None:
        """Index what a dead process left behind, unless a live one is at work."""
        self._take_turn(self._index_backlog)

    def rebuild(self) -> None:
        with plain_errors(self._folder), self._lock("wanted"), self._lock("turn"):
            self._rebuild()

    def close(self) -> None:
        """Commit what we have begun. What is left falls to the next writer or search."""
        self._closing = True
        self._hurry.set()
        if thread := self._thread:
            thread.join()

    def _raise_failure(self) -> None:
        failure, self._failure = self._failure, None
        if failure:
            raise failure

    def _run(self) -> None:
        try:
            while True:
                self._take_turn(self._index_while_busy)
                with self._guard:
                    if self._closing or (not self._store.state().last_change and self._is_usable()):
                        self._thread = None
                        return
                time.sleep(_POLL_SECONDS)
        except BaseException as error:  # a panic in Tantivy is no Exception
            with self._guard:
                self._thread, self._failure = None, error

    def _lock(self, name: str) -> FileLock:
        return FileLock(self._folder / f"indexer-{name}.lock")

    def _should_give_way(self) -> bool:
        """A busy crawl would keep its turn for good, so a rebuild signals that it is waiting."""
        try:
            with self._lock("wanted").acquire(blocking=False):
                return False
        except Timeout:
            return True

    def _take_turn(self, work: Callable[[tantivy.IndexWriter], None]) -> None:
        with plain_errors(self._folder):
            try:
                turn = self._lock("turn").acquire(blocking=False)
            except Timeout:
                return
            with turn:
                if self._should_give_way():
                    return
                if not self._is_usable():
                    self._rebuild()
                if (state := self._store.state()).last_change:
                    writer = open_engine(self._folder / state.engine).writer(_HEAP_BYTES, 1)
                    try:
                        work(writer)
                    finally:
                        self._added = None
                        writer.wait_merging_threads()

    def _index_backlog(self, writer: tantivy.IndexWriter) -> None:
        added, last = 0, self._store.state().last_change
        while added < last:
            added = self._add_changes(writer, after=added)
        self._commit(writer, added)

    def _index_while_busy(self, writer: tantivy.IndexWriter) -> None:
        added = self._added = self._store.state().first_change - 1
        while True:
            committed, due = added, time.monotonic() + _COMMIT_SECONDS
            while time.monotonic() < due:
                before, added = added, self._add_changes(writer, after=added)
                self._added = added
                if added == before and (self._closing or self._hurry.wait(_POLL_SECONDS)):
                    break
            self._hurry.clear()
            if added == committed:
                return
            self._commit(writer, added)
            if self._closing or self._should_give_way():
                return

    def _add_changes(self, writer: tantivy.IndexWriter, after: int) -> int:
        """Add the next few changes, and return the number of the last one."""
        changes = self._store.changes(after)
        for id_ in set(changes.values()):
            writer.delete_documents_by_term("id", id_)
        for entry in self._store.searchable(changes.values()):
            self._add(writer, *entry)
        return max(changes, default=after)

    def _commit(self, writer: tantivy.IndexWriter, last_change: int) -> None:
        writer.commit()
        self._store.mark_published(last_change, self._store.state().engine, analysis.VERSION)

    def _rebuild(self) -> None:
        last_change = self._store.state().last_change
        name = f"tantivy-{os.urandom(4).hex()}"
        writer = create_engine(self._folder / name).writer(_HEAP_BYTES, 1)
        try:
            for entry in self._store.searchable():
                self._add(writer, *entry)
            writer.commit()
        finally:
            writer.wait_merging_threads()
        self._store.mark_published(last_change, name, analysis.VERSION)
        for old in self._folder.glob("tantivy-*"):
            if old.name != name:
                shutil.rmtree(old, ignore_errors=True)  # Windows keeps files that a reader has open

    def _add(self, writer: tantivy.IndexWriter, id_: int, page: Page, signals: Signals) -> None:
        fields = with_link_fields(self._memo.own_fields(page), signals)
        writer.add_document(tantivy.Document.from_dict({"id": id_, **fields}, SCHEMA))
