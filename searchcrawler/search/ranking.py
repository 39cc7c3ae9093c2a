"""Which pages match a query, and the signals that order them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from searchcrawler.index.clauses import And, Boost, Clause, ConstantScore, Or, Phrase, Term, in_order, within
from searchcrawler.index.interface import Sort
from searchcrawler.index.schema import BITS
from searchcrawler.search.analyzed_query import MAX_WORDS, AnalyzedQuery, Unit, analyze
from searchcrawler.search.filters import conditions_of
from searchcrawler.search.query import Query
from searchcrawler.search.weights import WEIGHTS

_NEARBY = 2  # words that may come between two neighbours
_MAX_CLAUSES = 750  # a search server takes 1,024, and filters need some

Signal = tuple[str, Clause]


class QueryPlan(Struct, frozen=True):
    clause: Clause
    phrases: tuple[Signal, ...]  # add to the score, but cost too much to try on every match
    signals: dict[str, Clause]  # on a matching page, their scores add up to the clause's
    is_question: bool
    sort: Sort | None


def plan(query: Query, stemmers: Sequence[str], *, lenient: bool = False) -> QueryPlan | None:
    """None if the query asks for nothing. `lenient` makes any one word of a question enough."""
    groups = _by_analysis(query, stemmers)
    branches: list[Clause] = []
    signals: dict[str, list[Clause]] = defaultdict(list)
    for analyzed, group in groups.items():
        its_pages = Or(tuple(Term("stemmer", name) for name in group))
        if not (
            branch := _branch(analyzed, lenient) if query.wanted else _listing(query, analyzed, its_pages)
        ):
            continue
        language = [its_pages] if len(groups) > 1 else []
        branches.append(within(branch[0], *language))
        for name, clause in branch[1]:
            signals[name].append(within(clause, *language))
    if not branches:
        return None
    required, excluded = conditions_of(query.filters)
    for name, bits in BITS.items():
        signals[name] = [ConstantScore(Term(name, str(bit)), WEIGHTS[name] * 2**bit) for bit in range(bits)]
    matching: tuple[Clause, ...] = (
        Or(tuple(branches)),
        *(ConstantScore(condition, 0) for condition in required),
    )
    phrases = [signal for analyzed in list(groups)[:1] for signal in _phrases(analyzed)]
    return QueryPlan(
        And(matching, tuple(prior for name in BITS for prior in signals[name]), excluded),
        tuple(phrases),
        {name: Or(tuple(signals[name])) for name in WEIGHTS if name in signals},
        any(analyzed.is_question for analyzed in groups),
        Sort("date", descending=True) if query.newest_first else None,
    )


def _by_analysis(query: Query, stemmers: Sequence[str]) -> dict[AnalyzedQuery, list[str]]:
    """The stemmers, grouped by what they make of the query. If that would take too many clauses, the
    rarest languages join the commonest one's group, and so match words as typed but not their other forms."""
    groups: dict[AnalyzedQuery, list[str]] = defaultdict(list)
    clauses = 0
    for stemmer in stemmers:
        analyzed = analyze(query, stemmer)
        if analyzed not in groups:
            clauses += len(list(_bonuses(analyzed))) + 5 * len([*analyzed.units, *analyzed.unwanted])
            if groups and clauses > _MAX_CLAUSES:
                analyzed = next(iter(groups))
        groups[analyzed].append(stemmer)
    return groups


def _anywhere(unit: Unit) -> Clause:
    """The pages that have the unit."""
    return Or(tuple(clause for _, clause in _match_signals(unit)))


def _branch(analyzed: AnalyzedQuery, lenient: bool) -> tuple[Clause, list[Signal]] | None:
    required: list[Clause] = [Or(tuple(map(_anywhere, units))) for units in analyzed.required]
    match_signals = [signal for unit in analyzed.units for signal in _match_signals(unit)]
    bonuses = list(_bonuses(analyzed))
    if analyzed.loose:
        needed = 1 if lenient and analyzed.is_question else analyzed.needed
        each = tuple(map(_anywhere, analyzed.loose))
        required.append(And(each) if needed == len(each) else Or(each, needed))
    if not required:
        if not analyzed.identifiers:
            return None
        required = [
            ConstantScore(Term("identifiers", symbol), 0) for symbol in analyzed.identifiers
        ]  # `&&`, `->`
    matching = And(tuple(required), tuple(clause for _, clause in bonuses), _unwanted(analyzed))
    return matching, match_signals + bonuses


def _listing(query: Query, analyzed: AnalyzedQuery, pages: Clause) -> tuple[Clause, list[Signal]] | None:
    """With no word to look for, filters and exclusions narrow all pages down."""
    if not query.filters and not query.newest_first and not analyzed.unwanted:
        return None
    return And((ConstantScore(pages, 0),), (), _unwanted(analyzed)), []


def _unwanted(analyzed: AnalyzedQuery) -> tuple[Clause, ...]:
    return tuple(
        clause for unit in analyzed.unwanted for name, clause in _match_signals(unit) if name != "link text"
    )


def _match_signals(unit: Unit) -> list[Signal]:
    """The ways in which a page can have the unit."""
    if unit.in_title:
        return [_scaled("title", in_order("title", unit.stems))]
    if unit.exact:
        return [_scaled("text", in_order("forms", unit.forms))]
    return [
        _scaled("text", Term("main", unit.stems[0])),
        _scaled("margins", Term("boilerplate", unit.stems[0])),
        _scaled("exact form", Term("forms", unit.forms[0])),
        _scaled("link text", Term("anchors", unit.stems[0])),
    ]


def _bonuses(analyzed: AnalyzedQuery) -> Iterator[Signal]:
    stems = list(dict.fromkeys(stem for unit in analyzed.units for stem in unit.stems))[:MAX_WORDS]
    if stems:
        yield _constant("all in title", And(tuple(Term("title", stem) for stem in stems)))
    for stem in stems:
        yield _scaled("title", Term("title", stem))
        yield _scaled("headings", Term("headings", stem))
        yield _scaled("address", Term("address", stem))
    for identifier in analyzed.identifiers:
        yield _scaled("identifier", Term("identifiers", identifier))
    if analyzed.label:
        yield _scaled("named by links", Term("anchor_labels", analyzed.label))
        yield _scaled("exact link text", Term("exact_anchors", analyzed.verbatim))
        yield _constant("listed name", Term("entry_labels", analyzed.label))
        yield _constant("defined term", Term("term_labels", analyzed.label))
        yield _constant("element id", Term("id_labels", analyzed.label))
        yield _constant("named by heading", Term("heading_labels", analyzed.label))
        yield _constant("named by title", Term("title_labels", analyzed.label))


def _phrases(analyzed: AnalyzedQuery) -> Iterator[Signal]:
    """Unstemmed, so one analysis serves every language."""
    if len(analyzed.forms) > 1:
        yield _scaled("phrase", Phrase("forms", analyzed.forms))
    for left, right in pairwise(analyzed.loose):
        yield _scaled("proximity", Phrase("forms", (left.forms[-1], right.forms[0]), _NEARBY))


def _scaled(name: str, clause: Clause) -> Signal:
    return name, Boost(clause, WEIGHTS[name])


def _constant(name: str, clause: Clause) -> Signal:
    return name, ConstantScore(clause, WEIGHTS[name])
