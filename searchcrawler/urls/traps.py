"""Endless runs of links: calendars, session ids, filters that combine, folders inside themselves.

A trap is detected by its content, not by its size. A page has no new content when its words were seen before.
A link counts as a trap only if every page that leads to it had no new content, and only after many such
pages in a row with its shape of URL. So a site that keeps giving new text is never cut short.
"""

import re
from collections import Counter
from typing import NamedTuple
from urllib.parse import unquote

from xxhash import xxh3_64_intdigest

from searchcrawler.urls.normalize import host_of, path_of

# Pages in a row with no new content, after which links are cut:
_OF_A_SHAPE = 150  # to that shape of URL
_OF_A_KIND = 500  # to every shape of that kind whose last page had none
_OF_ANY_SHAPE = 1500  # to that kind
# Some of these pages are more often legitimate, and count for less.
_NEW_FIGURES = _OF_A_SHAPE / 5_000
_PLAIN_URL = _OF_A_SHAPE / 25_000
_MOST_REPEATS = 4  # of one folder name in a path
_LONG_TEXT = 1000
_MOST_REMEMBERED = 100_000

_DATED = re.compile(
    r"(?<!\d)(?:1[89]|2[01])\d\d(?:[-/_.][01]?\d|[01]\d[0-3]\d)(?!\d)|[?&](?:year|month|date|day|week)="
    r"|(?:calendar|agenda|events?|archives?|schedule|year)\W{1,2}-?\d"
)
_WORD = re.compile(r"[^\W_]+")
_WITH_A_DIGIT = re.compile(r"\b(?=[^\W\d]{0,64}\d)\w+")
_DATE_PART = re.compile(
    r"[0-3]?\d(?:st|nd|rd|th)?|(?:1[89]|2[01])\d\d"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember|day|sday|nesday|rsday|urday)?"
)
_CLOCK_OR_COUNTER = re.compile(
    r"\d\d?:\d\d:\d\d(?:\.\d+)?|\b\d[\d.,]{0,20} ?(?:ms|s|(?:milli)?sec(?:ond)?s?|views|visits|visitors)\b"
    r"|\b(?:showing|displaying|results|items|rows) -?[\d,]{1,20} ?(?:to|-|–) ?-?[\d,]{1,20}"
)


class Fingerprint(NamedTuple):
    """Hashes of what a page says, less what a generator could derive from its URL or a clock."""

    words: int
    words_and_figures: int


def _repeats(url: str) -> int:
    """How often the most frequent folder name occurs. Numbers repeat legitimately, as in /1/1/1/."""
    segments = path_of(url).split("/")[1:]
    if len(set(segments)) == len(segments):
        return 1
    return max(Counter(name for name in segments if not name.isdigit()).values(), default=1)


def _kind(url: str) -> str:
    if _DATED.search(url, url.index("/", 8)):
        return "dated"
    return "query" if "?" in url else "nested" if _repeats(url) > 1 else "plain"


def _families(url: str) -> tuple[tuple[str, str], tuple[str, str, str]]:
    """The host's URLs of this kind, and those of them that have this shape."""
    host, kind = host_of(url), _kind(url)
    return (host, kind), (host, kind, "" if kind == "nested" else _WITH_A_DIGIT.sub("#", path_of(url)))


def fingerprint_of(url: str, text: str) -> Fingerprint:
    kind = _kind(url)
    if kind == "plain" and len(text) > _LONG_TEXT:  # most pages, and not worth more time
        return Fingerprint(whole := xxh3_64_intdigest(text.encode()), whole)
    tokens = set(_WORD.findall(_CLOCK_OR_COUNTER.sub("", text.lower()))) - set(
        _WORD.findall(unquote(url).lower())
    )
    said = sorted(token for token in tokens if kind != "dated" or not _DATE_PART.fullmatch(token))
    words = " ".join(token for token in said if not token.isdigit())
    return Fingerprint(xxh3_64_intdigest(words.encode()), xxh3_64_intdigest(" ".join(said).encode()))


class TrapDetector:
    def __init__(self) -> None:
        self._fingerprints: set[int] = set()
        self._streaks: dict[tuple[str, ...], float] = {}  # pages in a row with no new content, by family
        self._suspects: set[str] = set()

    def has_no_new_content(self, url: str, fingerprint: Fingerprint) -> bool:
        """Record a fetched page, and say whether all its words were seen before."""
        for memory in (self._fingerprints, self._streaks, self._suspects):
            if len(memory) > _MOST_REMEMBERED:
                memory.clear()
        kind, shape = _families(url)
        words, figures = (hash((kind[0], part)) for part in fingerprint)
        is_repeat = words in self._fingerprints
        weight = _PLAIN_URL if kind[1] == "plain" else 1.0 if figures in self._fingerprints else _NEW_FIGURES
        self._fingerprints.update((words, figures))
        for family in (kind, shape):
            if is_repeat:
                self._streaks[family] = self._streaks.get(family, 0.0) + weight
            else:
                self._streaks.pop(family, None)
        return is_repeat

    def is_trap(self, link: str, *, from_page_without_new_content: bool) -> bool:
        """Whether a new link is to stay out of the queue."""
        if _repeats(link) > _MOST_REPEATS or (from_page_without_new_content and self._is_exhausted(link)):
            return True
        if from_page_without_new_content:
            self._suspects.add(link)
        else:
            self._suspects.discard(link)
        return False

    def has_become_trap(self, url: str) -> bool:
        """Whether a URL whose turn has come has meanwhile turned out to be part of a trap."""
        if url not in self._suspects:
            return False
        self._suspects.remove(url)
        return self._is_exhausted(url)

    def _is_exhausted(self, url: str) -> bool:
        of_kind, of_shape = (self._streaks.get(family, 0.0) for family in _families(url))
        return of_shape >= _OF_A_SHAPE or of_kind >= (_OF_A_KIND if of_shape else _OF_ANY_SHAPE)
