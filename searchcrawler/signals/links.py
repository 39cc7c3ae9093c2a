"""The link table of one pass, on disk, so that memory does not grow with the collection."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import msgspec

from searchcrawler.index.interface import Signals
from searchcrawler.page import Page
from searchcrawler.signals import votes
from searchcrawler.web.scope import domain_of
from searchcrawler.web.urls import hostname_of

_COUNTED_IN_MEMORY = 100_000
_LONGEST_TEXT = 200
_LONGEST_MARGIN = 10_000
_Vote = tuple[str, str, bool]  # a URL, the link's text, and whether it is in a menu
_decode_links = msgspec.msgpack.Decoder(list[_Vote]).decode
_site_of = lru_cache(maxsize=4096)(domain_of)  # subdomains are free, so they vote as one

_SOURCES = """
    SELECT site, links FROM link_sources
    WHERE url IN (SELECT url FROM link_pages WHERE duplicate_of = '')
"""
_TALLIES = f"SELECT text, in_menu, votes FROM link_votes WHERE page = ? ORDER BY 3 DESC, 1, 2 LIMIT {votes.MAX_TEXTS}"


class LinkTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.create_function("votes_of_a_site", 1, votes.votes_of_a_site, deterministic=True)
        self._run("scratch.sql")

    def add_page(self, page: Page) -> None:
        if self._db.execute("INSERT OR IGNORE INTO link_pages (url) VALUES (?)", [page.url]).rowcount:
            row = page.url, _site_of(hostname_of(page.url)), msgspec.msgpack.encode(_votes_of(page))
            self._db.execute("INSERT INTO link_sources VALUES (?, ?, ?)", row)

    def add_redirects(self, redirects: Iterable[tuple[str, str]]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO link_redirects VALUES (?, ?)", redirects)

    def is_known_redirect(self, source: str, target: str) -> bool:
        select = "SELECT 1 FROM link_redirects WHERE source = ? AND target = ?"
        return self._db.execute(select, [source, target]).fetchone() is not None

    def mark_copy(self, copy: str, kept: str) -> None:
        self._db.execute("UPDATE link_pages SET duplicate_of = ? WHERE url = ?", [kept, copy])

    def count_links(self) -> Iterator[None]:
        """Yields once for each page that links. Copies do not."""
        counts: dict[str, Counter[_Vote | str]] = {}
        size = 0
        for site, packed in self._db.execute(_SOURCES):
            links = _decode_links(packed)
            counter = counts.setdefault(site, Counter())
            size -= len(counter)
            counter.update(set(links))
            counter.update({url for url, _, _ in links})
            size += len(counter) + 1
            if size > _COUNTED_IN_MEMORY:
                self._save(counts)
                counts, size = {}, 0
            yield
        self._save(counts)
        self._run("ends.sql")
        self._run("tally.sql")

    def _save(self, counts: dict[str, Counter[_Vote | str]]) -> None:
        rows = (
            (key, None, False, site, pages) if isinstance(key, str) else (*key, site, pages)
            for site, counter in counts.items()
            for key, pages in counter.items()
            if isinstance(key, str) or 0 < len(key[1]) <= _LONGEST_TEXT
        )
        self._db.executemany("INSERT INTO link_counts VALUES (?, ?, ?, ?, ?)", rows)

    def signals(self) -> Iterator[tuple[str, Signals]]:
        for url, kept in self._db.execute("SELECT url, duplicate_of FROM link_pages"):
            if kept:
                yield url, Signals(duplicate_of=kept)
            else:
                yield url, votes.signals_from(self._db.execute(_TALLIES, [url]).fetchall())

    def _run(self, script: str) -> None:
        self._db.executescript(Path(__file__).with_name(script).read_text(encoding="utf-8"))


def _votes_of(page: Page) -> list[_Vote]:
    """A link whose text stands before or after the main text is taken for part of a menu."""
    start, end = (page.main[0][0], page.main[-1][1]) if page.main else (0, len(page.text))
    margins = f" {page.text[:start][:_LONGEST_MARGIN]} {page.text[end:][-_LONGEST_MARGIN:]} ".replace(
        "\n", " "
    )
    return [(link.url, link.text, f" {link.text} " in margins) for link in page.links]
