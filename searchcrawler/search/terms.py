"""Recognizes the owner's terms in a query, whatever their case, accents, spacing and word forms."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from searchcrawler.analysis import words
from searchcrawler.analysis.analyzer import Analyzer, Word

_Value = TypeVar("_Value")
_SPACE = re.compile(r"(?<!\d) | (?!\d)")  # but 3.2 is not 32
_WITH_PREFIXES = re.compile("[\u0590-\u08ff]")  # Hebrew and Arabic, whose words need not start alike


class Terms(Generic[_Value]):
    """Only the terms that start as a query's words do are analyzed, so a long list costs little."""

    def __init__(self, entries: Iterable[tuple[str, _Value]]) -> None:
        self._by_start: dict[str, list[tuple[str, _Value]]] = defaultdict(list)
        for term, value in entries:
            self._by_start[_start("".join(filter(str.isalnum, words.fold(term))))].append((term, value))
        self._by_key: dict[tuple[str, str], dict[str, list[_Value]]] = {}

    def __bool__(self) -> bool:
        return bool(self._by_start)

    def find(self, typed: Sequence[Word], analyzer: Analyzer) -> list[_Value]:
        """The value of each term that consists of just these words."""
        start = _start("".join(filter(str.isalnum, "".join(form for one in typed[:2] for form in one.forms))))
        if start not in self._by_start:
            return []
        if (table := self._by_key.get((analyzer.stemmer, start))) is None:
            table = self._by_key[analyzer.stemmer, start] = self._table(start, analyzer)
        return list(dict.fromkeys(value for key in _keys(typed) for value in table.get(key, ())))

    def _table(self, start: str, analyzer: Analyzer) -> dict[str, list[_Value]]:
        table = defaultdict(list)
        for term, value in self._by_start[start]:
            for key in _keys(words_in(term, analyzer)):
                table[key].append(value)
        return table


def words_in(text: str, analyzer: Analyzer) -> list[Word]:
    return list(map(analyzer.word, words.split(words.lower(text))))


def _start(folded: str) -> str:
    return "" if _WITH_PREFIXES.match(folded) else folded[: 1 if words.is_unspaced(folded) else 2]


def _keys(found: Sequence[Word]) -> list[str]:
    """As written, as stems, and with one word's other stem, as its accents may have been left out."""
    stems = [word.stem for word in found]
    spellings = [["".join(word.forms) for word in found], stems]
    spellings += [
        [*stems[:place], other, *stems[place + 1 :]]
        for place, word in enumerate(found)
        for other in word.other_stems
    ]
    return list(dict.fromkeys(_SPACE.sub("", " ".join(spelling)) for spelling in spellings))
