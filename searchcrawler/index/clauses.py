"""The few kinds of query that a back end translates. Tokens are already analyzed."""

from msgspec import Struct

_MAX_PREFIX = 200  # both engines cap the size of a prefix's automaton


class Term(Struct, frozen=True):
    """Scored by BM25. A keyword or integer field's token is a whole value."""

    field: str
    token: str | int


class Phrase(Struct, frozen=True):
    """Two or more tokens side by side. Scored by BM25."""

    field: str
    tokens: tuple[str, ...]


class Prefix(Struct, frozen=True):
    """Scores 1."""

    field: str
    start: str


class Fuzzy(Struct, frozen=True):
    """A token within one or two edits, where a swap of neighbours is one. Scores 1."""

    field: str
    token: str
    edits: int


class TermSet(Struct, frozen=True, cache_hash=True):
    """Any of many tokens. Scores 0."""

    field: str
    tokens: tuple[str, ...] | tuple[int, ...]


class Range(Struct, frozen=True):
    """A keyword or integer from `start` on, and below `stop`. With neither, any value. Scores 0."""

    field: str
    start: str | int | None = None
    stop: str | int | None = None


class Boost(Struct, frozen=True, cache_hash=True):
    clause: "Clause"
    factor: float


class ConstantScore(Struct, frozen=True, cache_hash=True):
    """The same score for every match."""

    clause: "Clause"
    score: float


class Or(Struct, frozen=True, cache_hash=True):
    """Matches where `at_least` clauses do, and adds up their scores."""

    clauses: tuple["Clause", ...]
    at_least: int = 1


class And(Struct, frozen=True, cache_hash=True):
    """Matches where every clause does and nothing `excluded` does. `bonuses` only add to the score."""

    clauses: tuple["Clause", ...]
    bonuses: tuple["Clause", ...] = ()
    excluded: tuple["Clause", ...] = ()


Clause = Term | Phrase | Prefix | Fuzzy | TermSet | Range | Boost | ConstantScore | Or | And


def in_order(field: str, tokens: tuple[str, ...]) -> Clause:
    return Phrase(field, tokens) if len(tokens) > 1 else Term(field, tokens[0])


def url_prefix(place: str) -> Clause:
    """Pages whose URL starts with this host and path, under http or https."""
    return Or(tuple(Prefix("url", f"{scheme}://{place[:_MAX_PREFIX]}") for scheme in ("http", "https")))


def within(clause: Clause, *filters: Clause) -> Clause:
    """The clause's matches that pass the filters, with their scores unchanged."""
    return And((clause, *(ConstantScore(condition, 0) for condition in filters))) if filters else clause


def leaves_in(clause: Clause) -> int:
    """What a search server counts toward its limit on clauses."""
    match clause:
        case Boost(inner) | ConstantScore(inner):
            return leaves_in(inner)
        case Or(clauses):
            return sum(map(leaves_in, clauses))
        case And(clauses, bonuses, excluded):
            return sum(map(leaves_in, (*clauses, *bonuses, *excluded)))
    return 1
