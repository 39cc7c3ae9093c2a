"""Corrects the words of a query that occur nowhere."""

import re
from collections import Counter

from searchcrawler.index import words
from searchcrawler.index.analysis import analyzer_named
from searchcrawler.index.clauses import All, Any, Clause, Flat, Fuzzy, Term
from searchcrawler.index.interface import Index
from searchcrawler.search.query import Query

_SHORTEST = 3
_SHORTEST_FOR_TWO_EDITS = 7
_MAX_WORDS = 16
_MAX_CORRECTIONS = 3
_SAMPLE_PAGES = 8


def corrected(query: Query, index: Index, stemmers: list[str]) -> str | None:
    """The query's text with those words replaced, or None if there is nothing to correct."""
    typed = [
        (part.start + found.start(), found[0])
        for part in query.parts
        if not part.quoted and not part.text.startswith("-")  # a flag is meant as typed
        for found in words.WORD.finditer(part.text)
        if len(found[0]) >= _SHORTEST and found[0].isalpha()
    ][:_MAX_WORDS]
    occurrences = {word: _in_any_form(word, stemmers) for _, word in typed}
    counts = dict(zip(occurrences, index.count(list(occurrences.values())), strict=True))
    context = tuple(occurrences[word] for word, count in counts.items() if count)
    unknown = [word for word, count in counts.items() if not count][:_MAX_CORRECTIONS]
    mended = {word: new for word in unknown if (new := _nearest(words.fold(word), context, index))}
    text = query.text
    for start, word in reversed(typed):
        text = text[:start] + mended.get(word, word) + text[start + len(word) :]
    return text if mended else None


def _in_any_form(word: str, stemmers: list[str]) -> Clause:
    lowered = words.lower(word)
    stems = {analyzer_named(stemmer).word(lowered)[0] for stemmer in stemmers}
    places = [Term(field, stem) for stem in sorted(stems) for field in ("main", "margins", "anchors")]
    return Any((Term("forms", words.unaccent(lowered)), *places))


def _nearest(form: str, context: tuple[Clause, ...], index: Index) -> str | None:
    """Finds pages with a similar word, best those with the query's other words, and reads it off them."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    for edits in (1, 2) if len(form) >= _SHORTEST_FOR_TWO_EDITS else (1,):
        hints = (*context, *(Fuzzy(field, form, edits) for field in ("title", "headings")))
        sample = index.rank(All((Flat(Fuzzy("forms", form, edits), 1),), hints), _SAMPLE_PAGES)
        similar_length = re.compile(
            rf"(?<![^\W_])[^\W_]{{{len(form) - edits},{len(form) + edits}}}(?![^\W_])"
        )
        pages_with: Counter[str] = Counter()
        for page in index.get([match.url for match in sample.matches]).values():
            vocabulary = set(
                similar_length.findall(" ".join(set(f"{page.title} {page.text}".lower().split())))
            )
            near = process.extract(
                form, vocabulary, scorer=OSA.distance, processor=words.fold, score_cutoff=edits, limit=None
            )
            pages_with.update(word for word, _, _ in near)
        if pages_with:
            return max(sorted(pages_with), key=lambda word: pages_with[word] * _likelihood(form, word))
    return None


def _likelihood(typed: str, meant: str) -> float:
    """People drop or swap letters more often than they hit a wrong key, and seldom miss the first."""
    slip = len(meant) > len(typed) or sorted(meant) == sorted(typed)
    return (4 if slip else 1) * (2 if meant[0] == typed[0] else 1)
