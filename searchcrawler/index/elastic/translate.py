"""Our clauses in the query language that Elasticsearch and OpenSearch share."""

from typing import assert_never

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
from searchcrawler.index.elastic.layout import path_of
from searchcrawler.index.elastic.server import Json


def translate(clause: Clause, bm25_factor: float, boost: float = 1) -> Json:
    """Boosts go down to the leaves, which keeps the tree shallow."""

    def each(clauses: tuple[Clause, ...]) -> list[Json]:
        return [translate(inner, bm25_factor, boost) for inner in clauses]

    match clause:
        case Term(field, token):
            return {"term": {path_of(field): {"value": token, "boost": boost * bm25_factor}}}
        case Phrase(field, tokens):
            return {
                "match_phrase": {path_of(field): {"query": " ".join(tokens), "boost": boost * bm25_factor}}
            }
        case Prefix(field, start):
            return {"prefix": {path_of(field): {"value": start, "boost": boost}}}
        case Fuzzy(field, token, edits):
            return {
                "fuzzy": {
                    path_of(field): {
                        "value": token,
                        "fuzziness": edits,
                        "rewrite": "constant_score",
                        "boost": boost,
                    }
                }
            }
        case TermSet(field, tokens):
            return {"constant_score": {"filter": {"terms": {path_of(field): list(tokens)}}, "boost": 0}}
        case Range(field, None, None):
            return {"constant_score": {"filter": {"exists": {"field": path_of(field)}}, "boost": 0}}
        case Range(field, start, stop):
            bounds = {"range": {path_of(field): {"gte": start, "lt": stop}}}
            return {"constant_score": {"filter": bounds, "boost": 0}}
        case Boost(inner, factor):
            return translate(inner, bm25_factor, boost * factor)
        case ConstantScore(inner, score):
            return {"constant_score": {"filter": translate(inner, 1), "boost": boost * score}}
        case Or(clauses, at_least):
            return {"bool": {"should": each(clauses), "minimum_should_match": at_least}}
        case And(clauses, bonuses, excluded):
            return {"bool": {"must": each(clauses), "should": each(bonuses), "must_not": each(excluded)}}
    assert_never(clause)
