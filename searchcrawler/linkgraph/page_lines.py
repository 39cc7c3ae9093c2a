"""What the link pass keeps of each page's lines, to learn which of them are the page's own."""

import re
import sqlite3
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from msgspec import Struct, msgpack
from xxhash import xxh3_64_intdigest, xxh32_intdigest

from searchcrawler.extract.digests import packed_metadata
from searchcrawler.extract.limits import MAX_LINK_TEXT
from searchcrawler.extract.page import Page
from searchcrawler.urls.normalize import host_of

_WORD = re.compile(r"[^\W_]+")
_DIGITS = re.compile(r"\d+")
_DATE = r"(?:(?:\w+[\s,./-]+){0,2}(?:19|20)\d\d(?:[./-]\d\d?){0,2})"
_DATE_AT_AN_END = re.compile(rf"^\W*{_DATE}\W+|\W+{_DATE}\W*$")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_LONGEST_MENU_LINE = 400
_LINES_OF_A_LINK = 4
_TITLE_HEADINGS = 3


class LinkedLines(Struct, array_like=True, gc=False):
    """One link's text, as one or more whole lines."""

    first: int
    stop: int
    url: str
    text: str


class MenuLine(Struct, array_like=True, gc=False):
    """A line outside the main text that is mostly the words of links."""

    number: int
    urls: list[str]  # one for each such word
    pattern: int  # the key of its other words, or 0 if it has none


class PageLines(Struct, array_like=True, gc=False):
    """Lines are known by their numbers, and compared by their keys, which are hashes."""

    url: str
    digest: str
    metadata_key: int
    packed_keys: bytes
    packed_lengths: bytes
    main: list[tuple[int, int]]  # ranges of lines
    headings: dict[int, str]  # in the main text
    linked: list[LinkedLines]
    menu_lines: list[MenuLine]
    numbered: dict[int, int]  # lines outside the main text that have digits, and their keys without those

    @property
    def keys(self) -> "array[int]":
        return array("Q", self.packed_keys)

    @property
    def lengths(self) -> "array[int]":
        return array("I", self.packed_lengths)

    @property
    def main_lines(self) -> set[int]:
        return set().union(*(range(*span) for span in self.main))


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


@lru_cache(maxsize=50_000)
def name_of(text: str) -> str:
    """A title, heading or link text, without what a theme may spell otherwise."""
    return " ".join(words_of(text))


def _key(text: str) -> int:
    return xxh3_64_intdigest(text.encode())


def lines_of(page: Page) -> PageLines:
    lines = page.text.split("\n")
    lengths = array("I", map(len, lines))
    starts = list(accumulate((length + 1 for length in lengths), initial=0))
    main = [(bisect_left(starts, start), bisect_left(starts, end)) for start, end in page.main]
    main = main or [(0, len(lines))]
    edges = [0, *(edge for span in main for edge in span), len(lines)]
    others = [n for start, stop in zip(edges[::2], edges[1::2], strict=True) for n in range(start, stop)]
    url_of = {link.text: link.url for link in page.links if link.text}
    linked = list(_linked_lines(lines, url_of))
    unlinked = set(others).difference(*(range(one.first, one.stop) for one in linked))
    headings = {bisect_left(starts, one.start): one.heading for one in page.sections if one.level}
    return PageLines(
        page.url,
        page.digest,
        xxh32_intdigest(page.title.encode() + packed_metadata(page)),
        array("Q", map(xxh3_64_intdigest, page.text.encode().split(b"\n"))).tobytes(),
        lengths.tobytes(),
        main,
        {number: headings[number] for number in sorted(headings.keys() - others)},
        linked,
        list(_menu_lines(page, {n: lines[n] for n in sorted(unlinked)}, url_of)),
        {n: _key(_DIGITS.sub("0", lines[n])) ^ 1 for n in unlinked if _DIGITS.search(lines[n])},
    )


def _linked_lines(lines: list[str], url_of: dict[str, str]) -> Iterator[LinkedLines]:
    """A card's link spans several lines, and an archive may put a date beside each link."""
    first_words = {text.partition(" ")[0] for text in url_of if " " in text}
    for number, line in enumerate(lines) if url_of else ():
        if len(line) > MAX_LINK_TEXT:
            continue
        if line in url_of:
            yield LinkedLines(number, number + 1, url_of[line], line)
            continue
        if line.partition(" ")[0] in first_words:
            for stop in range(number + 2, min(number + _LINES_OF_A_LINK, len(lines)) + 1):
                if (text := " ".join(lines[number:stop])[:MAX_LINK_TEXT].rstrip()) in url_of:
                    yield LinkedLines(number, stop, url_of[text], text)
                    break
        if _YEAR.search(line) and (text := _DATE_AT_AN_END.sub("", line)) in url_of:
            yield LinkedLines(number, number + 1, url_of[text], text)


def _menu_lines(page: Page, lines: dict[int, str], url_of: dict[str, str]) -> Iterator[MenuLine]:
    """A trail may name the page itself, which is not among its links."""
    if not lines:
        return
    urls = dict.fromkeys(words_of(f"{page.title} {page.url.split('/', 3)[3]}"), "")
    outside = "\n".join(lines.values())
    for text, url in url_of.items():
        if text in outside:
            urls |= dict.fromkeys(name_of(text).split(), url)
    for number, line in lines.items():
        words = words_of(line) if len(line) <= _LONGEST_MENU_LINE else []
        others = [word for word in words if word not in urls]
        if len(others) < len(words) and 2 * len(others) <= len(words) + 1:
            targets = [urls[word] for word in words if urls.get(word)]
            yield MenuLine(number, targets, _key(" ".join(others)) ^ 2 if others else 0)


class Naming(Struct, array_like=True):
    """What may name a page."""

    title: str
    site_name: str
    headings: list[str]  # the first of the highest level, other than links and what may not be shown


def naming_of(page: Page) -> Naming:
    link_texts = {link.text for link in page.links}
    sections = (one for one in page.sections if one.level in (1, 2) and one.heading not in link_texts)
    shown = (
        one
        for one in sections
        if not any(a < one.start + len(one.heading) and one.start < b for a, b in page.nosnippet)
    )
    headings = [one.heading for one in sorted(shown, key=lambda one: one.level)]
    return Naming(page.title, page.site_name, headings[:_TITLE_HEADINGS])


decode_lines = msgpack.Decoder(PageLines).decode
decode_naming = msgpack.Decoder(Naming).decode


def add_page(db: sqlite3.Connection, page: Page) -> None:
    if page.text and page.digest:
        naming, lines = msgpack.encode(naming_of(page)), msgpack.encode(lines_of(page))
        row = page.url, host_of(page.url), naming
        added = db.execute("INSERT OR IGNORE INTO site_pages (url, host, naming) VALUES (?, ?, ?)", row)
        if added.rowcount:
            db.execute("INSERT INTO site_lines VALUES (?, ?)", (added.lastrowid, lines))
