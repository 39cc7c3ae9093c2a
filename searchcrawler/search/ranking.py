"""Which pages match a query, and the signals that order them."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from functools import partial
from itertools import starmap
from math import ceil

from msgspec import Struct
from msgspec.structs import replace

from searchcrawler.analysis.analyzer import Word
from searchcrawler.analysis.variants import accent_marker
from searchcrawler.index.clauses import And, Clause, ConstantScore, Or, Phrase, Term, leaves_in, within
from searchcrawler.index.interface import Match, Sort
from searchcrawler.index.schema import BITS
from searchcrawler.search.analyzed_query import Analyses, AnalyzedQuery
from searchcrawler.search.filters import conditions_of
from searchcrawler.search.matching import (
    Matcher,
    Rarities,
    Signal,
    any_synonym,
    constant,
    excluded_by,
    scaled,
    stemmed_prefix,
)
from searchcrawler.search.query import Query
from searchcrawler.search.units import Unit
from searchcrawler.search.weights import WEIGHTS

_MAX_CLAUSES = 850  # a search server takes 1,024, and filters need some
_CLAUSES_FOR_DETAIL = 350
_SHARE_OF_A_LONG_QUERY = 0.6
# The signals for a page that has the whole query as a name, and their fields.
_NAMES = {
    "listed name": "entry_labels",
    "defined term": "term_labels",
    "element id": "id_labels",
    "named by heading": "heading_labels",
    "named by title": "title_labels",
}


class Need(Enum):
    """How many of a query's loose words a page must have."""

    STRICT = "all, or most of a long query's"
    ANY = "any"


class Branch(Struct, frozen=True):
    """The query for the pages of the languages that make the same of it."""

    stemmers: tuple[str, ...]
    pages: tuple[Clause, ...]  # the filter for those pages, unless they are all
    analyzed: AnalyzedQuery
    matcher: Matcher
    detailed: frozenset[Unit]  # the others count only by their text, as a search server limits clauses

    def having(self, unit: Unit, only: str = "") -> Clause:
        return self.matcher.clause(unit, brief=unit not in self.detailed, only=only)


class QueryPlan(Struct, frozen=True):
    clause: Clause
    conditions: Clause  # what is strict: all but the loose words and the narrowing. It scores 0.
    branches: tuple[Branch, ...]
    need: Need
    # Where any word matches, popularity and prose cost more than the words do, and decide less.
    # So they are left out of `clause`, for the best matches alone.
    late_priors: Clause | None
    sort: Sort | None
    pinned: tuple[Match, ...] = ()  # in the owner's order. `clause` matches them and their duplicates.

    def branch_for(self, stemmer: str) -> Branch:
        return next((one for one in self.branches if stemmer in one.stemmers), self.branches[0])


def plan(query: Query, analyses: Analyses, rarities: Rarities, need: Need) -> QueryPlan | None:
    """None if the query asks for nothing."""
    lists_pages = not query.wanted and any(
        (query.filters, query.narrowing, query.newest_first, query.unwanted)
    )
    branches = [
        branch
        for branch in _branches(analyses, rarities)
        if lists_pages or branch.analyzed.units or branch.analyzed.identifiers
    ]
    if not branches:
        return None
    required, excluded = conditions_of(query.filters)
    required += query.scope
    matching = Or(tuple(within(_matching(branch, need), *branch.pages) for branch in branches))
    strict = Or(
        tuple(And((_its_pages(one.stemmers), *_required(one)), (), _unwanted(one)) for one in branches)
    )
    priors = tuple(prior for _, prior in _priors())
    return QueryPlan(
        And(
            (within(matching, *required, *query.narrowing),), priors if need is Need.STRICT else (), excluded
        ),
        ConstantScore(And((strict, *required), (), excluded), 0),
        tuple(branches),
        need,
        None if need is Need.STRICT else Or(priors),
        Sort("date", descending=True) if query.newest_first else None,
    )


