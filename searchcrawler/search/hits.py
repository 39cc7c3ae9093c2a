"""From matches to hits that can be shown."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from searchcrawler.analysis.analyzer import analyzer_for
from searchcrawler.analysis.language import language_of
from searchcrawler.index.interface import Index, Match
from searchcrawler.index.vectors import EmbeddedPassage
from searchcrawler.search.analyzed_query import AnalyzedQuery
from searchcrawler.search.results import Hit
from searchcrawler.search.semantic.snippets import passage_snippet
from searchcrawler.search.snippets import highlights_in, snippet_of
from searchcrawler.urls.normalize import link_to


def hits_for(
    index: Index,
    matches: Sequence[Match],
    analyzed_for: Callable[[str], AnalyzedQuery],
    passages: Mapping[str, EmbeddedPassage],
) -> list[Hit]:
    """`analyzed_for` gives the query for a stemmer's name. `passages` are shown in place of snippets."""
    pages = index.get([match.url for match in matches])
    langs = index.stored(list(pages), "stored_lang")
    hits = []
    for match in matches:
        if not (page := pages.get(match.url)):  # damaged, or removed a moment ago
            continue
        page = replace(page, lang=langs[page.url] if page.url in langs else language_of(page))
        analyzed = analyzed_for(analyzer_for(page.lang).stemmer)
        passage = passages.get(match.url)
        snippet = passage_snippet(page, passage, analyzed) if passage else snippet_of(page, analyzed)
        hits.append(
            Hit(
                url=page.url,
                link=link_to(page.url, snippet.anchor),
                title=page.title or page.url,
                title_highlights=highlights_in(page.title, page.lang, analyzed),
                section=snippet.section,
                score=round(match.score, 3),
                fragments=snippet.fragments,
                description=page.description,
                date=page.date or None,
                type=page.type,
                fields={name: list(values) for name, values in page.fields.items()},
                lang=page.lang,
                fetched_at=page.fetched_at,
            )
        )
    return hits
