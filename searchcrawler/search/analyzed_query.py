"""A parsed query, analyzed with one language's stemmer and stop words."""

import re
from itertools import pairwise
from math import ceil

from msgspec import Struct

from searchcrawler.analysis import labels, words
from searchcrawler.analysis.analyzer import FORMS, IDENTIFIERS, STEMS, Analyzer, analyzer_named
from searchcrawler.analysis.stopwords import is_stop_word
from searchcrawler.search.query import Part, Query

MAX_WORDS = 32  # the rest of a query is ignored
_NAME_MARK = re.compile(r"[-_]\w|\w\.\w")  # in `built-in` or `re.sub`, every part counts
_SHORT_QUERY = 3  # words
_SHARE_OF_A_LONG_QUERY = 0.6


class Unit(Struct, frozen=True):
    """What a page either has or lacks: a word in any of its forms, or exact words side by side."""

    forms: tuple[str, ...]
    stems: tuple[str, ...]
    exact: bool = False
    in_title: bool = False


class AnalyzedQuery(Struct, frozen=True):
    required: tuple[tuple[Unit, ...], ...]  # one unit of each
    loose: tuple[Unit, ...]  # `needed` of these
    needed: int
    is_question: bool
    unwanted: tuple[Unit, ...]
    forms: tuple[str, ...]  # of the whole query in order, stop words too
    identifiers: tuple[str, ...]
    label: str
    verbatim: str

    @property
    def units(self) -> list[Unit]:
        return [*(unit for alternatives in self.required for unit in alternatives), *self.loose]


def analyze(query: Query, stemmer: str) -> AnalyzedQuery:
    analyzer = analyzer_named(stemmer)
    required: list[tuple[Unit, ...]] = []
    loose: list[Unit] = []
    stop_words: list[Unit] = []
    room = MAX_WORDS
    for alternatives in query.wanted:
        first = alternatives[0]
        if len(alternatives) > 1 or first.quoted or first.in_title:
            units = tuple(unit for part in alternatives if (unit := _whole(part, analyzer)))[:room]
            required += [units] if units else []
            room -= len(units)
            continue
        is_a_name = _NAME_MARK.search(first.text)
        for run in _runs(first.text)[:room]:
            is_optional = len(run) == 1 and is_stop_word(run[0], stemmer) and not is_a_name
            (stop_words if is_optional else loose).append(_unit(run, analyzer, exact=len(run) > 1))
            room -= 1
    typed_words = len(loose) + len(stop_words)
    if not loose and not required:
        loose, stop_words = stop_words, []
    loose = list(dict.fromkeys(loose))
    # A single `a.b.c.d` is not a question, but a long run of Chinese may be one.
    has_several_words = len(query.wanted) > 1 or any(words.is_unspaced(unit.forms[0]) for unit in loose)
    is_question = typed_words > _SHORT_QUERY and has_several_words
    text = " ".join(part.text for part in query.parts)
    tokens = analyzer.tokens(text)
    return AnalyzedQuery(
        required=tuple(required),
        loose=tuple(loose),
        needed=_needed(len(loose)) if is_question else len(loose),
        is_question=is_question,
        unwanted=tuple(unit for part in query.unwanted[:MAX_WORDS] if (unit := _whole(part, analyzer))),
        forms=tuple(" ".join(map(FORMS, tokens)).split()[:MAX_WORDS]),
        identifiers=tuple(dict.fromkeys(" ".join(map(IDENTIFIERS, tokens)).split()))[:MAX_WORDS],
        label=analyzer.label(text),
        verbatim=labels.verbatim(text),
    )


def _needed(count: int) -> int:
    return min(count, max(2, ceil(count * _SHARE_OF_A_LONG_QUERY)))


def _whole(part: Part, analyzer: Analyzer) -> Unit | None:
    run = words.split(words.lower(part.text))[:MAX_WORDS]
    return _unit(run, analyzer, exact=part.quoted or len(run) > 1, in_title=part.in_title) if run else None


def _unit(run: list[str], analyzer: Analyzer, *, exact: bool, in_title: bool = False) -> Unit:
    tokens = list(map(analyzer.word, run))
    return Unit(tuple(map(FORMS, tokens)), tuple(map(STEMS, tokens)), exact, in_title)


def _runs(chunk: str) -> list[list[str]]:
    """Single words, except that `snake_case` and unspaced text of one script stay together."""
    lowered = words.lower(chunk)
    runs: list[list[str]] = []
    end = 0
    for word in words.split(lowered):
        start = lowered.index(word, end)
        gap, end = lowered[end:start], start + len(word)
        if runs and _script(word) == _script(runs[-1][-1]) and not gap.strip("_"):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [piece[:MAX_WORDS] for run in runs for piece in _pieces(run)]


def _script(word: str) -> str:
    if not words.is_unspaced(word):
        return "spaced"
    return "katakana" if "ァ" <= word <= "ー" else "hiragana" if "ぁ" <= word <= "ゖ" else "unspaced"


def _pieces(run: list[str]) -> list[list[str]]:
    """A long unspaced run is several words, whose ends are unknown, so it is searched as bigrams."""
    is_long = len(run) > _SHORT_QUERY and _script(run[0]) in ("unspaced", "hiragana")
    return [list(pair) for pair in pairwise(run)] if is_long else [run]