def by_own_text(used: QueryPlan) -> QueryPlan:
    """Without the pages that match by repeated text alone, and the listings that match by an excerpt.

    The same plan if there can be none.
    """
    found = [(one, _only_repeated(one, used.need)) for one in used.branches]
    found += [
        (one, one.matcher.only_repeated(unit, "excerpts"))
        for one in used.branches
        for unit in one.analyzed.units
    ]
    excluded = tuple(within(clause, *branch.pages) for branch, clause in found if clause)
    if not excluded or leaves_in(Or((used.clause, *excluded))) > _MAX_CLAUSES:
        return used
    return replace(used, clause=And((used.clause,), excluded=excluded))


def _only_repeated(branch: Branch, need: Need) -> Clause | None:
    """One own word is enough, as a menu or the site's name may rightly give another."""
    analyzed = branch.analyzed
    repeated = {unit: clause for unit in analyzed.units if (clause := branch.matcher.only_repeated(unit))}
    if not repeated:
        return None
    needs_all = (
        need is Need.STRICT and not analyzed.is_long and all(len(one) == 1 for one in analyzed.required)
    )
    if needs_all:
        return And(tuple(repeated.values())) if repeated.keys() == set(analyzed.units) else None
    own = (
        And(
            (branch.matcher.clause(unit, brief=True),), excluded=(repeated[unit],) if unit in repeated else ()
        )
        for unit in analyzed.units
    )
    return And((Or(tuple(repeated.values())),), excluded=tuple(own))


def share_of(name: str, used: QueryPlan) -> Clause:
    """On a matching page, the scores of these for every signal add up to its clause's and its priors'."""

    def in_branch(branch: Branch) -> Clause:
        bonuses = (clause for signal, clause in _bonuses(branch) if signal == name)
        scoring = (*(branch.having(unit, name) for unit in branch.analyzed.units), *bonuses)
        return And((ConstantScore(_its_pages(branch.stemmers), 0),), scoring)

    return Or((*map(in_branch, used.branches), *(prior for signal, prior in _priors() if signal == name)))


def phrase_of(used: QueryPlan) -> Clause | None:
    """It adds to the score, but costs too much to try on every match. Unstemmed, so it serves every language."""
    forms = used.branches[0].analyzed.forms
    return scaled("phrase", Phrase("forms", forms))[1] if len(forms) > 1 else None


def _branches(analyses: Analyses, rarities: Rarities) -> list[Branch]:
    """If all would take too many clauses, the rarest languages join the commonest one's branch, and so
    match words as typed but not their other forms."""
    groups: dict[AnalyzedQuery, list[str]] = defaultdict(list)
    branch = partial(_branch, rarities)
    clauses = 0
    for stemmer, analyzed in analyses.items():
        if analyzed not in groups and len(analyses) > 1:
            clauses += leaves_in(_matching(branch(analyzed, [], False), Need.ANY))
            if groups and clauses > _MAX_CLAUSES:
                analyzed = next(iter(groups))
        groups[analyzed].append(stemmer)
    return [branch(analyzed, stemmers, len(groups) > 1) for analyzed, stemmers in groups.items()]


def _branch(rarities: Rarities, analyzed: AnalyzedQuery, stemmers: list[str], is_filtered: bool) -> Branch:
    matcher = Matcher(analyzed, rarities)
    detailed, clauses = set(), 0
    for unit in sorted(analyzed.units, key=lambda unit: -max(map(matcher.rarity, unit.words))):
        clauses += leaves_in(matcher.clause(unit)) + len(list(_placed(unit, matcher)))
        if clauses <= _CLAUSES_FOR_DETAIL:
            detailed.add(unit)
    pages = (_its_pages(tuple(stemmers)),) if is_filtered else ()
    return Branch(tuple(stemmers), pages, analyzed, matcher, frozenset(detailed))


def _its_pages(stemmers: tuple[str, ...]) -> Clause:
    return Or(tuple(Term("stemmer", name) for name in stemmers))


