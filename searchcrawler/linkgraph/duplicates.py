"""Finds the duplicate pages, and the best URL of each.

Pages whose texts differ are compared only if their site says that they are one: by two spellings of
an address, or by a canonical link.
"""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from xxhash import xxh3_64_digest

from searchcrawler.extract.digests import packed_metadata
from searchcrawler.extract.page import Page
from searchcrawler.index.groups import INDEX_FILE, TIE_BITS, address_rank, group_of
from searchcrawler.index.interface import Signals

_SCHEMA = """
    DROP TABLE IF EXISTS page_keys;
    CREATE TABLE page_keys (
        id INTEGER PRIMARY KEY, url TEXT, canonical TEXT, rank INTEGER,
        text_key INTEGER, url_key BLOB, kept INTEGER);
    CREATE INDEX page_keys_by_kept ON page_keys (kept) WHERE kept IS NOT NULL
"""
# Each gives a page and one that it may duplicate. They are sorted in full before the first row comes
# back, so rows may be changed while they are read.
_SAME_KEY = """
    SELECT id, best FROM (
        SELECT id, rank, url, first_value(id) OVER (PARTITION BY {key} ORDER BY rank, url) AS best
        FROM page_keys WHERE kept IS NULL)
    WHERE id != best ORDER BY rank, url
"""
_CANONICALS = """
    SELECT page.id, target.id FROM page_keys page JOIN page_keys target ON target.url = page.canonical
    WHERE page.kept IS NULL AND page.id != target.id ORDER BY page.rank DESC, page.url DESC
"""
_KEPT = "SELECT id, url FROM page_keys WHERE id = (SELECT coalesce(kept, id) FROM page_keys WHERE id = ?)"
_DUPLICATES = """
    SELECT page.url, kept.url, page.text_key, kept.text_key
    FROM page_keys page JOIN page_keys kept ON kept.id = page.kept ORDER BY page.url
"""
_WORD = re.compile(r"\w+")
_SHARED_WORDS = 5  # for each word that only one of two pages has

Fetch = Callable[[Sequence[str]], Mapping[str, Page]]  # leaves out a page that has just been removed


def find_duplicates(
    pages: Iterable[Page], fetch: Fetch, db: sqlite3.Connection
) -> Iterator[tuple[str, Signals]]:
    """Yield each duplicate's URL and its group. A kept page is never a duplicate, in any order of `pages`."""
    db.executescript(_SCHEMA)
    db.executemany(
        "INSERT INTO page_keys VALUES (NULL, ?, ?, ?, ?, ?, NULL)",
        (_keys(page) for page in pages if page.text),
    )
    for duplicate, kept in db.execute(_SAME_KEY.format(key="text_key")):
        _merge(db, duplicate, kept)
    for candidates in (_SAME_KEY.format(key="url_key"), _CANONICALS):
        _merge_similar(db, fetch, db.execute(candidates))
    for url, kept, own_group, group in db.execute(_DUPLICATES):
        yield url, Signals(duplicate_of=kept, own_group=own_group, group=group)


def spelling_key(url: str) -> bytes:
    """Equal for the spellings of an address that a site may take for one."""
    address, _, query = url.partition("://")[2].partition("?")
    path = INDEX_FILE.sub("", address).removeprefix("www.").rstrip("/")
    parameters = sorted(query.split("&"), key=lambda parameter: parameter.partition("=")[0])
    return xxh3_64_digest(f"{path}?{'&'.join(parameters)}".encode())


def _keys(page: Page) -> tuple[str, str | None, int, int, bytes]:
    rank = address_rank(page) >> TIE_BITS
    return page.url, page.canonical or None, rank, group_of(page), spelling_key(page.url)


def _merge_similar(db: sqlite3.Connection, fetch: Fetch, candidates: Iterable[tuple[int, int]]) -> None:
    """One step only, or small differences would add up along a chain."""
    targets: set[int] = set()
    for pair in candidates:
        (id_, url), (target, target_url) = (db.execute(_KEPT, [one]).fetchone() for one in pair)
        if id_ == target or id_ in targets:
            continue
        pages = fetch([url, target_url])
        if len(pages) == 2 and _are_similar(*pages.values()):
            _merge(db, id_, target)
            targets.add(target)


def _are_similar(one: Page, other: Page) -> bool:
    """Sites get canonical links wrong, as when every page names the home page, so the text must agree."""
    our_title, their_title = (_words(page.title) for page in (one, other))
    ours, theirs = (_words(page.main_text or page.text) for page in (one, other))
    return (
        (our_title <= their_title or their_title <= our_title)
        and packed_metadata(one) == packed_metadata(other)
        and _SHARED_WORDS * len(ours ^ theirs) <= len(ours & theirs)
    )


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _merge(db: sqlite3.Connection, duplicate: int, kept: int) -> None:
    db.execute("UPDATE page_keys SET kept = ?2 WHERE id = ?1 OR kept = ?1", (duplicate, kept))
