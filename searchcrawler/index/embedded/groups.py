"""Reads the matches of a query group by group. Tantivy's aggregations are too slow for so many values."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from tantivy import FieldType, Order, Query, Searcher, SearchResult

from searchcrawler.index.clauses import TermSet
from searchcrawler.index.embedded.engine import SCHEMA, fast_values, total_of
from searchcrawler.index.embedded.translate import translate

_BATCH = 10_000
_FEW = 4_000

Member = tuple[int, ...]  # its group, its address rank and its id


def groups_in(searcher: Searcher, query: Query, having: Query | None = None) -> Iterator[list[Member]]:
    """Each group's matches, the best address first. With `having`, the groups in which a match passes that."""
    wanted = later = query.and_must_match(having) if having else query
    while found := [group for group, _ in _by_group(searcher, later, _BATCH).hits]:
        members = query.and_must_match(translate(TermSet("group", tuple(set(found))), searcher))
        result = _by_group(searcher, members, 2 * len(found))
        if total_of(result) > 2 * len(found):
            result = _by_group(searcher, members, total_of(result))
        rows = sorted(fast_values(searcher, result, "group", "address_rank", "id"))
        yield from (list(group) for _, group in groupby(rows, itemgetter(0)))
        if len(found) < _BATCH:
            return
        after = Query.range_query(SCHEMA, "group", FieldType.Integer, found[-1], include_lower=False)
        later = wanted.and_must_match(after)


def count_groups(searcher: Searcher, query: Query) -> int:
    result = _by_group(searcher, query, _FEW)
    if total_of(result) > _FEW:
        result = _by_group(searcher, query, total_of(result))
    return len({group for group, _ in result.hits})


def _by_group(searcher: Searcher, query: Query, limit: int) -> SearchResult:
    return searcher.search(query, limit, order_by_field="group", order=Order.Asc)
