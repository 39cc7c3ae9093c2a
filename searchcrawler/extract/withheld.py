"""Keeps text that may not be shown out of other text, such as a description that quotes it."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise

from searchcrawler.extract.page import Page, Section

# Scripts without spaces are compared by character.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W_\u0e00-\u0eff\u3040-\u9fff]+")
_ELLIPSIS = re.compile(r"(?:…|\.\.\.)\W*\Z")
_QUOTATION = 4  # words in a row
_DISTINCTIVE = 6  # characters


def whole(text: str) -> tuple[tuple[int, int], ...]:
    """The `nosnippet` of a page that may show nothing. An empty text has a span too."""
    return ((0, max(len(text), 1)),)


def split(page: Page) -> tuple[str, str]:
    """The text that `nosnippet` withholds, and the rest."""
    edges = [0, *(edge for span in page.nosnippet for edge in span), len(page.text)]
    parts = [page.text[start:end] for start, end in pairwise(edges)]
    return "\n".join(parts[1::2]), "\n".join(parts[::2])


def _is_shown(start: int, end: int, nosnippet: Iterable[tuple[int, int]]) -> bool:
    return not any(first < end and start < last for first, last in nosnippet)


def shown_heading(sections: Iterable[Section], nosnippet: tuple[tuple[int, int], ...]) -> str:
    """The first that can stand in for a title."""
    return next(
        (one.heading for one in sections if _is_shown(one.start, one.start + len(one.heading), nosnippet)), ""
    )


def shown_description(page: Page) -> str:
    if not (page.nosnippet and page.description):
        return page.description
    is_withheld = page.nosnippet == whole(page.text) or Withheld(*split(page)).is_quoted_in(page.description)
    return "" if is_withheld else page.description


def shown_fields(page: Page) -> dict[str, tuple[str, ...]]:
    if not (page.nosnippet and page.fields):
        return page.fields
    is_shown = _test_of_values(page)
    kept = {name: tuple(filter(is_shown, values)) for name, values in page.fields.items()}
    return {name: values for name, values in kept.items() if values}


def shown_breadcrumbs(page: Page) -> tuple[str, ...]:
    is_withheld = (
        page.nosnippet and page.breadcrumbs and not all(map(_test_of_values(page), page.breadcrumbs))
    )
    return () if is_withheld else page.breadcrumbs


def _test_of_values(page: Page) -> Callable[[str], bool]:
    """Whether a short text may be shown: not if it quotes withheld text, or is taken from it in part."""
    if page.nosnippet == whole(page.text):
        return lambda _: False
    withheld, shown = split(page)
    quotations = Withheld(withheld, shown)
    in_title, in_text, in_withheld, in_shown = map(_spaced, (page.title, page.text, withheld, shown))

    def is_shown(value: str) -> bool:
        words = _spaced(value)
        # Neighbouring elements can run into one word. A short value is part of other words by chance.
        sought = words.strip() if len(value) >= _DISTINCTIVE else words
        is_taken = sought in in_withheld or in_text.count(sought) > in_shown.count(sought)
        return (not is_taken or words in in_title or words in in_shown) and not quotations.is_quoted_in(value)

    return is_shown


class Withheld:
    """The runs of words, and the short lines, that only the withheld text has."""

    def __init__(self, withheld: str, shown: str) -> None:
        lines = [_words(line) for line in withheld.split("\n")]
        self._quotations = {run for words in lines for run in _runs(words, min(len(words), _QUOTATION))}
        self._lengths = {len(run) for run in self._quotations}
        self._quotations -= self._runs_in(shown)
        self._openings = {tuple(words[:length]) for words in lines for length in range(1, _QUOTATION)} - {()}
        self._shown = shown

    def is_quoted_in(self, text: str) -> bool:
        return not self._quotations.isdisjoint(self._runs_in(text)) or self._is_cut_off_in(text)

    def _is_cut_off_in(self, text: str) -> bool:
        """An excerpt may end within the first words of a withheld line."""
        if not _ELLIPSIS.search(text[-6:]):
            return False
        words = _words(text)
        endings = self._openings.intersection(tuple(words[-length:]) for length in range(1, _QUOTATION))
        return any(ending not in _runs(_words(self._shown), len(ending)) for ending in endings)

    def _runs_in(self, text: str) -> set[tuple[str, ...]]:
        words = _words(text)
        return {run for length in self._lengths for run in _runs(words, length) if run in self._quotations}


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _spaced(text: str) -> str:
    return f" {' '.join(_words(text))} "


def _runs(words: list[str], length: int) -> "zip[tuple[str, ...]]":
    return zip(*(words[start:] for start in range(length)), strict=False)
