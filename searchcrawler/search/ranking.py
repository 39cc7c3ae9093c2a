"""Which pages match a query, and the signals that order them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from searchcrawler.index.clauses import And, Boost, Clause, ConstantScore, Or, Phrase, Term, in_order, within
from searchcrawler.index.document import BITS
from searchcrawler.search.analyzed_query import MAX_WORDS, AnalyzedQuery, Unit, read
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


def plan(query: Query, stemmers: Sequence[str], *, lenient: bool = False) -> QueryPlan | None:
    """None if the query asks for nothing. `lenient` lets any one word of a question do."""
    readers = _readers(query, stemmers)
    branches: list[Clause] = []
    signals: dict[str, list[Clause]] = defaultdict(list)
    for reading, group in readers.items():
        its_pages = Or(tuple(Term("stemmer", name) for name in group))
        if not (branch := _branch(reading, lenient) if query.wanted else _listing(query, reading, its_pages)):
            continue
        language = [its_pages] if len(readers) > 1 else []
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
    phrases = [signal for reading in list(readers)[:1] for signal in _phrases(reading)]
    return QueryPlan(
        And(matching, tuple(prior for name in BITS for prior in signals[name]), excluded),
        tuple(phrases),
        {name: Or(tuple(signals[name])) for name in WEIGHTS if name in signals},
        any(reading.is_question for reading in readers),
    )


def _readers(query: Query, stemmers: Sequence[str]) -> dict[AnalyzedQuery, list[str]]:
    """The languages that read the query alike. If a long query has too many readings, the rarest
    languages take the commonest one's, and so match words as typed but not their other forms."""
    readers: dict[AnalyzedQuery, list[str]] = defaultdict(list)
    clauses = 0
    for stemmer in stemmers:
        reading = read(query, stemmer)
        if reading not in readers:
            clauses += len(list(_bonuses(reading))) + 5 * len([*reading.units, *reading.unwanted])
            if readers and clauses > _MAX_CLAUSES:
                reading = next(iter(readers))
        readers[reading].append(stemmer)
    return readers


def _anywhere(unit: Unit) -> Clause:
    """The pages that have the unit."""
    return Or(tuple(clause for _, clause in _evidence(unit)))


def _branch(reading: AnalyzedQuery, lenient: bool) -> tuple[Clause, list[Signal]] | None:
    required: list[Clause] = [Or(tuple(map(_anywhere, units))) for units in reading.required]
    evidence = [signal for unit in reading.units for signal in _evidence(unit)]
    bonuses = list(_bonuses(reading))
    if reading.loose:
        needed = 1 if lenient and reading.is_question else reading.needed
        each = tuple(map(_anywhere, reading.loose))
        required.append(And(each) if needed == len(each) else Or(each, needed))
    if not required:
        if not reading.identifiers:
            return None
        required = [
            ConstantScore(Term("identifiers", symbol), 0) for symbol in reading.identifiers
        ]  # `&&`, `->`
    matching = And(tuple(required), tuple(clause for _, clause in bonuses), _unwanted(reading))
    return matching, evidence + bonuses


def _listing(query: Query, reading: AnalyzedQuery, pages: Clause) -> tuple[Clause, list[Signal]] | None:
    """With no word to look for, filters and exclusions narrow all pages down."""
    if not query.filters and not reading.unwanted:
        return None
    return And((ConstantScore(pages, 0),), (), _unwanted(reading)), []


def _unwanted(reading: AnalyzedQuery) -> tuple[Clause, ...]:
    return tuple(
        clause for unit in reading.unwanted for name, clause in _evidence(unit) if name != "link text"
    )


def _evidence(unit: Unit) -> list[Signal]:
    """The ways in which a page can have the unit."""
    if unit.in_title:
        return [_scaled("title", in_order("title", unit.stems))]
    if unit.exact:
        return [_scaled("text", in_order("forms", unit.forms))]
    return [
        _scaled("text", Term("main", unit.stems[0])),
        _scaled("margins", Term("margins", unit.stems[0])),
        _scaled("exact form", Term("forms", unit.forms[0])),
        _scaled("link text", Term("anchors", unit.stems[0])),
    ]


def _bonuses(reading: AnalyzedQuery) -> Iterator[Signal]:
    stems = list(dict.fromkeys(stem for unit in reading.units for stem in unit.stems))[:MAX_WORDS]
    if stems:
        yield _flat("all in title", And(tuple(Term("title", stem) for stem in stems)))
    for stem in stems:
        yield _scaled("title", Term("title", stem))
        yield _scaled("headings", Term("headings", stem))
        yield _scaled("address", Term("address", stem))
    for identifier in reading.identifiers:
        yield _scaled("identifier", Term("identifiers", identifier))
    if reading.label:
        yield _scaled("named by links", Term("anchor_labels", reading.label))
        yield _scaled("exact link text", Term("exact_anchors", reading.verbatim))
        yield _flat("listed name", Term("entry_labels", reading.label))
        yield _flat("defined term", Term("term_labels", reading.label))
        yield _flat("element id", Term("id_labels", reading.label))
        yield _flat("named by heading", Term("heading_labels", reading.label))
        yield _flat("named by title", Term("title_labels", reading.label))


def _phrases(reading: AnalyzedQuery) -> Iterator[Signal]:
    """Unstemmed, so one reading serves every language."""
    if len(reading.forms) > 1:
        yield _scaled("phrase", Phrase("forms", reading.forms))
    for left, right in pairwise(reading.loose):
        yield _scaled("proximity", Phrase("forms", (left.forms[-1], right.forms[0]), _NEARBY))


def _scaled(name: str, clause: Clause) -> Signal:
    return name, Boost(clause, WEIGHTS[name])


def _flat(name: str, clause: Clause) -> Signal:
    return name, ConstantScore(clause, WEIGHTS[name])
