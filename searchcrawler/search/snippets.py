"""The fragments that show why a page matches, and the section that they come from."""

import re
from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise
from math import log

from msgspec import Struct

from searchcrawler.index.analysis import analyzer_for
from searchcrawler.index.labels import is_in_main_text
from searchcrawler.page import Page
from searchcrawler.search.matches import Finder, Span
from searchcrawler.search.places import named_place, section_at
from searchcrawler.search.reading import Reading
from searchcrawler.search.results import Fragment

_MAX_FRAGMENTS = 3
_LENGTH = 220  # of a fragment, in characters
_ENOUGH = 120  # in all; below that, another fragment is welcome even if it adds no word
_LEAD = 50  # before a match, when its sentence starts too far back
_PARAGRAPH = 80  # a line this long reads as prose
_NEAR_A_NAME = 600
_SHORTLIST = 24
_SENTENCE_END = re.compile(r"""[.!?]["'”’)]*\s+(?=[^a-z])|[。！？]""")


class Snippet(Struct, frozen=True):
    fragments: tuple[Fragment, ...]
    section: str
    anchor: str


class _Passage(Struct):
    start: int
    end: int
    units: frozenset[int]
    quality: float


def snippet_of(page: Page, reading: Reading) -> Snippet:
    analyzer = analyzer_for(page.lang)
    found = Finder(page.text, analyzer).find(reading)
    marks = sorted((start, end, unit) for unit, spans in enumerate(found) for start, end in spans)
    worth = [1 + 1 / log(2 + len(spans)) for spans in found]  # what is rare in the page tells more
    place = named_place(page, reading.label, analyzer, [start for start, _, _ in marks])
    passages = _passages(page, marks, worth, place.start if place else None)
    chosen = _choose(passages, worth) or _opening(page, place.start if place else 0)
    place = place or (section_at(page, chosen[0].start) if passages else None)
    return Snippet(
        tuple(_fragment(page.text, passage, marks) for passage in sorted(chosen, key=lambda p: p.start)),
        place.heading if place else "",
        place.anchor if place else "",
    )


def highlights_in(text: str, lang: str, reading: Reading) -> tuple[Span, ...]:
    found = Finder(text, analyzer_for(lang)).find(reading)
    return _merged(text, sorted(span for spans in found for span in spans))


def _passages(
    page: Page, marks: list[tuple[int, int, int]], worth: list[float], named: int | None
) -> list[_Passage]:
    """The best window of each promising line: of the main text, if any of that matches."""
    text = page.text
    lines: dict[Span, list[tuple[int, int, int]]] = defaultdict(list)
    line = (0, -1)
    for mark in marks:
        if mark[0] > line[1]:
            line = _line_at(text, mark[0])
        lines[line].append(mark)
    headings = {section.start for section in page.sections if section.level}
    rated = [
        (_quality(text, line, line[0] in headings, named), line)
        for line in [line for line in lines if is_in_main_text(page, line[0])] or lines
    ]
    rated.sort(key=lambda pair: -pair[0] * sum(worth[unit] for unit in {m[2] for m in lines[pair[1]]}))
    # Keep a line for every word, however poor, so that the fragments can cover them all.
    covered: set[int] = set()
    passages = []
    for rank, (quality, line) in enumerate(rated):
        units = {mark[2] for mark in lines[line]}
        if rank < _SHORTLIST or not units <= covered:
            covered |= units
            passages += _windows(text, line, lines[line], quality)
    return passages


def _line_at(text: str, place: int) -> Span:
    end = text.find("\n", place)
    return text.rfind("\n", 0, place) + 1, end if end >= 0 else len(text)


def _quality(text: str, line: Span, is_heading: bool, named: int | None) -> float:
    """Whole sentences beat scraps, the start of a page beats its end, and a definition beats both."""
    start, end = line
    quality = 0.5 + 0.3 * min(1, (end - start) / _PARAGRAPH) + 0.2 * (text[end - 1] in ".!?:。")
    quality *= (0.6 if is_heading else 1) * (1 - 0.1 * start / len(text))
    if named is not None and named < end and start < named + _NEAR_A_NAME:
        quality *= 3 - max(0, start - named) / _NEAR_A_NAME
    return quality