def _matching(branch: Branch, need: Need) -> Clause:
    required = _required(branch)
    loose = tuple(map(branch.having, branch.analyzed.loose))
    bonuses = tuple(clause for _, clause in _bonuses(branch))
    if need is Need.ANY and required:
        bonuses += loose
    elif loose:
        needed = 1 if need is Need.ANY else _needed(branch.analyzed)
        required += (And(loose) if needed == len(loose) else Or(loose, needed),)
    return And(required or (ConstantScore(_its_pages(branch.stemmers), 0),), bonuses, _unwanted(branch))


def _needed(analyzed: AnalyzedQuery) -> int:
    count = len(analyzed.loose)
    return min(count, max(2, ceil(count * _SHARE_OF_A_LONG_QUERY))) if analyzed.is_long else count


def _required(branch: Branch) -> tuple[Clause, ...]:
    if not branch.analyzed.units:  # `&&`, `->`
        return tuple(ConstantScore(Term("identifiers", symbol), 0) for symbol in branch.analyzed.identifiers)
    return tuple(Or(tuple(map(branch.having, units))) for units in branch.analyzed.required)


def _unwanted(branch: Branch) -> tuple[Clause, ...]:
    return tuple(map(excluded_by, branch.analyzed.unwanted))


def _priors() -> list[Signal]:
    return [constant(name, Term(name, str(bit)), 2**bit) for name in BITS for bit in range(BITS[name])]


def _placed(unit: Unit, matcher: Matcher) -> Iterator[Signal]:
    """Where in the page its words are."""
    for word in unit.words:
        for field in ("title", "headings", "opening", "address"):
            yield scaled(
                field, stemmed_prefix(field, word) if unit.is_start(word) else matcher.term(field, word)
            )
        if word.accented:
            yield scaled("accents", Term("main", word.accented[-1]))
        elif matcher.is_ever_accented(word):
            accented = Term("variants", accent_marker(word.forms[0]))
            yield constant("no accents", And((Term("forms", word.forms[0]),), excluded=(accented,)))


def _with_its_accents(word: Word, unit: Unit) -> Clause:
    """In any of its forms, but not as the same letters with other accents: côte is not côté."""
    other = And((Term("forms", word.forms[0]),), excluded=(Term("main", word.accented[-1]),))
    as_typed = And((Term("main", word.accented[0]),), excluded=(other,))
    return Or((as_typed, any_synonym(unit))) if unit.synonyms else as_typed


def _bonuses(branch: Branch) -> Iterator[Signal]:
    analyzed = branch.analyzed
    detailed = [unit for unit in analyzed.units if unit in branch.detailed]
    yield from dict.fromkeys(signal for unit in detailed for signal in _placed(unit, branch.matcher))
    for identifier in analyzed.identifiers:
        yield scaled("identifier", Term("identifiers", identifier))
    if detailed and len(detailed) == len(analyzed.units):
        typed = [word for unit in detailed for word in unit.words]
        yield constant("all in title", And(tuple(Term("title", word.stem) for word in typed)))
        accented = [(word, unit) for unit in detailed for word in unit.words if word.accented]
        if accented and not analyzed.is_question:
            yield constant("all accents", And(tuple(starmap(_with_its_accents, accented))))
    if branch.pages and (forms := analyzed.foreign_stop_words):
        yield constant("language", Or(tuple(Term("forms", form) for form in forms), min(2, len(forms))))
    if analyzed.labels:
        yield scaled("exact link text", Term("exact_anchors", analyzed.verbatim))

        def named(field: str) -> Clause:
            return Or(tuple(Term(field, label) for label in analyzed.labels))

        yield scaled("named by links", named("anchor_labels"))
        yield from (constant(name, named(field)) for name, field in _NAMES.items())
    if labels := analyzed.synonym_labels:
        for name, field in _NAMES.items():
            yield constant("synonym", Or(tuple(Term(field, label) for label in labels)), WEIGHTS[name])
