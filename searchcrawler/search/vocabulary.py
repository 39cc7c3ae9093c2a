"""Fits a query to the collection's words: how rare each is, and how the pages spell those that they lack."""

from collections.abc import Iterable, Iterator
from math import log

from msgspec import Struct
from msgspec.structs import replace

from searchcrawler.analysis import variants, words
from searchcrawler.analysis.analyzer import Analyzer, Word, analyzer_named
from searchcrawler.index.clauses import Clause, Or, Term
from searchcrawler.index.interface import Index
from searchcrawler.search import units
from searchcrawler.search.analyzed_query import AnalyzedQuery
from searchcrawler.search.matching import Matcher
from searchcrawler.search.units import Unit

_SURELY_PRESENT = 100  # pages. A smaller frequency may be of removed pages alone.
_MAX_RESPELLED = 4  # words of one query
_SHORTEST_HALF, _LONGEST_SPLIT = 2, 40
_SHORTEST_PREFIX, _SHORTEST_PREFIX_IN_A_QUESTION = 3, 5

Analyses = dict[str, AnalyzedQuery]  # by stemmer, the most used first


class Vocabulary(Struct, frozen=True):
    analyses: Analyses
    rarity: dict[str, float]  # of each term, as BM25 reckons it
    unknown: frozenset[tuple[str, ...]]  # the forms of each part that no page has in any way


def fit(index: Index, analyses: Analyses, *, respell: bool) -> Vocabulary:
    """With `respell`, neighbours may be one word, and an unknown word two, or the start of one."""
    joins = {name: _joins(one, analyzer_named(name)) if respell else {} for name, one in analyses.items()}
    every = {unit for one in analyses.values() for unit in one.units}
    every |= {unit for of_language in joins.values() for unit in of_language.values()}
    pages, frequency = _frequencies(index, analyses, every)
    unknown = _unknown(index, analyses, frequency) if respell else set()
    respelled: dict[tuple[str, Unit], Unit] = {}
    if unknown:
        respelled = _respelled(index, analyses, unknown, frequency)
        unknown -= {unit.parts[0].forms for _, unit in respelled}
        frequency = _frequencies(index, (), respelled.values())[1] | frequency

    def fitted(stemmer: str, analyzed: AnalyzedQuery) -> AnalyzedQuery:
        found = {pair: unit for pair, unit in joins[stemmer].items() if frequency[unit.parts[0].stem]}
        loose = [respelled.get((stemmer, unit), unit) for unit in analyzed.loose]
        loose = [
            replace(unit, spellings=(*unit.spellings, *(found[pair] for pair in found if unit.typed in pair)))
            for unit in loose
        ]
        return _with_labels(replace(analyzed, loose=tuple(loose)), analyzer_named(stemmer))

    unknown -= {
        words_
        for name in joins
        for pair, unit in joins[name].items()
        for words_ in ((words.fold(pair[0]),), (words.fold(pair[1]),))
        if frequency[unit.parts[0].stem]
    }
    rarity = {
        term: log(1 + (max(pages - count, 0) + 0.5) / (count + 0.5)) for term, count in frequency.items()
    }
    return Vocabulary({name: fitted(name, one) for name, one in analyses.items()}, rarity, frozenset(unknown))


def _words_in(unit: Unit) -> Iterator[Word]:
    return (word for one in (unit, *unit.spellings) for word in one.words)


def _joins(analyzed: AnalyzedQuery, analyzer: Analyzer) -> dict[tuple[str, str], Unit]:
    return {pair: units.of_words(analyzer, "".join(pair)) for pair in analyzed.neighbours}


def _frequencies(index: Index, stemmers: Iterable[str], found: Iterable[Unit]) -> tuple[int, dict[str, int]]:
    """The number of pages, and of those whose main text has each term."""
    terms = sorted(
        {term for unit in found for word in _words_in(unit) for term in (word.stem, word.accented)} - {""}
    )
    counts = index.frequencies(
        [*(Term("main", term) for term in terms), *(Term("stemmer", name) for name in stemmers)]
    )
    return sum(counts[len(terms) :]), dict(zip(terms, counts, strict=False))


