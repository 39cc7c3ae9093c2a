"""Cuts a page's main text into passages of about 110 words, which are ranked on their own."""

import re
from bisect import bisect_right

from msgspec import Struct

from searchcrawler.extract.page import Page

LENGTH = 700  # characters
_LEEWAY = 200  # to reach a good place to cut
_SHORTEST = 10  # characters besides headings; less joins the next section
_OPENING = 300
# The best first: after a line, after a sentence, after a word.
_CUTS = tuple(map(re.compile, (r"\n", r"[.!?] |[。！？]", r"\s", r"\W")))


class Passage(Struct, frozen=True):
    spans: tuple[tuple[int, int], ...]  # of `Page.text`, with boilerplate between them
    heading: str  # of the section in which it ends

    def text_in(self, page: Page) -> str:
        return "\n".join(page.text[start:end] for start, end in self.spans)


def passages_of(page: Page) -> list[Passage]:
    """In reading order. Together they hold all of the main text, and a section starts a new one."""
    starts = [section.start for section in page.sections]
    passages: list[Passage] = []
    spans: tuple[tuple[int, int], ...]
    size, headings = LENGTH, 0
    for start, end in page.main or [(0, len(page.text))]:
        while start < end:
            following = bisect_right(starts, start)
            section = page.sections[following - 1] if following else None
            opens_section = section is not None and section.start == start
            if size >= LENGTH - _LEEWAY or (opens_section and size - headings >= _SHORTEST):
                spans, size, headings = (), 0, 0
            else:
                spans = passages.pop().spans
            headings += len(section.heading) + 1 if section and opens_section and section.level else 0
            stop = min([end, *starts[following : following + 1]])
            if size + stop - start > LENGTH + _LEEWAY:
                stop = _cut(page.text, start + LENGTH - size)
            passages.append(Passage((*spans, (start, stop)), section.heading if section else ""))
            size, start = size + stop - start, stop
    return passages


def opening_of(page: Page) -> str:
    """The start of the main text. It begins at the page's heading, where that stands in a header just before."""
    first = page.main[0][0] if page.main else 0
    headings = [one.start for one in page.sections if one.level == 1 and 0 <= first - one.start <= _OPENING]
    header = page.text[max(headings, default=first) : first]
    return header + (page.main_text if page.main else page.text)[: max(_OPENING - len(header), _OPENING // 2)]


def _cut(text: str, place: int) -> int:
    for pattern in _CUTS:
        if found := pattern.search(text, place - _LEEWAY // 2, place + _LEEWAY):
            return found.end()
    return place
