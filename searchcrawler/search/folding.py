"""Lists each group once: duplicates under the best address among those that match, translations by the best score."""

from searchcrawler.index.clauses import And, Clause, Range, TermSet
from searchcrawler.index.groups import DUPLICATE_RANK, TRANSLATED, is_translated
from searchcrawler.index.interface import MAX_DEPTH, MAX_GROUPS, Index, Match, Ranking, Sort


def folded(index: Index, clause: Clause) -> Clause:
    """The clause with one match of each group, so that its totals and facets count groups."""
    return _with_only(clause, index.repeated_groups(clause))


def rank_folded(index: Index, wanted: Clause, limit: int) -> tuple[Clause, Ranking]:
    """The clause without its duplicates, the best match of each of its best groups, and the number of groups."""
    ranking = index.rank(wanted, limit)
    groups = {match.group for match in ranking.matches}
    if len(groups) == ranking.total:  # most queries have few matches and no duplicates, which saves a request
        return wanted, ranking
    has_translations = any(map(is_translated, groups))
    # Listing the groups of translations is slow, and needless once they are known to match.
    repeated = index.repeated_groups(And((wanted,), excluded=(TRANSLATED,)) if has_translations else wanted)
    clause = _with_only(wanted, {group: best for group, best in repeated.items() if not is_translated(group)})
    if clause is not wanted or len(groups) < len(ranking.matches):
        size = _enough_for(limit, ranking) if has_translations else limit
        ranking = rank_groups(index, clause, limit, size=size)
    if has_translations or any(map(is_translated, repeated)):
        ranking = Ranking(index.count_groups(wanted, [Range("group")])[0], ranking.matches)
    return clause, ranking


def _with_only(clause: Clause, best: dict[int, int]) -> Clause:
    """Of each of these groups, only the match with that address rank."""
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


def rank_groups(
    index: Index, clause: Clause, limit: int, sort: Sort | None = None, *, size: int = 0
) -> Ranking:
    """As `Index.rank`, but only the first match of each group, which is cheaper than `folded`.

    The total still counts the duplicates of later matches. `size` is how many pages to read at first.
    """
    firsts: dict[int, Match] = {}
    size = max(size, limit)
    while True:
        rest = And((clause,), excluded=(TermSet("group", tuple(firsts)),)) if firsts else clause
        ranking = index.rank(rest, size, sort)
        for match in ranking.matches:
            firsts.setdefault(match.group, match)
        if len(firsts) >= limit or len(ranking.matches) < size:
            return Ranking(ranking.total - len(ranking.matches) + len(firsts), list(firsts.values())[:limit])
        size = max(limit, _enough_for(limit - len(firsts), ranking))


def _enough_for(groups: int, seen: Ranking) -> int:
    """How many pages hold that many groups, if those are somewhat larger than the ones seen."""
    pages_a_group = -(-len(seen.matches) // len({match.group for match in seen.matches}))
    return min(MAX_DEPTH, 2 * pages_a_group * groups)
