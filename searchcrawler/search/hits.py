"""From a plan's matches to hits that can be shown."""

from collections.abc import Sequence
from functools import cache, partial
from urllib.parse import quote

from searchcrawler.index.analysis import analyzer_for
from searchcrawler.index.clauses import Any, Clause, Term, within
from searchcrawler.index.interface import MAX_DEPTH, Index, Match, Ranking
from searchcrawler.search.query import Query
from searchcrawler.search.ranking import Plan
from searchcrawler.search.reading import read
from searchcrawler.search.results import Hit
from searchcrawler.search.snippets import highlights_in, snippet_of

_SPARE = 20  # matches read beyond those shown, in case some are copies
_EXPLAINED_AT_ONCE = 200


def rank_distinct(index: Index, clause: Clause, limit: int) -> Ranking:
    """The best matches, less the exact copies that the link pass has not marked yet."""
    window = limit + _SPARE
    while True:
        window = min(window, MAX_DEPTH)
        ranking = index.rank(clause, window)
        firsts: dict[str, Match] = {}
        for match in ranking.matches:
            firsts.setdefault(match.text_digest or match.url, match)
        if len(firsts) >= limit or window >= min(ranking.total, MAX_DEPTH):
            copies = len(ranking.matches) - len(firsts)
            return Ranking(ranking.total - copies, list(firsts.values())[:limit])
        window *= 4


def explain(index: Index, plan: Plan, urls: Sequence[str]) -> dict[str, dict[str, float]]:
    """Each signal's score for each page, by running it alone."""
    shares: dict[str, dict[str, float]] = {url: {} for url in urls}
    for start in range(0, len(urls), _EXPLAINED_AT_ONCE):
        pages = Any(tuple(Term("url", url) for url in urls[start : start + _EXPLAINED_AT_ONCE]))
        for name, clause in plan.signals.items():
            for match in index.rank(within(clause, pages), _EXPLAINED_AT_ONCE).matches:
                shares[match.url][name] = round(match.score, 3)
    return shares


def hits_for(
    index: Index, query: Query, matches: Sequence[Match], explanations: dict[str, dict[str, float]]
) -> list[Hit]:
    pages = index.get([match.url for match in matches])
    reading_for = cache(partial(read, query))
    hits = []
    for match in matches:
        if not (page := pages.get(match.url)):  # removed a moment ago
            continue
        reading = reading_for(analyzer_for(page.lang).stemmer)
        snippet = snippet_of(page, reading)
        fragment = quote(snippet.anchor, safe="/?:@!$&'()*+,;=")
        hits.append(
            Hit(
                url=page.url,
                link=f"{page.url}#{fragment}" if fragment else page.url,
                title=page.title or page.url,
                title_highlights=highlights_in(page.title, page.lang, reading),
                section=snippet.section,
                score=round(match.score, 3),
                fragments=snippet.fragments,
                lang=page.lang,
                fetched_at=page.fetched_at,
                explanation=explanations.get(page.url),
            )
        )
    return hits
