"""Where a query's words stand in a page's text, by character offsets into that text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from os.path import commonprefix

from searchcrawler.analysis import words
from searchcrawler.analysis.analyzer import Analyzer
from searchcrawler.search.analyzed_query import AnalyzedQuery, Unit
from searchcrawler.search.sentences import Span

_MAX_MATCHES = 400  # of one word in one page
_IRREGULAR = "\x00"  # stands in for a character that does not fold to exactly one
_ASCII = bytes(range(128))


class Finder:
    """Searches a folded copy of the text at C speed, and analyzes only the words that come up."""

    def __init__(self, text: str, analyzer: Analyzer) -> None:
        self._text, self._analyzer = text, analyzer
        self._folded = _folded_copy(text)

    def find(self, analyzed: AnalyzedQuery) -> list[list[Span]]:
        """The places of each unit of the query, then of each symbol such as `&&`."""
        symbols = [
            name
            for name in analyzed.identifiers
            if not words.split(name) and (len(name) > 1 or not analyzed.units)
        ]
        found = (*map(self._unit, analyzed.units), *map(self._literal, symbols))
        return [list(islice(places, _MAX_MATCHES)) for places in found]

    def _literal(self, symbol: str) -> Iterator[Span]:
        return (place.span() for place in re.finditer(re.escape(symbol), self._folded))

    def _unit(self, unit: Unit) -> Iterator[Span]:
        form, stem = unit.forms[0], unit.stems[0]
        is_match: dict[str, bool] = {}
        for start, end in self._candidates(unit):
            word = self._text[start:end]
            if word not in is_match:
                stems, forms, _ = self._analyzer[word]
                is_match[word] = forms == form or (stems == stem and not unit.exact)
            if is_match[word] and (last := self._end_of_phrase(unit.forms[1:], end)):
                yield start, last

    def _end_of_phrase(self, rest: tuple[str, ...], end: int) -> int | None:
        for form in rest:
            following = words.WORD.search(self._text, end)
            if not following or self._analyzer[following[0]][1] != form:
                return None
            end = following.end()
        return end

    def _candidates(self, unit: Unit) -> Iterator[Span]:
        """The words that begin as the unit does, and those with a character that the folded copy cannot hold."""
        form, stem = unit.forms[0], unit.stems[0]
        shared = form if unit.exact else commonprefix([form, stem])  # noqa: RUF071  # not paths
        prefix = re.escape(shared[:-1] if len(shared) > 3 else shared or stem)
        if words.is_unspaced(form) or self._analyzer.stemmer == "arabic":  # its stems lose prefixes too
            pattern = prefix if unit.exact or words.is_unspaced(form) else re.escape(stem)
        else:
            pattern = f"{prefix}(?<![a-z0-9]{prefix})"
        starts = [place.start() for place in islice(re.finditer(pattern, self._folded), 20 * _MAX_MATCHES)]
        if _IRREGULAR in self._folded:
            starts = sorted(starts + [found.start() for found in re.finditer(f"{_IRREGULAR}+", self._folded)])
        done = 0
        for start in starts:
            if start >= done and (span := self._word_around(start, done)):
                done = span[1]
                yield span

    def _word_around(self, place: int, earliest: int) -> Span | None:
        at_start = place == 0 or self._text[place - 1].isspace()
        begin = place if at_start else max(earliest, place - words.MAX_WORD)
        if not at_start:
            begin = max(begin, self._text.rfind(" ", begin, place) + 1)
        for word in words.WORD.finditer(self._text, begin):
            if word.end() > place:
                return word.span() if word.start() <= place else None
        return None


def _folded_copy(text: str) -> str:
    """The text without case or accents, character for character."""
    for character in set(text.encode().translate(None, _ASCII).decode()):
        if (folded := _fold_character(character)) != character.casefold():
            text = text.replace(character, folded)
    return text.casefold()


@lru_cache(maxsize=16384)
def _fold_character(character: str) -> str:
    folded = words.fold(character)
    if len(folded) == len(folded.casefold()) == 1:
        return folded
    return _IRREGULAR if folded.isalpha() or not folded else " "
