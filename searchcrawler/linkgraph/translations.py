"""Finds the pages that are translations of one another.

Two pages are joined only if each names the other by `hreflang`, and a group has one page for a language.
So no page can fold away one that does not agree, and a site that names its home pages everywhere folds only those.
"""

import sqlite3
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from msgspec import msgpack
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from searchcrawler.extract.alternates import DEFAULT
from searchcrawler.extract.limits import MAX_ALTERNATES
from searchcrawler.extract.page import Alternate, Page
from searchcrawler.index.interface import Signals
from searchcrawler.linkgraph.duplicates import spelling_key

_NEXT = "SELECT min(page) FROM hreflang_links WHERE page > ?"
_NAMED = "SELECT other, tag, url FROM hreflang_links WHERE page = ? ORDER BY tag, url"
_GROUP = """
    SELECT id, alternates FROM link_targets JOIN hreflang_members USING (page) JOIN hreflang_groups USING (id)
    WHERE url = ?
"""
_decode = msgpack.Decoder(list[tuple[int, Alternate]]).decode
_key_of = lru_cache(maxsize=4096)(spelling_key)

_Named = dict[int, list[Alternate]]  # by the page that stands for each address


def add_page(db: sqlite3.Connection, page: Page) -> None:
    if page.alternates:
        own = {page.url, page.canonical or page.url}
        db.executemany(
            "INSERT INTO hreflang_spellings VALUES (?, ?)", ((_key_of(url), page.url) for url in own)
        )
        rows = ((page.url, one.lang, one.url, _key_of(one.url)) for one in page.alternates)
        db.executemany("INSERT INTO hreflang_claims VALUES (?, ?, ?, ?)", rows)


def find_translations(db: sqlite3.Connection) -> None:
    """After the link table knows the page that stands for each URL."""
    db.executescript(Path(__file__).with_name("translations.sql").read_text(encoding="utf-8"))
    page = 0
    while page := db.execute(_NEXT, [page]).fetchone()[0]:
        members, alternates = _group_from(db, page)
        languages = {one.url for _, one in alternates if one.lang != DEFAULT}
        if len(members) > 1 or len(languages) > 1:  # duplicates may be meant for two regions
            group = -1 - (xxh3_64_intdigest(min(one.url for _, one in alternates).encode()) >> 2)
            db.execute(
                "INSERT OR IGNORE INTO hreflang_groups VALUES (?, ?)", (group, msgpack.encode(alternates))
            )
            db.executemany("INSERT INTO hreflang_members VALUES (?, ?)", ((one, group) for one in members))


def with_translations(db: sqlite3.Connection, url: str, signals: Signals) -> Signals:
    if not (found := db.execute(_GROUP, [url]).fetchone()):
        return signals
    (page,) = db.execute("SELECT page FROM link_targets WHERE url = ?", [url]).fetchone()
    named = _decode(found[1])
    # A duplicate that is not named itself goes by the names of its group.
    own = [one for _, one in named if one.url == url] or [one for other, one in named if other == page]
    others = (one for _, one in named if one not in own and one.lang != DEFAULT)
    return replace(
        signals,
        translation_group=found[0],
        hreflang=tuple(one.lang for one in own),
        translations=tuple(others),
    )


def _group_from(db: sqlite3.Connection, first: int) -> tuple[list[int], list[tuple[int, Alternate]]]:
    """The pages that agreements lead to, and what they call each other."""

    @lru_cache(maxsize=MAX_ALTERNATES)
    def named_by(page: int) -> _Named:
        """Nothing, if it is in another group."""
        named: _Named = defaultdict(list)
        if not db.execute("SELECT 1 FROM hreflang_members WHERE page = ?", [page]).fetchone():
            for other, tag, url in db.execute(_NAMED, [page]):
                named[other].append(Alternate(tag, url))
        return dict(named)

    members = [first]
    by_tag: dict[str, tuple[int, Alternate]] = {}
    for page in members:
        for other, names in named_by(page).items():
            if other in members or len(members) == MAX_ALTERNATES or page not in named_by(other):
                continue
            said = [*((other, one) for one in names), *((page, one) for one in named_by(other)[page])]
            joined = dict(by_tag)
            if all(
                joined.setdefault(one.lang, (of, one))[0] == of or one.lang == DEFAULT for of, one in said
            ):
                members.append(other)
                by_tag = joined
    for page in members:
        for one in named_by(page).get(page, ()):
            by_tag.setdefault(one.lang, (page, one))
    return members, [by_tag[tag] for tag in sorted(by_tag)]
