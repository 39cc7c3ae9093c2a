"""Finds the pages that are copies of another, and the best address of each.

Cheap keys only say which pages to compare. Short of an exact copy, `likeness` decides.
"""

import re
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter

from xxhash import xxh3_64_digest

from searchcrawler.extract.page import Page
from searchcrawler.linkgraph.near_duplicates import (
    Wording,
    adds_a_remark,
    bears_out_canonical,
    mostly_alike,
    same_content,
    wording_of,
)
from searchcrawler.utils.batching import batches

_SCHEMA = """
    DROP TABLE IF EXISTS copy_keys;
    CREATE TABLE copy_keys (
        id INTEGER PRIMARY KEY, url TEXT, canonical TEXT, demerit INTEGER,
        exact TEXT, twin BLOB, near BLOB, kept INTEGER);
    CREATE INDEX copy_keys_by_kept ON copy_keys (kept) WHERE kept IS NOT NULL
"""
# Sorted in full before the first row comes back, so rows may be changed while it is read.
_GROUPS = """
    SELECT {key}, id, url FROM copy_keys WHERE kept IS NULL AND {key} IN (
        SELECT {key} FROM copy_keys WHERE kept IS NULL GROUP BY {key} HAVING count(*) BETWEEN 2 AND ?)
    ORDER BY {key}, demerit, url
"""
_CLAIMS = """
    SELECT page.id, page.url, target.id FROM copy_keys page JOIN copy_keys target ON target.url = page.canonical
    WHERE page.kept IS NULL ORDER BY page.demerit DESC, page.url DESC
"""
_STANDS_FOR = (
    "SELECT id, url FROM copy_keys WHERE id = (SELECT coalesce(kept, id) FROM copy_keys WHERE id = ?)"
)
_COPIES = """
    SELECT copy.url, kept.url FROM copy_keys copy JOIN copy_keys kept ON kept.id = copy.kept ORDER BY copy.url
"""
_INDEX_FILE = re.compile(r"/(?:index|default)\.(?:x?html?|shtml|php|aspx?|jsp)$", re.IGNORECASE)
_ANY_NUMBER = 2**62
_RIVALS = 4  # kept pages that each page is compared with, so that a template costs linear time
_FETCHED_AT_ONCE = 10  # few, as a page may be megabytes

Fetch = Callable[[Sequence[str]], Mapping[str, Page]]  # leaves out a page that has just been removed


def find_duplicates(pages: Iterable[Page], fetch: Fetch, db: sqlite3.Connection) -> Iterator[tuple[str, str]]:
    """Yield (copy, kept) URLs. A kept page is never a copy, and the order of `pages` does not matter."""
    db.executescript(_SCHEMA)
    for page in pages:
        if page.text:
            _note(page, db)
    for group in _groups(db, "exact"):
        best, _ = next(group)
        for copy, _ in group:
            _merge(db, copy, best)
    _merge_alike(db, fetch, "twin", mostly_alike)
    _follow_canonicals(db, fetch)
    _merge_alike(db, fetch, "near", same_content)
    # Where three pages differ by a remark each, the remarks are what they are about.
    _merge_alike(db, fetch, "near", adds_a_remark, largest_group=2)
    yield from db.execute(_COPIES)


def _note(page: Page, db: sqlite3.Connection) -> None:
    address, _, query = page.url.partition("://")[2].partition("?")
    place = _INDEX_FILE.sub("", address).removeprefix("www.").rstrip("/")
    parameters = sorted(query.split("&"), key=lambda parameter: parameter.partition("=")[0])
    twin = xxh3_64_digest(f"{place}?{'&'.join(parameters)}".encode())
    near = xxh3_64_digest(page.title.encode() + (page.sketch or place.encode()))
    canonical = "" if page.canonical == page.url else page.canonical
    row = page.url, canonical or None, _demerit(page), page.text_digest or None, twin, near
    db.execute("INSERT INTO copy_keys VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)", row)


def _demerit(page: Page) -> int:
    """The best address has the least. Each fault outweighs all that follow it."""
    calls_itself_canonical = page.canonical.partition("://")[2] == page.url.partition("://")[2]
    faults = (
        bool(page.canonical) and not calls_itself_canonical,
        not calls_itself_canonical,
        "?" in page.url,
        page.url.startswith("http:"),
        _INDEX_FILE.search(page.url.partition("?")[0]) is not None,
    )
    return sum(fault << place for place, fault in enumerate(reversed(faults))) << 32 | len(page.url)


def _groups(
    db: sqlite3.Connection, key: str, largest: int = _ANY_NUMBER
) -> Iterator[Iterator[tuple[int, str]]]:
    """The ids and URLs of the pages still kept that share a key, best address first."""
    for _, rows in groupby(db.execute(_GROUPS.format(key=key), (largest,)), itemgetter(0)):
        yield ((id_, url) for _, id_, url in rows)


def _merge_alike(
    db: sqlite3.Connection,
    fetch: Fetch,
    key: str,
    alike: Callable[[Wording, Wording], bool],
    largest_group: int = _ANY_NUMBER,
) -> None:
    for group in _groups(db, key, largest_group):
        rivals: deque[tuple[int, Wording]] = deque(maxlen=_RIVALS)
        for id_, wording in _wordings(fetch, group):
            kept = next((rival for rival, theirs in rivals if alike(wording, theirs)), None)
            if kept is None:
                rivals.append((id_, wording))
            else:
                _merge(db, id_, kept)


def _follow_canonicals(db: sqlite3.Connection, fetch: Fetch) -> None:
    """One step only, or small differences would add up along a chain."""
    targets: set[int] = set()
    for id_, url, named in db.execute(_CLAIMS):
        target, target_url = db.execute(_STANDS_FOR, (named,)).fetchone()
        if id_ == target or id_ in targets:
            continue
        pair = [wording for _, wording in _wordings(fetch, [(id_, url), (target, target_url)])]
        if len(pair) == 2 and bears_out_canonical(*pair):
            _merge(db, id_, target)
            targets.add(target)
            db.execute("UPDATE copy_keys SET demerit = length(url) WHERE id = ?", (target,))


def _wordings(fetch: Fetch, rows: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Wording]]:
    for batch in batches(rows, _FETCHED_AT_ONCE):
        pages = fetch([url for _, url in batch])
        yield from ((id_, wording_of(pages[url])) for id_, url in batch if url in pages)


def _merge(db: sqlite3.Connection, copy: int, kept: int) -> None:
    db.execute("UPDATE copy_keys SET kept = ?2 WHERE id = ?1 OR kept = ?1", (copy, kept))
