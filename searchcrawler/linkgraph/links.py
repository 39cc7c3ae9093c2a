"""The link table of one pass, on disk, so that memory does not grow with the collection."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from searchcrawler.extract.page import Page
from searchcrawler.index.interface import Signals
from searchcrawler.linkgraph import votes
from searchcrawler.urls.normalize import hostname_of
from searchcrawler.urls.scope import domain_of

_COUNTED_IN_MEMORY = 100_000
_MAX_BOILERPLATE = 10_000
_Link = tuple[str, str, bool]  # a URL, the link's text, and whether it is in a menu
_Counts = dict[str, tuple[Counter[_Link], Counter[_Link]]]  # by site: `pages` and `voters` of link_counts
_decode_links = msgspec.msgpack.Decoder(list[_Link]).decode
_site_of = lru_cache(maxsize=4096)(domain_of)  # anyone can add subdomains, so they count as one site

_SOURCES = "SELECT site, links FROM link_sources JOIN link_pages USING (id) WHERE duplicate_of = ''"
_DUPLICATES = (
    "SELECT url, own_group, joined_group FROM link_pages WHERE duplicate_of = ? AND duplicate_of != ''"
)
_LINK_COUNTS = """
    SELECT page, text, in_menu, site, sum(pages), sum(voters) FROM link_counts CROSS JOIN link_targets USING (url)
    GROUP BY page, text, in_menu, site ORDER BY page, text, in_menu, site
"""


class LinkTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._run("scratch.sql")

    def add_page(self, page: Page) -> None:
        added = self._db.execute("INSERT OR IGNORE INTO link_pages (url) VALUES (?)", [page.url])
        if added.rowcount:
            row = added.lastrowid, _site_of(hostname_of(page.url)), msgspec.msgpack.encode(_links_of(page))
            self._db.execute("INSERT INTO link_sources VALUES (?, ?, ?)", row)

    def add_redirects(self, redirects: Iterable[tuple[str, str]]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO link_redirects VALUES (?, ?)", redirects)

    def is_known_redirect(self, source: str, target: str) -> bool:
        select = "SELECT 1 FROM link_redirects WHERE source = ? AND target = ?"
        return self._db.execute(select, [source, target]).fetchone() is not None

    def mark_duplicate(self, url: str, signals: Signals) -> None:
        update = "UPDATE link_pages SET duplicate_of = ?, own_group = ?, joined_group = ? WHERE url = ?"
        self._db.execute(update, [signals.duplicate_of, signals.own_group, signals.group, url])

    def count_links(self) -> Iterator[None]:
        """Yields once for each page that links. Duplicates are left out."""
        counts: _Counts = defaultdict(lambda: (Counter(), Counter()))
        size = 0
        for site, packed in self._db.execute(_SOURCES):
            links = _decode_links(packed)
            pages, voters = counts[site]
            size -= len(pages)
            pages.update(set(links))
            voters.update({link[0]: link for link in links}.values())
            size += len(pages) + 1
            if size > _COUNTED_IN_MEMORY:
                self._save(counts)
                size = 0
            yield
        self._save(counts)
        self._run("targets.sql")

    def _save(self, counts: _Counts) -> None:
        rows = (
            (*link, site, count, voters.get(link, 0))
            for site, (pages, voters) in counts.items()
            for link, count in pages.items()
        )
        self._db.executemany("INSERT INTO link_counts VALUES (?, ?, ?, ?, ?, ?)", rows)
        counts.clear()

    def signals(self) -> Iterator[tuple[str, Signals]]:
        """In the order in which the pages were added. Old segments of an index then empty one by one, unmerged.

        Duplicates follow their page and share its signals, so that under `site:` they rank as it would.
        """
        linked = groupby(self._db.execute(_LINK_COUNTS), itemgetter(0))
        next_linked, rows = next(linked, (0, iter(())))
        for id_, url in self._db.execute(
            "SELECT id, url FROM link_pages WHERE duplicate_of = '' ORDER BY id"
        ):
            signals = Signals()
            if id_ == next_linked:
                signals = votes.signals_from(rows)
                next_linked, rows = next(linked, (0, iter(())))
            yield url, signals
            for duplicate, own_group, group in self._db.execute(_DUPLICATES, [url]):
                yield duplicate, replace(signals, duplicate_of=url, own_group=own_group, group=group)

    def _run(self, script: str) -> None:
        self._db.executescript(Path(__file__).with_name(script).read_text(encoding="utf-8"))


def _links_of(page: Page) -> list[_Link]:
    """A link whose text appears before or after the main text counts as a menu link."""
    start, end = (page.main[0][0], page.main[-1][1]) if page.main else (0, len(page.text))
    before, after = page.text[:start][:_MAX_BOILERPLATE], page.text[end:][-_MAX_BOILERPLATE:]
    boilerplate = f" {before} {after} ".replace("\n", " ")
    return [(link.url, link.text, f" {link.text} " in boilerplate) for link in page.links]
