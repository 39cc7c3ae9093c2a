"""Runs a plan on an index."""

from collections import defaultdict
from collections.abc import Sequence

from searchcrawler.index.clauses import And, Clause, Or, Range, TermSet, within
from searchcrawler.index.interface import Index, Match, Ranking, Sort
from searchcrawler.search.folding import folded, rank_groups
from searchcrawler.search.hits import hits_for
from searchcrawler.search.query import Query
from searchcrawler.search.ranking import QueryPlan
from searchcrawler.search.results import Hit

# Phrases are tried on this many of the best matches. As they only add to a score, and the number
# is the same for every page of results, paging stays in order.
_RESCORED = 100


def run(
    index: Index, query: Query, plan: QueryPlan, filters: Sequence[Clause], places: range, explained: bool
) -> tuple[Clause, int, list[Hit]]:
    """The clause that matches every hit, their number, and those at these places of the ranking."""
    wanted = within(plan.clause, *filters)
    for _ in range(2):
        clause, ranking = _rank(index, wanted, plan.sort, max(_RESCORED, places.stop))
        best = [] if plan.sort else ranking.matches[:_RESCORED]
        rescored = {match.url for match in best}
        shown = (_rescored(index, plan, best) + ranking.matches[len(best) :])[places.start : places.stop]
        urls = [match.url for match in shown]
        hits = hits_for(index, query, shown, _explain(index, plan, urls, rescored) if explained else {})
        if not (missing := set(urls) - {hit.url for hit in hits}):
            break
        # Damaged, or just removed. A duplicate or the next match takes its place.
        wanted = And((wanted,), excluded=(TermSet("url", tuple(missing)),))
    return clause, ranking.total, hits


def _rank(index: Index, wanted: Clause, sort: Sort | None, limit: int) -> tuple[Clause, Ranking]:
    """The folded clause and its best matches."""
    if sort:
        clause = folded(index, wanted)
        return clause, _sorted(index, clause, sort, limit)
    ranking = index.rank(wanted, limit)
    groups = len({match.group for match in ranking.matches})
    # Most queries have few matches and no duplicates, which saves a request.
    clause = wanted if groups == ranking.total else folded(index, wanted)
    is_folded = clause is wanted and groups == len(ranking.matches)
    return clause, ranking if is_folded else rank_groups(index, clause, limit)


def _sorted(index: Index, clause: Clause, sort: Sort, limit: int) -> Ranking:
    """Pages with no value come last, in the order of their scores."""
    has_value = Range(sort.field)
    first = rank_groups(index, within(clause, has_value), limit, sort)
    rest = rank_groups(index, And((clause,), excluded=(has_value,)), limit)
    return Ranking(first.total + rest.total, (first.matches + rest.matches)[:limit])


def _rescored(index: Index, plan: QueryPlan, matches: list[Match]) -> list[Match]:
    gains = _scores(index, [clause for _, clause in plan.phrases], [match.url for match in matches])
    rescored = [Match(one.url, one.score + gains.get(one.url, 0), one.group) for one in matches]
    return sorted(rescored, key=lambda match: -match.score)


def _explain(
    index: Index, plan: QueryPlan, urls: list[str], rescored: set[str]
) -> dict[str, dict[str, float]]:
    """Each signal's score for each page, by running it alone."""
    phrases = defaultdict(list)
    for name, clause in plan.phrases:
        phrases[name].append(clause)
    scores = {name: _scores(index, [clause], urls) for name, clause in plan.signals.items()}
    tried = [url for url in urls if url in rescored]
    scores |= {name: _scores(index, clauses, tried) for name, clauses in phrases.items()}
    return {url: {name: round(of[url], 3) for name, of in scores.items() if url in of} for url in urls}


def _scores(index: Index, clauses: list[Clause], urls: list[str]) -> dict[str, float]:
    if not clauses or not urls:
        return {}
    # Each clause is paired with the pages: Tantivy would run a union over the whole index first.
    pages = TermSet("url", tuple(urls))
    ranking = index.rank(Or(tuple(And((pages, clause)) for clause in clauses)), len(urls))
    return {match.url: match.score for match in ranking.matches}
