"""The place in a page that a hit links to."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from searchcrawler.index import labels
from searchcrawler.index.analysis import Analyzer
from searchcrawler.page import Page, Section

_REACH = 120  # characters from a name to the match that it names


def section_at(page: Page, start: int) -> Section | None:
    """The section around an offset, with the anchor of the nearest enclosing one that has any."""
    before = page.sections[: bisect_right(page.sections, start, key=lambda section: section.start)]
    if not before:
        return None
    inner, anchor, level = before[-1], "", 7
    for section in reversed(before):
        if section.level < level:
            anchor, level = section.anchor, section.level
            if anchor:
                break
    return Section(inner.start, inner.heading, "" if _is_top(page, level, section) else anchor, inner.level)


def _is_top(page: Page, level: int, section: Section) -> bool:
    """The page's own heading needs no fragment."""
    return level == 1 and section is next(first for first in page.sections if first.level == 1)


def named_place(page: Page, label: str, analyzer: Analyzer, matches: Sequence[int]) -> Section | None:
    """Where a heading, element id or defined term has the whole query as its name."""

    def is_near_a_match(start: int) -> bool:  # analysing every name of a long page would be slow
        following = bisect_left(matches, start)
        return following < len(matches) and matches[following] - start < _REACH

    if not label:
        return None
    for section in page.sections:
        if is_near_a_match(section.start) and label in labels.of_heading(section.heading, analyzer):
            return section_at(page, section.start)
    for marks, labels_of in ((page.ids, labels.of_id), (page.terms, labels.of_term)):
        for mark in marks:
            if is_near_a_match(mark.start) and label in labels_of(mark.name, analyzer):
                around = section_at(page, mark.start) or Section(0, "")
                here = [mark] if marks is page.ids else [one for one in page.ids if one.start == mark.start]
                return Section(mark.start, around.heading, here[0].name if here else around.anchor)
    return None
