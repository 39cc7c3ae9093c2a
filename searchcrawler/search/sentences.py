"""Where a page's text may be cut."""

import re

Span = tuple[int, int]

FRAGMENT = 240  # characters
PARAGRAPH = 80  # a line this long reads as prose
_LEAD = 50  # before a match, when its sentence starts too far back
_SENTENCE_END = re.compile(r"""[.!?]["'”’)]*\s+(?=[^a-z])|[。！？]""")
_STOP = re.compile(r"""[.!?。！？]["'”’)]*\s*$""")


def line_at(text: str, place: int) -> Span:
    end = text.find("\n", place)
    return text.rfind("\n", 0, place) + 1, end if end >= 0 else len(text)


def is_between_sentences(text: str, place: int) -> bool:
    at_an_edge = place in (0, len(text)) or "\n" in text[place - 1 : place + 1]
    return at_an_edge or _STOP.search(text, max(0, place - 5), place) is not None


def window(text: str, line: Span, first: int, last: int) -> Span:
    """A piece of a line that holds `first` to `last`, cut at sentences if it can be, else at words."""
    if line[1] - line[0] <= FRAGMENT and last <= line[1]:
        return line
    start = _start(text, line[0], first, last)
    limit = max(last, start + FRAGMENT)
    if limit >= line[1]:
        return start, max(last, line[1])
    ends = [stop.end() for stop in _SENTENCE_END.finditer(text, max(last, start + _LEAD), limit + 1)]
    space = text.rfind(" ", last, limit + 1)
    end = ends[-1] if ends else space if space >= 0 else limit
    return start, start + len(text[start:end].rstrip())


def _start(text: str, line_start: int, first: int, last: int) -> int:
    earliest = max(line_start, min(first, last - FRAGMENT + _LEAD))
    starts = [stop.end() for stop in _SENTENCE_END.finditer(text, earliest, first + 1) if stop.end() <= first]
    if starts:
        return starts[-1]
    if earliest == line_start:
        return line_start
    lead = max(line_start, first - _LEAD)
    return text.find(" ", lead, first) + 1 or lead
