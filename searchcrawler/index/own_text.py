"""A page as what the link pass learned leaves it: with its own title, and with repeated lines as boilerplate."""

from array import array
from collections.abc import Sequence
from itertools import accumulate

from msgspec.structs import replace

from searchcrawler.extract.page import Page
from searchcrawler.index.interface import Learned, Signals
from searchcrawler.utils.memo import memoized

NO_MAIN_TEXT = ((0, 0),)  # as no span at all would mean the whole text


def learned_for(digest: str, signals: Signals) -> Learned | None:
    """A page keeps its signals when it changes, but these describe one version of it."""
    return signals.learned if signals.learned and signals.learned.digest == digest else None


def with_own_main_text(page: Page, signals: Signals) -> Page:
    learned = learned_for(page.digest, signals)
    if not learned or not learned.narrows_main:
        return page
    return replace(page, main=_without(page.main or ((0, len(page.text)),), repeated_spans(page, signals)))


def repeated_spans(page: Page, signals: Signals) -> list[tuple[int, int]]:
    if not (learned := learned_for(page.digest, signals)):
        return []
    before = _recent_line_sums(page.text) if learned.repeated else ()
    return [(before[first] + first, before[stop] + stop - 1) for first, stop in learned.repeated]


def _line_sums(text: str) -> Sequence[int]:
    """How many characters come before each line, not counting line ends."""
    return array("L", accumulate(map(len, text.split("\n")), initial=0))


_recent_line_sums = memoized(_line_sums, 6_000_000)


def own_title(page: Page, signals: Signals) -> str:
    learned = learned_for(page.digest, signals)
    return (learned and learned.title) or page.title


def _without(spans: tuple[tuple[int, int], ...], cuts: list[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    """Both are of whole lines, in order."""
    kept, pending = [], cuts[::-1]
    for start, end in spans:
        while pending and pending[-1][0] < end:
            cut_start, cut_end = pending[-1]
            if cut_start - 1 > start:
                kept.append((start, cut_start - 1))
            start = max(start, cut_end + 1)
            if cut_end > end:
                break
            pending.pop()
        if start < end:
            kept.append((start, end))
    return tuple(kept) or NO_MAIN_TEXT
