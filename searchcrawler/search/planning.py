"""Decides what is searched for: the spelling of a query's words, and how many of them a page needs."""

from collections.abc import Sequence

from msgspec import Struct

from searchcrawler.index.interface import Index
from searchcrawler.search import spelling
from searchcrawler.search.analyzed_query import analyze
from searchcrawler.search.filters import parse_for
from searchcrawler.search.query import Query
from searchcrawler.search.ranking import Need, QueryPlan, plan
from searchcrawler.search.vocabulary import Analyses, Vocabulary, fit


class Search(Struct, frozen=True):
    query: Query  # after any correction
    plan: QueryPlan | None
    corrected: str | None
    suggested: str | None


def plan_search(index: Index, typed: Query, stemmers: Sequence[str], *, exact: bool) -> Search:
    query, vocabulary = typed, fit(index, _analyses(typed, stemmers), respell=not exact)
    corrected = suggested = None
    if vocabulary.unknown:
        checked = spelling.check(typed, spelling.as_typed(typed, vocabulary.unknown), index, stemmers)
        corrected, suggested = checked.corrected, checked.suggested
    if corrected:
        query = parse_for(index, corrected)
        vocabulary = fit(index, _analyses(query, stemmers), respell=True)
    return Search(query, _plan(index, query, vocabulary), corrected, suggested)


def strict_plan(query: Query, stemmers: Sequence[str]) -> QueryPlan | None:
    """What a page matches does not depend on the other pages, as a watch needs."""
    return plan(query, _analyses(query, stemmers), {}, Need.STRICT)


def _analyses(query: Query, stemmers: Sequence[str]) -> Analyses:
    return {stemmer: analyze(query, stemmer) for stemmer in stemmers}


def _plan(index: Index, query: Query, vocabulary: Vocabulary) -> QueryPlan | None:
    """A short query lists the pages that have all of it, if there are any."""
    analyses, rarity = vocabulary.analyses, vocabulary.rarity
    if not any(analyzed.is_question for analyzed in analyses.values()):
        strict = plan(query, analyses, rarity, Need.STRICT)
        has_one_word = all(len(analyzed.units) <= 1 for analyzed in analyses.values())
        if not strict or has_one_word or index.count([strict.clause])[0]:
            return strict
    return plan(query, analyses, rarity, Need.ANY)
