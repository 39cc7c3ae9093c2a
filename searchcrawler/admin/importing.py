"""Merges exported pages into a collection. All are read and checked before the first is stored."""

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from msgspec import msgpack

from searchcrawler.admin.export_reader import Incoming
from searchcrawler.admin.link_pass import mark_index_changed, update_link_graph
from searchcrawler.admin.scratch import scratch_database
from searchcrawler.config.collection import Collection
from searchcrawler.config.stores import open_stores
from searchcrawler.crawl.plan import Plan
from searchcrawler.errors import StoreError
from searchcrawler.extract.page import Page
from searchcrawler.index import codec
from searchcrawler.index.interface import Index, Visit
from searchcrawler.search.semantic.embedder import Embedder
from searchcrawler.search.semantic.models import Say, choose_model
from searchcrawler.utils.terminal import Progress

_SCHEMA = "CREATE TABLE incoming (url TEXT UNIQUE, fetched_at REAL, page BLOB, aliases BLOB, size INTEGER)"
_KEEP_NEWER = """
    INSERT INTO incoming VALUES (?1, ?2, ?3, ?4, ?5)
    ON CONFLICT (url) DO UPDATE SET fetched_at = ?2, page = ?3, aliases = ?4, size = ?5 WHERE fetched_at <= ?2
"""
_BATCH_PAGES, _BATCH_CHARACTERS = 200, 10_000_000


@dataclass
class Imported:
    new: int = 0
    replaced: int = 0
    unchanged: int = 0
    older: int = 0  # the stored page is newer, and stays
    undated: int = 0  # of all the above
    refused: dict[str, str] = field(default_factory=dict)
    searchable: int = 0  # in the collection afterwards


def import_pages(
    collection: Collection, pages: Iterable[Incoming], progress: Progress, say: Say
) -> Imported | None:
    """None if there is no page. The collection is then left as it was, as it is when `pages` raises."""
    with scratch_database(_SCHEMA) as db:
        for done, (page, aliases) in enumerate(pages):
            progress("checking", done, 0)
            packed = codec.pack_page(page)
            db.execute(
                _KEEP_NEWER, (page.url, page.fetched_at, packed, msgpack.encode(aliases), len(page.text))
            )
        (total,) = db.execute("SELECT count(*) FROM incoming").fetchone()
        if not total:
            return None
        outcome, done = Imported(), 0
        with open_stores(collection, create_index=True) as stores:
            index = stores.index
            assert index
            choose_model(index.vectors.model(), None, "", say)  # one that cannot be loaded stops the import
            collection.remember(was_crawled=bool(stores.frontier and Plan.load(stores.frontier).had_seeds))
            mark_index_changed(stores)
            for batch in _batches(db):
                _merge(index, batch, outcome)
                progress("storing", done := done + len(batch), total)
            update_link_graph(stores, progress)
            Embedder(index, say).embed_all(progress)
            outcome.searchable = index.counts().searchable
        return outcome


def _batches(db: sqlite3.Connection) -> Iterator[list[Incoming]]:
    batch: list[Incoming] = []
    characters = 0
    for packed, aliases, size in db.execute("SELECT page, aliases, size FROM incoming"):
        if not (page := codec.unpack_page(packed)):
            raise StoreError("A temporary file was damaged. Import again, or set TMPDIR to another disk.")
        batch.append(Incoming(page, msgpack.decode(aliases)))
        characters += size
        if len(batch) == _BATCH_PAGES or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _merge(index: Index, batch: list[Incoming], outcome: Imported) -> None:
    stored = index.visits([page.url for page, _ in batch])
    current = [each for each in batch if not _is_older(each.page, stored.get(each.page.url))]
    writes = [page for page, _ in current if not _is_stored(page, stored.get(page.url))]
    index.put_redirects({alias: page.url for page, aliases in current for alias in aliases})
    if damaged := [url for url, visit in stored.items() if visit.damaged]:
        index.remove(damaged)  # or their later dates would beat the backup's
    refused = index.put(writes)
    outcome.refused |= refused
    for page in (page for page, _ in batch if page.url not in refused):
        visit = stored.get(page.url)
        outcome.undated += not page.fetched_at
        if not visit:
            outcome.new += 1
        elif visit.digest == page.digest:
            outcome.unchanged += 1
        elif _is_older(page, visit):
            outcome.older += 1
        else:
            outcome.replaced += 1


def _is_older(page: Page, visit: Visit | None) -> bool:
    return visit is not None and page.fetched_at < visit.fetched_at


def _is_stored(page: Page, visit: Visit | None) -> bool:
    return visit is not None and (page.digest, page.fetched_at) == (visit.digest, visit.fetched_at)