def _unknown(index: Index, analyses: Analyses, frequency: dict[str, int]) -> set[tuple[str, ...]]:
    """Also gives a word that is found only within others their frequency."""
    doubtful: dict[tuple[str, ...], dict[Word, Clause]] = {}
    common = set()
    for analyzed in analyses.values():
        matcher = Matcher(analyzed.has_compounds, {})
        for unit in analyzed.units:
            for part in unit.parts:
                alone = replace(
                    unit, parts=(part,), in_title=False, is_prefix=unit.is_prefix and part is unit.parts[-1]
                )
                if frequency.get(part.stem, 0) >= _SURELY_PRESENT and not alone.is_prefix:
                    common.add(part.forms)
                elif part not in doubtful.setdefault(part.forms, {}) or analyzed.has_compounds:
                    doubtful[part.forms][part] = matcher.clause(alone)
    asked = [forms for forms in doubtful if forms not in common]
    counts = dict(
        zip(asked, index.count([Or(tuple(doubtful[forms].values())) for forms in asked]), strict=True)
    )
    for forms, count in counts.items():
        frequency |= {
            part.stem: count for part in doubtful[forms] if part.stem and not frequency.get(part.stem)
        }
    return {forms for forms, count in counts.items() if not count}


def _respelled(
    index: Index, analyses: Analyses, unknown: set[tuple[str, ...]], frequency: dict[str, int]
) -> dict[tuple[str, Unit], Unit]:
    """For each stemmer and unknown word, the commonest other reading that some page has."""
    readings: dict[tuple[str, Unit], dict[Unit, Clause]] = {}
    for stemmer, analyzed in analyses.items():
        lacking = [unit for unit in analyzed.loose if unit.typed.isalnum() and unit.parts[0].forms in unknown]
        for unit in [unit for unit in lacking if not words.is_unspaced(unit.typed)][:_MAX_RESPELLED]:
            matcher = Matcher(analyzed.has_compounds, {})
            found = _readings(unit, analyzed, analyzer_named(stemmer))
            readings[stemmer, unit] = {one: matcher.clause(one) for one in found}
    clauses = list({clause for of_word in readings.values() for clause in of_word.values()})
    counts = dict(zip(clauses, index.count(clauses), strict=True))
    respelled = {}
    for (stemmer, unit), of_word in readings.items():
        best = max(of_word, key=lambda reading: counts[of_word[reading]], default=None)
        if best and (count := counts[of_word[best]]):
            respelled[stemmer, unit] = replace(best, typed=unit.typed)
            frequency[unit.parts[0].stem] = count
    return respelled


def _readings(unit: Unit, analyzed: AnalyzedQuery, analyzer: Analyzer) -> Iterator[Unit]:
    typed = words.lower(unit.typed)
    if (
        len(typed) >= (_SHORTEST_PREFIX_IN_A_QUESTION if analyzed.is_question else _SHORTEST_PREFIX)
        and not typed.isdigit()
    ):
        yield replace(unit, is_prefix=True)
    if parts := variants.camel_case_parts(unit.typed):
        yield units.of_words(analyzer, *parts)
    if len(typed) > _LONGEST_SPLIT or typed.isdigit():
        return
    for cut in range(_SHORTEST_HALF, len(typed) - _SHORTEST_HALF + 1):
        left, right = typed[:cut], typed[cut:]
        yield units.of_words(analyzer, left, right, side_by_side=True)
        if analyzed.has_compounds and min(len(left), len(right)) >= variants.SHORTEST_PART:
            yield units.of_words(analyzer, left, right)
            if left.endswith("s") and len(left) > variants.SHORTEST_PART:  # it only links the parts
                yield units.of_words(analyzer, left[:-1], right)


def _with_labels(analyzed: AnalyzedQuery, analyzer: Analyzer) -> AnalyzedQuery:
    """A name is the same name, together or apart."""
    readings = [one for unit in analyzed.loose for one in (unit, *unit.spellings)]
    letters = "".join(analyzed.forms)
    names = (
        " ".join(form for word in one.words for form in word.forms)
        for one in readings
        if "".join(form for word in one.words for form in word.forms) == letters
        and not words.is_unspaced(letters)
    )
    return replace(
        analyzed, labels=tuple(filter(None, dict.fromkeys([*analyzed.labels, *map(analyzer.label, names)])))
    )
