"""Endless runs of links: calendars, session ids, filters that combine, folders inside themselves.

A trap is told by what it brings, not by its size. A page is barren when its gist has been seen before,
and only links from barren pages are ever cut, so a site that keeps bringing new text is never cut short.
"""

import re
from collections import Counter
from urllib.parse import unquote

from xxhash import xxh3_64_intdigest

from searchcrawler.web.urls import host_of, path_of

# Links that barren pages may add to a host, for each kind of URL, since its last page with new text.
_ALLOWANCE = {"dated": 250, "query": 250, "nested": 250, "plain": 25_000}
_MOST_REPEATS = 4  # of one folder name in a path
_SHORT_TEXT = 1000
_MOST_GISTS = 200_000

_DATED = re.compile(
    r"(?<!\d)(?:1[89]|2[01])\d\d[-/_.]?[01]?\d(?:[-/_.]?[0-3]\d)?(?!\d)|calendar|[?&](?:year|month|date|day|week)="
)
_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"\b\d+\b")
_DATE_WORD = re.compile(
    r"\d+(?:st|nd|rd|th)?|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember|day|sday|nesday|rsday|urday)?"
)


def _repeats(url: str) -> int:
    """How often the most frequent folder name occurs. Numbers repeat honestly, as in /1/1/1/."""
    segments = path_of(url).split("/")[1:]
    if len(set(segments)) == len(segments):
        return 1
    return max(Counter(name for name in segments if not name.isdigit()).values(), default=1)


def _kind(url: str) -> str:
    if _DATED.search(url, url.index("/", 8)):
        return "dated"
    return "query" if "?" in url else "nested" if _repeats(url) > 1 else "plain"


def gist(url: str, text: str) -> int:
    """A hash of what a page says, less what any generator could derive from its URL."""
    kind = _kind(url)
    if kind == "plain":
        return xxh3_64_intdigest((_NUMBER.sub("", text) if len(text) < _SHORT_TEXT else text).encode())
    words = set(_WORD.findall(text.lower())) - set(_WORD.findall(unquote(url).lower()))
    if kind == "dated":
        words = {word for word in words if not _DATE_WORD.fullmatch(word)}
    return xxh3_64_intdigest(" ".join(sorted(words)).encode())


class TrapWatch:
    def __init__(self) -> None:
        self._gists: set[int] = set()
        self._spent: dict[tuple[str, str], int] = {}  # only while the kind's last page was barren

    def is_barren(self, url: str, page_gist: int) -> bool:
        """Take note of a fetched page, and say whether it brought nothing new."""
        family = (host_of(url), _kind(url))
        mark = hash((family[0], page_gist))
        if mark in self._gists:
            self._spent.setdefault(family, 0)
            return True
        if len(self._gists) >= _MOST_GISTS:
            self._gists.clear()
        self._gists.add(mark)
        self._spent.pop(family, None)
        return False

    def cuts(self, link: str, *, from_barren_page: bool) -> bool:
        """Ask once for each new link."""
        if _repeats(link) > _MOST_REPEATS:
            return True
        if not from_barren_page:
            return False
        family = (host_of(link), _kind(link))
        if family not in self._spent:
            return False
        self._spent[family] += 1
        return self._spent[family] > _ALLOWANCE[family[1]]
