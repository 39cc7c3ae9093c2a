"""Finds the text that a page repeats from the articles that it lists: their titles, and excerpts under those."""

import re
import sqlite3
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from searchcrawler.extract.page import Page
from searchcrawler.linkgraph.duplicates import Fetch
from searchcrawler.linkgraph.page_lines import PageLines, decode_lines, name_of, words_of

_NAMES = "SELECT name FROM site_names WHERE url = ?"
_TARGET = "SELECT link_pages.url FROM link_targets JOIN link_pages ON page = id WHERE link_targets.url = ?"
_NAMED = "SELECT url FROM site_names WHERE name = ? LIMIT 5"
_LINES = "SELECT lines FROM site_lines JOIN site_pages USING (id) WHERE url = ?"
_AFTER_AN_ELLIPSIS = re.compile(r"(?:…|\.\.\.).{0,150}$")
_EXTRA_WORDS = 3  # of a link beside the title, as in "Previous post"
_PROSE = 40  # characters in a line
_REACH = 5  # lines that are not the article's, between its title and an excerpt or within that
_SHINGLE = 3
_COPIED = 0.75  # of a line's shingles
_LITTLE_OWN_TEXT = 200  # characters


class Entry(NamedTuple):
    """Lines that name another stored page, and link to it."""

    first: int
    stop: int
    url: str
    is_heading: bool


class Listed(NamedTuple):
    entries: list[Entry]
    excerpts: set[int]  # lines
    is_listing: bool


class Listings:
    def __init__(self, db: sqlite3.Connection, fetch: Fetch) -> None:
        self._db = db
        self.target_of = lru_cache(20_000)(lambda url: "".join(db.execute(_TARGET, [url]).fetchone() or ()))
        self._names = lru_cache(20_000)(lambda url: [name for (name,) in db.execute(_NAMES, [url])])
        self._named = lru_cache(20_000)(lambda name: [url for (url,) in db.execute(_NAMED, [name])])
        self._page = lru_cache(200)(lambda url: fetch([url]).get(url))
        self._text = lru_cache(200)(self._words_in)

    def listed_on(self, lines: PageLines) -> Listed:
        entries = list(self._entries(lines))
        lengths, main = lines.lengths, lines.main_lines
        taken = {number for one in lines.linked for number in range(one.first, one.stop)}

        def has_prose(entry: Entry) -> bool:
            after = range(entry.first + 1, min(entry.stop + _REACH, len(lengths)))
            return any(lengths[n] >= _PROSE and (n < entry.stop or n not in taken) for n in after)

        candidates = list(filter(has_prose, entries))
        page = self._page(lines.url) if candidates else None
        texts = page.text.split("\n") if page and page.digest == lines.digest else []
        copied = {entry: found for entry in candidates if texts and (found := self._copied(texts, entry))}
        lists_several = any(not one & other for one in copied.values() for other in list(copied.values())[:3])
        excerpts = set().union(
            *(found for entry, found in copied.items() if self._is_listing_of(lines, entry, lists_several))
        )
        repeated = excerpts.union(*(range(entry.first, entry.stop) for entry in entries)) & main
        own, listed = (sum(lengths[n] for n in numbers) for numbers in (main - repeated, repeated))
        is_listing = (
            own < max(listed, _LITTLE_OWN_TEXT) if excerpts else len(entries) > 1 and own < 3 * listed
        )
        return Listed(entries, excerpts, is_listing)

    def _entries(self, lines: PageLines) -> Iterator[Entry]:
        for one in lines.linked:
            url, text, is_card = self.target_of(one.url), name_of(one.text), one.stop - one.first > 1
            if url != self.target_of(lines.url) and any(
                _names(text, name, is_card) for name in self._names(url)
            ):
                is_heading = any(number in lines.headings for number in range(one.first, one.stop))
                yield Entry(one.first, one.stop, url, is_heading)
        # A heading need not be the link, where a "Read more" follows.
        own_names, linked = self._names(lines.url), {one.first for one in lines.linked}
        for number, heading in lines.headings.items():
            is_free = number not in linked and name_of(heading) not in own_names
            if is_free and (urls := self._named(name_of(heading))) and (page := self._page(lines.url)):
                for url in {self.target_of(link.url) for link in page.links}.intersection(urls):
                    if self._copied(page.text.split("\n"), entry := Entry(number, number + 1, url, True)):
                        yield entry

    def _copied(self, texts: list[str], entry: Entry) -> set[int]:
        """The lines around an entry that its page has too, if there is prose among them."""
        article, found, misses = self._text(entry.url), set(), 0
        for number in range(entry.first + 1, len(texts)):
            if _is_in(texts[number], article):
                found.add(number)
                misses = 0
            elif (misses := misses + 1) > _REACH or len(texts[number]) > 2 * _PROSE:
                break
        if all(len(texts[number]) < _PROSE for number in found):
            return set()
        return found | {n for n in range(max(0, entry.first - 2), entry.first) if _is_in(texts[n], article)}

    def _is_listing_of(self, lines: PageLines, entry: Entry, lists_several: bool) -> bool:
        """A post links to its archives too, and they have its text. But there its title is a heading, or one of many."""
        row = self._db.execute(_LINES, [entry.url]).fetchone()
        other, names = decode_lines(row[0]), self._names(lines.url)
        heads_us = any(name_of(heading) in names for heading in other.headings.values())
        if entry.is_heading != heads_us:
            return entry.is_heading
        if lists_several:
            return True
        ours, theirs = (sum(one.lengths[n] for n in one.main_lines) for one in (lines, other))
        is_listed_there = any(self.target_of(one.url) == lines.url for one in other.linked)
        entries_there = sum(one.is_heading or not entry.is_heading for one in self._entries(other))
        return entries_there <= 1 + (not is_listed_there) and 2 * ours < theirs

    def _words_in(self, url: str) -> str:
        page: Page | None = self._page(url)
        return f" {' '.join(words_of(f'{page.title} {page.description} {page.text}'))} " if page else ""


def _names(link_text: str, name: str, is_card: bool) -> bool:
    extra = link_text.count(" ") - name.count(" ")
    return f" {name} " in f" {link_text} " and (is_card or extra <= _EXTRA_WORDS)


def _is_in(line: str, article: str) -> bool:
    words = words_of(_AFTER_AN_ELLIPSIS.sub("", line) or line)
    if f" {' '.join(words)}" in article:
        return True
    starts = range(0, len(words) - _SHINGLE + 1, max(1, len(words) // 12))
    found = sum(f" {' '.join(words[n : n + _SHINGLE])} " in article for n in starts)
    return len(starts) > _SHINGLE and found >= _COPIED * len(starts)
