"""What the collection knows of a query's words: how rare each is, and which no page has."""

from collections import defaultdict
from math import log

from msgspec import Struct

from searchcrawler.analysis.analyzer import Word
from searchcrawler.index.clauses import Clause, Or, Term
from searchcrawler.index.interface import Index
from searchcrawler.search.analyzed_query import Analyses
from searchcrawler.search.matching import Matcher
from searchcrawler.search.units import Unit

_SURELY_PRESENT = 100  # pages. A smaller frequency may be of removed pages alone.

Forms = tuple[str, ...]


class Vocabulary(Struct, frozen=True):
    rarity: dict[str, float]  # of each stem, as BM25 reckons it
    unknown: frozenset[Forms]  # the parts of units that no page has in any way


def look_up(index: Index, analyses: Analyses) -> Vocabulary:
    units = [
        one for analyzed in analyses.values() for unit in analyzed.units for one in (unit, *unit.spellings)
    ]
    stems = sorted({word.stem for unit in units for word in unit.words})
    counts = index.frequencies(
        [*(Term("main", stem) for stem in stems), *(Term("stemmer", name) for name in analyses)]
    )
    frequency, pages = dict(zip(stems, counts, strict=False)), sum(counts[len(stems) :])
    doubtful = _doubtful(analyses, frequency)
    unknown = set()
    for forms, count in zip(
        doubtful, index.count([Or(tuple(ways.values())) for ways in doubtful.values()]), strict=True
    ):
        # The start or a part of other words is as rare as those are.
        frequency |= {word.stem: count for word, _ in doubtful[forms] if not frequency.get(word.stem)}
        unknown |= set() if count else {forms}
    rarity = {
        stem: log(1 + (max(pages - count, 0) + 0.5) / (count + 0.5)) for stem, count in frequency.items()
    }
    return Vocabulary(rarity, frozenset(unknown))


def _doubtful(analyses: Analyses, frequency: dict[str, int]) -> dict[Forms, dict[tuple[Word, bool], Clause]]:
    """The parts that perhaps no page has, and the pages that have each, for each language's reading of it."""
    ways: dict[Forms, dict[tuple[Word, bool], Clause]] = defaultdict(dict)
    present = set()
    for analyzed in analyses.values():
        matcher = Matcher(analyzed.has_compounds, {})
        for unit in analyzed.units:
            is_spelled_otherwise = any(frequency[one.words[0].stem] for one in unit.spellings)
            for part in unit.parts:
                alone = Unit(unit.typed, (part,), (part,), is_prefix=unit.is_start(part))
                ways[part.forms][part, analyzed.has_compounds] = matcher.clause(alone)
                if is_spelled_otherwise or frequency.get(part.stem, 0) >= _SURELY_PRESENT:
                    present.add(part.forms)
    return {forms: ways[forms] for forms in ways if forms not in present}
