"""Our clauses as Tantivy queries."""

from functools import lru_cache
from os.path import commonprefix
from typing import assert_never

from tantivy import FieldType, Occur, Query, Searcher

from searchcrawler.index.clauses import (
    And,
    Boost,
    Clause,
    ConstantScore,
    Fuzzy,
    Or,
    Phrase,
    Prefix,
    Range,
    Term,
    TermSet,
)
from searchcrawler.index.embedded.engine import SCHEMA
from searchcrawler.index.schema import FIELDS, Kind

_SMALL_SET = 500  # Tantivy builds an automaton for a term set, which pays only for more terms than this


@lru_cache(maxsize=1024)  # one search asks several things of the same clauses
def translate(clause: Clause, searcher: Searcher) -> Query:
    def each(occur: Occur, clauses: tuple[Clause, ...]) -> list[tuple[Occur, Query]]:
        return [(occur, translate(inner, searcher)) for inner in clauses]

    match clause:
        case Term(field, token):
            return Query.term_query(SCHEMA, field, token, "freq")
        case Phrase(field, tokens):
            return Query.phrase_query(SCHEMA, field, list(tokens))
        case Prefix(field, start):
            return Query.fuzzy_term_query(SCHEMA, field, start, 0, prefix=True)
        case Fuzzy(field, token, edits):
            return Query.fuzzy_term_query(SCHEMA, field, token, edits)
        case TermSet(field, tokens) if len(tokens) <= _SMALL_SET:
            terms = [(Occur.Should, Query.term_query(SCHEMA, field, token, "basic")) for token in tokens]
            return Query.const_score_query(Query.boolean_query(terms), 0)
        case TermSet(field, tokens):
            return Query.const_score_query(Query.term_set_query(SCHEMA, field, tokens), 0)
        case Range():
            return Query.const_score_query(_range(clause, searcher), 0)
        case Boost(inner, factor):
            return Query.boost_query(translate(inner, searcher), factor)
        case ConstantScore(inner, score):
            return Query.const_score_query(translate(inner, searcher), score)
        case Or(clauses, 1):
            return Query.boolean_query(each(Occur.Should, _alternatives(clauses, searcher)), 1)
        case Or(clauses, at_least):
            return Query.boolean_query(each(Occur.Should, clauses), at_least)
        case And(clauses, bonuses, excluded):
            optional = each(Occur.Should, _alternatives(bonuses, searcher))
            return Query.boolean_query(each(Occur.Must, clauses) + optional + each(Occur.MustNot, excluded))
    assert_never(clause)


def _alternatives(clauses: tuple[Clause, ...], searcher: Searcher) -> tuple[Clause, ...]:
    """A union is much quicker with no union inside it, and no term that no page has."""
    found: list[Clause] = []
    for clause in clauses:
        match clause:
            case Or(inner, 1):
                found += _alternatives(inner, searcher)
            case Term(field, token) | Boost(Term(field, token)) | ConstantScore(Term(field, token)):
                found += [clause] if searcher.doc_freq(field, token) else []
            case _:
                found.append(clause)
    return tuple(found)


def _range(clause: Range, searcher: Searcher) -> Query:
    field, start, stop = clause.field, clause.start, clause.stop
    if start is None and stop is None:
        return Query.exists_query(field)
    if FIELDS[field].kind is Kind.INTEGER:
        return Query.range_query(SCHEMA, field, FieldType.Integer, start, stop, include_upper=stop is None)
    # tantivy-py has no range over strings, so list the terms in it.
    low = str(start or "")
    terms = searcher.terms_with_prefix(field, commonprefix([low, str(stop or "")]))  # noqa: RUF071  # not paths
    inside = [term for term, _ in terms if low <= term and (stop is None or term < str(stop))]
    return Query.term_set_query(SCHEMA, field, inside)
