"""Runs a plan on an index."""

from collections import defaultdict
from collections.abc import Sequence

from searchcrawler.index.clauses import And, Clause, Or, Range, TermSet, within
from searchcrawler.index.interface import MAX_DEPTH, Index, Match, Ranking, Sort
from searchcrawler.search.ranking import QueryPlan

# Phrases are tried on this many of the best matches. As they only add to a score, and the number
# is the same for every page of results, paging stays in order.
_RESCORED = 100


def rank(index: Index, plan: QueryPlan, filters: Sequence[Clause], limit: int) -> tuple[Ranking, set[str]]:
    """The best matches, less the exact duplicates that the link pass has not marked yet,
    and the URLs that phrases were tried on."""
    window = max(_RESCORED, 2 * limit)
    while True:
        window = min(window, MAX_DEPTH)
        clause = within(plan.clause, *filters)
        ranking = _sorted(index, clause, plan.sort, window) if plan.sort else index.rank(clause, window)
        best = [] if plan.sort else ranking.matches[:_RESCORED]
        firsts: dict[str, Match] = {}
        for match in _rescored(index, plan, best) + ranking.matches[len(best) :]:
            firsts.setdefault(match.text_digest or match.url, match)
        if len(firsts) >= limit or window >= min(ranking.total, MAX_DEPTH):
            total = ranking.total - len(ranking.matches) + len(firsts)
            return Ranking(total, list(firsts.values())[:limit]), {match.url for match in best}
        window *= 4


def _sorted(index: Index, clause: Clause, sort: Sort, limit: int) -> Ranking:
    """Pages with no value come last, in the order of their scores."""
    has_value = Range(sort.field)
    first = index.rank(within(clause, has_value), limit, sort)
    rest = index.rank(And((clause,), excluded=(has_value,)), limit)
    return Ranking(first.total + rest.total, (first.matches + rest.matches)[:limit])


def _rescored(index: Index, plan: QueryPlan, matches: list[Match]) -> list[Match]:
    gains = _scores(index, [clause for _, clause in plan.phrases], [match.url for match in matches])
    rescored = [Match(one.url, one.score + gains.get(one.url, 0), one.text_digest) for one in matches]
    return sorted(rescored, key=lambda match: -match.score)


def explain(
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
