"""Finishes the last word of a query that is still being typed."""

from searchcrawler.index.interface import Index
from searchcrawler.search.planning import strict_plan
from searchcrawler.search.query import Query
from searchcrawler.search.suggestions import suggest


def completed(index: Index, stemmers: list[str], query: Query) -> str | None:
    """None if the query is best searched as it stands."""
    plan = strict_plan(query, stemmers)
    if not plan or index.count([plan.clause])[0]:
        return None
    return next(iter(suggest(index, stemmers, query, 1)), None)
