"""The snippet of a hit that was found by meaning: its nearest passage."""

from searchcrawler.extract.page import Page
from searchcrawler.index.vectors import EmbeddedPassage
from searchcrawler.search.analyzed_query import AnalyzedQuery
from searchcrawler.search.places import section_at
from searchcrawler.search.results import Fragment
from searchcrawler.search.sentences import is_between_sentences, line_at
from searchcrawler.search.snippets import Snippet, highlights_in


def passage_snippet(page: Page, passage: EmbeddedPassage, analyzed: AnalyzedQuery) -> Snippet:
    start, end = passage.start, min(passage.end, len(page.text))
    section = section_at(page, end - 1)
    for heading in page.sections:  # the hit shows its section anyway
        if heading.level and heading.start == start and (after := line_at(page.text, start)[1] + 1) < end:
            start = after
    pieces = (page.text[max(a, start) : min(b, end)] for a, b in page.main or [(start, end)])
    text = " ".join(" ".join(pieces).split())
    cuts = (not is_between_sentences(page.text, place) for place in (start, end))
    fragment = Fragment(text, highlights_in(text, page.lang, analyzed), *cuts)
    return Snippet((fragment,), section.heading if section else "", section.anchor if section else "")
