"""Finds the duplicate pages, and the best URL of each.

Hash keys only choose which pages to compare. Unless the text is equal, `near_duplicates` decides.
"""

import re
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter

from xxhash import xxh3_64_digest

from searchcrawler.extract.page import Page
from searchcrawler.linkgraph import near_duplicates as near
from searchcrawler.linkgraph.near_duplicates import PageText, page_text
from searchcrawler.utils.batching import batches

_SCHEMA = """
    DROP TABLE IF EXISTS page_keys;
    CREATE TABLE page_keys (
        id INTEGER PRIMARY KEY, url TEXT, canonical TEXT, penalty INTEGER,
        text_key TEXT, url_key BLOB, near_key BLOB, kept INTEGER);
    CREATE INDEX page_keys_by_kept ON page_keys (kept) WHERE kept IS NOT NULL
"""
# Sorted in full before the first row comes back, so rows may be changed while it is read.
_GROUPS = """
    SELECT {key}, id, url FROM page_keys WHERE kept IS NULL AND {key} IN (
        SELECT {key} FROM page_keys WHERE kept IS NULL GROUP BY {key} HAVING count(*) BETWEEN 2 AND ?)
    ORDER BY {key}, penalty, url
"""
_CANONICALS = """
    SELECT page.id, page.url, target.id FROM page_keys page JOIN page_keys target ON target.url = page.canonical
    WHERE page.kept IS NULL ORDER BY page.penalty DESC, page.url DESC
"""
_KEPT = "SELECT id, url FROM page_keys WHERE id = (SELECT coalesce(kept, id) FROM page_keys WHERE id = ?)"
_DUPLICATES = """
    SELECT page.url, kept.url FROM page_keys page JOIN page_keys kept ON kept.id = page.kept ORDER BY page.url
"""
_INDEX_FILE = re.compile(r"/(?:index|default)\.(?:x?html?|shtml|php|aspx?|jsp)$", re.IGNORECASE)
_NO_LIMIT = 2**62
_MAX_CANDIDATES = 4  # kept pages that each page is compared with, so that a template costs linear time
_FETCH_BATCH = 10  # few, as a page may be megabytes

Fetch = Callable[[Sequence[str]], Mapping[str, Page]]  # leaves out a page that has just been removed


def find_duplicates(pages: Iterable[Page], fetch: Fetch, db: sqlite3.Connection) -> Iterator[tuple[str, str]]:
    """Yield (duplicate, kept) URLs. A kept page is never a duplicate, in any order of `pages`."""
    db.executescript(_SCHEMA)
    for page in pages:
        if page.text:
            _add_keys(page, db)
    for group in _groups(db, "text_key"):
        best, _ = next(group)
        for duplicate, _ in group:
            _merge(db, duplicate, best)
    _merge_similar(db, fetch, "url_key", near.mostly_same_words)
    _follow_canonicals(db, fetch)
    _merge_similar(db, fetch, "near_key", near.same_content)
    # If three pages differ only by a remark each, those remarks are their content.
    _merge_similar(db, fetch, "near_key", near.adds_a_remark, largest_group=2)
    yield from db.execute(_DUPLICATES)


def _add_keys(page: Page, db: sqlite3.Connection) -> None:
    address, _, query = page.url.partition("://")[2].partition("?")
    path = _INDEX_FILE.sub("", address).removeprefix("www.").rstrip("/")
    parameters = sorted(query.split("&"), key=lambda parameter: parameter.partition("=")[0])
    url_key = xxh3_64_digest(f"{path}?{'&'.join(parameters)}".encode())
    near_key = xxh3_64_digest(page.title.encode() + (page.sketch or path.encode()))
    canonical = "" if page.canonical == page.url else page.canonical
    row = page.url, canonical or None, _url_penalty(page), page.text_digest or None, url_key, near_key
    db.execute("INSERT INTO page_keys VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)", row)


def _url_penalty(page: Page) -> int:
    """The best URL has the lowest. Each flaw outweighs all that follow it."""
    calls_itself_canonical = page.canonical.partition("://")[2] == page.url.partition("://")[2]
    flaws = (
        bool(page.canonical) and not calls_itself_canonical,
        not calls_itself_canonical,
        "?" in page.url,
        page.url.startswith("http:"),
        _INDEX_FILE.search(page.url.partition("?")[0]) is not None,
    )
    return sum(flaw << bit for bit, flaw in enumerate(reversed(flaws))) << 32 | len(page.url)


def _groups(
    db: sqlite3.Connection, key: str, largest: int = _NO_LIMIT
) -> Iterator[Iterator[tuple[int, str]]]:
    """The ids and URLs of the pages still kept that share a key, best URL first."""
    for _, rows in groupby(db.execute(_GROUPS.format(key=key), (largest,)), itemgetter(0)):
        yield ((id_, url) for _, id_, url in rows)


def _merge_similar(
    db: sqlite3.Connection,
    fetch: Fetch,
    key: str,
    is_duplicate: Callable[[PageText, PageText], bool],
    largest_group: int = _NO_LIMIT,
) -> None:
    for group in _groups(db, key, largest_group):
        candidates: deque[tuple[int, PageText]] = deque(maxlen=_MAX_CANDIDATES)
        for id_, text in _page_texts(fetch, group):
            comparable = (pair for pair in candidates if pair[1].metadata == text.metadata)
            kept = next((other for other, theirs in comparable if is_duplicate(text, theirs)), None)
            if kept is None:
                candidates.append((id_, text))
            else:
                _merge(db, id_, kept)


def _follow_canonicals(db: sqlite3.Connection, fetch: Fetch) -> None:
    """One step only, or small differences would add up along a chain."""
    targets: set[int] = set()
    for id_, url, named in db.execute(_CANONICALS):
        target, target_url = db.execute(_KEPT, (named,)).fetchone()
        if id_ == target or id_ in targets:
            continue
        pair = [text for _, text in _page_texts(fetch, [(id_, url), (target, target_url)])]
        if len(pair) == 2 and pair[0].metadata == pair[1].metadata and near.confirms_canonical(*pair):
            _merge(db, id_, target)
            targets.add(target)
            db.execute("UPDATE page_keys SET penalty = length(url) WHERE id = ?", (target,))


def _page_texts(fetch: Fetch, rows: Iterable[tuple[int, str]]) -> Iterator[tuple[int, PageText]]:
    for batch in batches(rows, _FETCH_BATCH):
        pages = fetch([url for _, url in batch])
        yield from ((id_, page_text(pages[url])) for id_, url in batch if url in pages)


def _merge(db: sqlite3.Connection, duplicate: int, kept: int) -> None:
    db.execute("UPDATE page_keys SET kept = ?2 WHERE id = ?1 OR kept = ?1", (duplicate, kept))
