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
        clause = folded(index, wanted)
        ranking, rescored = _rank(index, plan, clause, places.stop)
        shown = ranking.matches[places.start :]
        urls = [match.url for match in shown]
        hits = hits_for(index, query, shown, _explain(index, plan, urls, rescored) if explained else {})
        if not (missing := set(urls) - {hit.url for hit in hits}):
            break
        # Damaged, or just removed. A duplicate or the next match takes its place.
        wanted = And((wanted,), excluded=(TermSet("url", tuple(missing)),))
    return clause, ranking.total, hits


def _rank(index: Index, plan: QueryPlan, clause: Clause, limit: int) -> tuple[Ranking, set[str]]:
    """The best matches of `clause`, which narrows the plan's own, and the URLs that phrases were tried on."""
    window = max(_RESCORED, limit)
    ranking = _sorted(index, clause, plan.sort, window) if plan.sort else rank_groups(index, clause, window)
    best = [] if plan.sort else ranking.matches[:_RESCORED]
    matches = _rescored(index, plan, best) + ranking.matches[len(best) :]
    return Ranking(ranking.total, matches[:limit]), {match.url for match in best}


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
