"""Endless runs of links: calendars, session ids, filters that combine, folders inside themselves.

A trap is what leads nowhere. For each family of similar URLs, the detector counts the requests made since
one of its pages had new content or led to some. Past an allowance, links to the family are cut, unless a page
with new content gives them. So a site that keeps giving new text is never cut short.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import unquote

from xxhash import xxh3_64_intdigest

from searchcrawler.urls.normalize import host_of, path_of
from searchcrawler.urls.routes import route_of

# For one shape of URL, and twice this for all shapes of a kind. It spans a break of half a year in a
# calendar of days, though the crawl also walks into the empty past.
_ALLOWANCE = 450
_LONG_ALLOWANCE = 25_000  # for plain URLs, and for a family whose links may yet lead to content
_NEW_FIGURES = _ALLOWANCE / 5_000  # what a page counts for if only its numbers are new
_MOST_REPEATS = 4  # of one folder name in a path
_LONG_TEXT = 1000
_MOST_REMEMBERED = 100_000

_DATED = re.compile(
    r"(?<!\d)(?:1[89]|2[01])\d\d(?:[-/_.][01]?\d|[01]\d[0-3]\d)(?!\d)|[?&](?:year|month|date|day|week)="
    r"|(?:calendar|agenda|events?|archives?|schedule|year)\W{1,2}-?\d"
)
_PARAMETER = re.compile(r"[?&]([^=&]*)")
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
    r"|\b(?=[\da-f-]{0,40}[a-f])(?=[a-f-]{0,40}\d)[\da-f]{8}[\da-f-]{0,64}\b"  # a request's id
)


class Fingerprint(NamedTuple):
    """Hashes of what a page says, less what a generator could derive from its URL or a clock."""

    words: int
    words_and_figures: int


def _full_path(url: str) -> str:
    return path_of(url) + route_of(url).partition("?")[0]


def _repeats(url: str) -> int:
    """How often the most frequent folder name occurs. Numbers repeat legitimately, as in /1/1/1/."""
    segments = _full_path(url).split("/")[1:]
    if len(set(segments)) == len(segments):
        return 1
    return max(Counter(name for name in segments if not name.isdigit()).values(), default=1)


def _kind(url: str) -> str:
    if _DATED.search(url, url.index("/", 8)):
        return "dated"
    return "query" if "?" in url else "nested" if _repeats(url) > 1 else "plain"


class _Family(NamedTuple):
    """URLs of one host that have the same shape. With no shape, all of the kind."""

    host: str
    kind: str
    shape: str | None = None

    @property
    def whole_kind(self) -> "_Family":
        return _Family(self.host, self.kind)


def _family_of(url: str) -> _Family:
    kind = _kind(url)
    parameters = sorted(set(_PARAMETER.findall(url, url.index("?")))) if "?" in url else ()
    shape = "" if kind == "nested" else _WITH_A_DIGIT.sub("#", "&".join([_full_path(url), *parameters]))
    return _Family(host_of(url), kind, shape)


def fingerprint_of(url: str, text: str) -> Fingerprint:
    kind = _kind(url)
    if kind == "plain" and len(text) > _LONG_TEXT:  # most pages, and not worth more time
        whole = text.encode()
        return Fingerprint(xxh3_64_intdigest(whole.translate(None, b"0123456789")), xxh3_64_intdigest(whole))
    tokens = set(_WORD.findall(_CLOCK_OR_COUNTER.sub("", text.lower()))) - set(
        _WORD.findall(unquote(url).lower())
    )
    said = sorted(token for token in tokens if kind != "dated" or not _DATE_PART.fullmatch(token))
    words = " ".join(token for token in said if not token.isdigit())
    return Fingerprint(xxh3_64_intdigest(words.encode()), xxh3_64_intdigest(" ".join(said).encode()))


class TrapDetector:
    """One worker's view. A worker that knows less of a family follows more of it, never less."""

    def __init__(self) -> None:
        self._fingerprints: set[int] = set()
        self._requests: dict[_Family, float] = defaultdict(float)  # since the family last led to new content
        self._is_suspect: dict[str, bool] = {}  # of queued links: only pages without new content gave it
        # Between families, by redirects and by the new links of pages without new content:
        self._sources: dict[_Family, set[_Family]] = defaultdict(set)
        self._targets: dict[_Family, set[_Family]] = {}  # of the latest such page

    def has_become_trap(self, url: str) -> bool:
        """Call before a URL's first visit. If the answer is no, the request is counted, whatever comes of it."""
        is_suspect = self._is_suspect.pop(url, None)  # None if another worker or run found it
        if is_suspect is False:  # there are only so many of these
            return False
        family = _family_of(url)
        if is_suspect and self._is_trap(family):
            return True
        self._count(family, 1)
        return False

    def has_no_new_content(self, url: str, fingerprint: Fingerprint, *, is_revisit: bool = False) -> bool:
        """Record a page that is new or has changed, and say whether all its words were seen before."""
        family = _family_of(url)
        words, figures = (hash((family.host, part)) for part in fingerprint)
        if is_repeat := words in self._fingerprints:
            weight = 1 if figures in self._fingerprints or family.kind == "plain" else _NEW_FIGURES
            self._count(family, weight if is_revisit else weight - 1)  # a first visit was counted as 1
        else:
            self._credit(family)
        self._fingerprints.update((words, figures))
        return is_repeat

    def traps_among(self, url: str, links: Collection[str], *, has_no_new_content: bool) -> set[str]:
        """Which of a page's new links are to stay out of the queue."""
        for memory in (self._fingerprints, self._requests, self._is_suspect, self._sources, self._targets):
            if len(memory) > _MOST_REMEMBERED:
                memory.clear()
        traps = {link for link in links if _repeats(link) > _MOST_REPEATS}
        if has_no_new_content:
            source, families = (
                _family_of(url),
                {link: _family_of(link) for link in links if link not in traps},
            )
            self._link(source, set(families.values()))
            exhausted = set(filter(self._is_trap, set(families.values())))
            traps.update(link for link, family in families.items() if family in exhausted)
        self._is_suspect.update((link, has_no_new_content) for link in links if link not in traps)
        return traps

    def record_redirect(self, url: str, target: str) -> None:
        self._link(_family_of(url), {_family_of(target)})

    def _link(self, source: _Family, targets: set[_Family]) -> None:
        self._targets[source] = targets - {source}
        for target in self._targets[source]:
            self._sources[target].add(source)

    def _count(self, family: _Family, requests: float) -> None:
        for counted in (family, family.whole_kind):
            self._requests[counted] = max(0.0, self._requests[counted] + requests)

    def _credit(self, family: _Family) -> None:
        """New content renews its own family's allowance, and that of each family which led to it."""
        credited = [family]
        while credited:
            family = credited.pop()
            self._requests.pop(family, None)
            self._requests.pop(family.whole_kind, None)
            credited += self._sources.pop(family, ())

    def _is_trap(self, family: _Family) -> bool:
        """What its links lead to may be fetched much later, or by another worker. Until then they are trusted."""
        if not self._has_spent(family, _ALLOWANCE):
            return False
        targets = self._targets.get(family, ())
        may_lead_on = any(not self._has_spent(target, _ALLOWANCE) for target in targets)
        return not (may_lead_on or family.kind == "plain") or self._has_spent(family, _LONG_ALLOWANCE)

    def _has_spent(self, family: _Family, allowance: int) -> bool:
        requests = self._requests
        return requests.get(family, 0) >= allowance or requests.get(family.whole_kind, 0) >= 2 * allowance
