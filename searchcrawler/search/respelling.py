"""Reads a query's words as the pages write them: two as one, one as two, or one as the start of another."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from searchcrawler.analysis import variants, words
from searchcrawler.analysis.analyzer import Analyzer, analyzer_named
from searchcrawler.index.clauses import Clause, Term
from searchcrawler.index.interface import Index
from searchcrawler.search.analyzed_query import Analyses, AnalyzedQuery
from searchcrawler.search.matching import Matcher, as_whole_words
from searchcrawler.search.units import Unit, of_words
from searchcrawler.search.vocabulary import Forms

_MAX_RESPELLED = 4  # words of one query
_SHORTEST_HALF, _LONGEST_SPLIT = 2, 40
_SHORTEST_PREFIX, _SHORTEST_PREFIX_IN_A_QUESTION = 3, 5


def joined(index: Index, analyses: Analyses) -> Analyses:
    """Where a page has two neighbours as one word, that will do for both."""
    joins = {
        (stemmer, pair): of_words(analyzer_named(stemmer), "".join(pair))
        for stemmer, analyzed in analyses.items()
        for pair in analyzed.neighbours
    }
    stems = list({unit.words[0].stem for unit in joins.values()})
    frequency = dict(zip(stems, index.frequencies([Term("main", stem) for stem in stems]), strict=True))
    found = {key: unit for key, unit in joins.items() if frequency[unit.words[0].stem]}

    def with_joins(stemmer: str, unit: Unit) -> Unit:
        more = (one for (name, pair), one in found.items() if name == stemmer and unit.typed in pair)
        return replace(unit, spellings=(*unit.spellings, *more))

    return {
        stemmer: _with_loose(analyzed, stemmer, [with_joins(stemmer, unit) for unit in analyzed.loose])
        for stemmer, analyzed in analyses.items()
    }


def split_or_completed(index: Index, analyses: Analyses, unknown: Collection[Forms]) -> Analyses:
    """Each word that no page has gives way to its commonest other reading, if a page has any."""
    readings: dict[tuple[str, Unit], dict[Unit, Clause]] = {}
    for stemmer, analyzed in analyses.items():
        matcher = Matcher(analyzed.has_compounds, {})
        lacking = [unit for unit in analyzed.loose if unit.parts[0].forms in unknown and _is_plain(unit)]
        for unit in lacking[:_MAX_RESPELLED]:
            found = _readings(unit, analyzed, analyzer_named(stemmer))
            # A typo's halves are often found within compounds. Only typed capitals say where to cut.
            is_cut = variants.camel_case_parts(unit.typed)
            readings[stemmer, unit] = {
                one: matcher.clause(one) if is_cut else as_whole_words(one) for one in found
            }
    clauses = list({clause for of_word in readings.values() for clause in of_word.values()})
    counts = dict(zip(clauses, index.count(clauses), strict=True))

    def best(stemmer: str, unit: Unit) -> Unit:
        pages = {one: counts[clause] for one, clause in readings.get((stemmer, unit), {}).items()}
        return replace(max(pages, key=pages.__getitem__), typed=unit.typed) if any(pages.values()) else unit

    return {
        stemmer: _with_loose(analyzed, stemmer, [best(stemmer, unit) for unit in analyzed.loose])
        for stemmer, analyzed in analyses.items()
    }


def _is_plain(unit: Unit) -> bool:
    is_one_word = len(unit.words) == 1 and not unit.is_prefix
    return is_one_word and not unit.typed.isdigit() and not words.is_unspaced(unit.typed)


def _readings(unit: Unit, analyzed: AnalyzedQuery, analyzer: Analyzer) -> Iterator[Unit]:
    typed = words.lower(unit.typed)
    if len(typed) >= (_SHORTEST_PREFIX_IN_A_QUESTION if analyzed.is_question else _SHORTEST_PREFIX):
        yield replace(unit, is_prefix=True)
    if parts := variants.camel_case_parts(unit.typed):
        yield of_words(analyzer, *parts)
    if len(typed) > _LONGEST_SPLIT or not typed.isalnum():
        return
    for cut in range(_SHORTEST_HALF, len(typed) - _SHORTEST_HALF + 1):
        left, right = typed[:cut], typed[cut:]
        yield of_words(analyzer, left, right, side_by_side=True)
        if analyzed.has_compounds and min(len(left), len(right)) >= variants.SHORTEST_PART:
            for first in dict.fromkeys((left, left.removesuffix("s"))):  # an s may only link the two
                yield of_words(analyzer, first, right)


def _with_loose(analyzed: AnalyzedQuery, stemmer: str, loose: list[Unit]) -> AnalyzedQuery:
    """A name is the same name, together or apart."""
    spelled = (
        [form for word in one.words for form in word.forms]
        for unit in loose
        for one in (unit, *unit.spellings)
    )
    whole = "".join(analyzed.forms)
    names = [" ".join(forms) for forms in spelled if "".join(forms) == whole and not words.is_unspaced(whole)]
    labels = dict.fromkeys([*analyzed.labels, *map(analyzer_named(stemmer).label, names)])
    return replace(analyzed, loose=tuple(loose), labels=tuple(filter(None, labels)))
