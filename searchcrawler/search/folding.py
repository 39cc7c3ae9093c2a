"""Lists each group of duplicates once, under the best address among its pages that match."""

from searchcrawler.index.clauses import And, Clause, Range, TermSet
from searchcrawler.index.groups import DUPLICATE_RANK
from searchcrawler.index.interface import MAX_GROUPS, Index, Match, Ranking, Sort


def folded(index: Index, clause: Clause) -> Clause:
    """The clause with one match of each group, so that its totals and facets count groups."""
    best = index.repeated_groups(clause)
    if not best:
        return clause
    others: list[Clause] = [
        And((TermSet("group", tuple(best)),), excluded=(TermSet("address_rank", tuple(best.values())),))
    ]
    if len(best) == MAX_GROUPS and max(best.values()) < DUPLICATE_RANK:
        # There are more groups than can be listed. Each of these is listed under the page that the
        # link pass chose, so take that to hold for the rest.
        others.append(Range("address_rank", start=DUPLICATE_RANK))
    return And((clause,), excluded=tuple(others))


def rank_groups(index: Index, clause: Clause, limit: int, sort: Sort | None = None) -> Ranking:
    """As `Index.rank`, but only the first match of each group, which is cheaper than `folded`.

    The total still counts the duplicates of later matches.
    """
    firsts: dict[int, Match] = {}
    while True:
        rest = And((clause,), excluded=(TermSet("group", tuple(firsts)),)) if firsts else clause
        ranking = index.rank(rest, limit, sort)
        for match in ranking.matches:
            firsts.setdefault(match.group, match)
        if len(firsts) >= limit or len(ranking.matches) < limit:
            return Ranking(ranking.total - len(ranking.matches) + len(firsts), list(firsts.values())[:limit])