def _windows(text: str, line: Span, marks: list[tuple[int, int, int]], quality: float) -> list[_Passage]:
    """Windows that together show the line's matches."""
    windows: list[_Passage] = []
    for first, last, _ in marks:
        if len(windows) == _SHORTLIST:
            break
        if (
            windows
            and last <= windows[-1].end
            and (windows[-1].end == line[1] or first < windows[-1].start + _LENGTH // 2)
        ):
            continue
        start, end = _cut(text, line, first, last)
        inside = [mark for mark in marks if start <= mark[0] and mark[1] <= end]
        side_by_side = any(a[2] + 1 == b[2] and b[0] - a[1] <= 1 for a, b in pairwise(inside))
        units = frozenset(mark[2] for mark in inside)
        windows.append(_Passage(start, end, units, quality * (1.2 if side_by_side else 1)))
    return windows


def _cut(text: str, line: Span, first: int, last: int) -> Span:
    """A window on a line that holds `first` to `last`, cut at sentences if it can be, else at words."""
    if line[1] - line[0] <= _LENGTH and last <= line[1]:
        return line
    earliest = max(line[0], min(first, last - _LENGTH + _LEAD))
    starts = [stop.end() for stop in _SENTENCE_END.finditer(text, earliest, first + 1) if stop.end() <= first]
    if starts:
        start = starts[-1]
    elif earliest == line[0]:
        start = line[0]
    else:
        lead = max(line[0], first - _LEAD)
        start = text.find(" ", lead, first) + 1 or lead
    limit = max(last, start + _LENGTH)
    if limit >= line[1]:
        return start, max(last, line[1])
    ends = [stop.end() for stop in _SENTENCE_END.finditer(text, max(last, start + _PARAGRAPH), limit + 1)]
    space = text.rfind(" ", last, limit + 1)
    end = ends[-1] if ends else space if space >= 0 else limit
    return start, start + len(text[start:end].rstrip())


def _choose(passages: list[_Passage], worth: list[float]) -> list[_Passage]:
    """Greedily, by the words that each adds."""
    chosen: list[_Passage] = []
    shown: frozenset[int] = frozenset()
    while passages and len(chosen) < _MAX_FRAGMENTS:
        best = max(
            passages, key=lambda p: p.quality * sum(worth[u] * (0.01 if u in shown else 1) for u in p.units)
        )
        if best.units <= shown and sum(p.end - p.start for p in chosen) >= _ENOUGH:
            break
        chosen.append(best)
        shown |= best.units
        passages = [p for p in passages if p.end <= best.start or p.start >= best.end]
    return chosen


def _opening(page: Page, start: int) -> list[_Passage]:
    """For a page that matches by its title or links alone: its first real paragraph."""
    spans = [span for span in page.main or [(0, len(page.text))] if span[1] > start]
    prose, anything = (re.compile(rf"\S.{{{length},}}") for length in (_PARAGRAPH, 0))
    for pattern in (prose, anything):
        for begin, end in spans:
            if line := pattern.search(page.text, max(begin, start), end):
                return [
                    _Passage(*_cut(page.text, line.span(), line.start(), line.start() + 1), frozenset(), 0)
                ]
    return []


def _fragment(text: str, passage: _Passage, marks: list[tuple[int, int, int]]) -> Fragment:
    start, end = passage.start, passage.end
    inside = marks[bisect_left(marks, (start,)) : bisect_left(marks, (end,))]
    shown = text[start:end].replace("\n", " ")
    return Fragment(shown, _merged(shown, [(a - start, b - start) for a, b, _ in inside if b <= end]))


def _merged(text: str, spans: list[Span]) -> tuple[Span, ...]:
    """Overlapping matches become one, and so do the parts of `os.path.join`."""
    merged: list[Span] = []
    for start, end in spans:
        if merged and (start <= merged[-1][1] or text[merged[-1][1] : start] in ("_", ".", "-", "'", "’")):
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return tuple(merged)
