"""Finishes the last word of a query that is still being typed."""

from searchcrawler.index.interface import Index
from searchcrawler.search.filters import parse_for
from searchcrawler.search.planning import strict_plan
from searchcrawler.search.suggestions import suggest


def completed(index: Index, stemmers: list[str], typed: str) -> str | None:
    """None if the query is best searched as it stands."""
    plan = strict_plan(parse_for(index, typed), stemmers)
    if not plan or index.count([plan.clause])[0]:
        return None
    return next(iter(suggest(index, stemmers, typed, 1)), None)
