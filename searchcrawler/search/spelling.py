"""Corrects the words of a query that occur nowhere."""

import re
from collections import Counter
from collections.abc import Iterator

from searchcrawler.analysis import words
from searchcrawler.analysis.analyzer import analyzer_named
from searchcrawler.index.clauses import And, Clause, ConstantScore, Fuzzy, Or, Term, in_order
from searchcrawler.index.interface import Index
from searchcrawler.search.folding import rank_groups
from searchcrawler.search.query import Query

_SHORTEST = 3
_SHORTEST_FOR_TWO_EDITS = 7
_MAX_WORDS = 12
_MAX_CORRECTIONS = 3
_SAMPLE_PAGES = 8
_SNAKE_CASE = re.compile(r"-?[a-z][a-z0-9]*(?:_[a-z0-9]+)+", re.IGNORECASE | re.ASCII)


def corrected(query: Query, index: Index, stemmers: list[str]) -> str | None:
    """The query's text with those words replaced, or None if there is nothing to correct."""
    typed = [(start, word) for start, word in _correctable(query) if len(word) <= words.MAX_WORD][:_MAX_WORDS]
    occurrences = {word: _in_any_form(word, stemmers) for _, word in typed}
    counts = dict(zip(occurrences, index.count(list(occurrences.values())), strict=True))
    context = tuple(occurrences[word] for word, count in counts.items() if count)
    unknown = [word for word, count in counts.items() if not count][:_MAX_CORRECTIONS]
    corrections = {
        word: new for word in unknown if (new := _nearest(words.fold(word).lstrip("-"), context, index))
    }
    text = query.text
    for start, word in reversed(typed):
        text = text[:start] + corrections.get(word, word) + text[start + len(word) :]
    return text if corrections else None


def _correctable(query: Query) -> Iterator[tuple[int, str]]:
    """Unquoted words with their offsets. A `snake_case` name is one word; numbers and flags are none."""
    for part in query.parts:
        if part.quoted:
            continue
        if _SNAKE_CASE.fullmatch(part.text):
            yield part.start, part.text
        elif not part.text.startswith("-"):
            for found in words.WORD.finditer(part.text):
                if len(found[0]) >= _SHORTEST and found[0].isalpha():
                    yield part.start + found.start(), found[0]


def _in_any_form(word: str, stemmers: list[str]) -> Clause:
    lowered = words.lower(word)
    if "_" in word:
        return in_order("forms", tuple(words.split(lowered)))
    stems = {analyzer_named(stemmer).word(lowered).stem for stemmer in stemmers}
    places = [Term(field, stem) for stem in sorted(stems) for field in ("main", "boilerplate", "anchors")]
    return Or((Term("forms", words.unaccent(lowered)), *places))


def _nearest(form: str, context: tuple[Clause, ...], index: Index) -> str | None:
    """Finds pages with a similar word, best those with the query's other words, and takes that word from their text."""
    field, letter = ("identifiers", r"\w") if "_" in form else ("forms", r"[^\W_]")
    for edits in (1, 2) if len(form) >= _SHORTEST_FOR_TWO_EDITS else (1,):
        hints = (*context, Fuzzy("title", form, edits))
        sample = rank_groups(index, And((ConstantScore(Fuzzy(field, form, edits), 1),), hints), _SAMPLE_PAGES)
        pages_with: Counter[str] = Counter()
        for page in index.get([match.url for match in sample.matches]).values():
            chunks = set(f"{page.title} {page.text} {page.metadata_text}".lower().split())
            pages_with.update(_similar(form, set(re.findall(f"{letter}+", " ".join(chunks))), edits))
        if pages_with:
            return max(sorted(pages_with), key=lambda word: pages_with[word] * _likelihood(form, word))
    return None


def _similar(form: str, vocabulary: set[str], edits: int) -> list[str]:
    from rapidfuzz.distance import OSA  # most searches have nothing to correct

    return [
        word
        for word in vocabulary
        if abs(len(word) - len(form)) <= edits and 0 < OSA.distance(form, words.fold(word)) <= edits
    ]


def _likelihood(typed: str, meant: str) -> float:
    """People drop or swap letters more often than they hit a wrong key, and seldom miss the first."""
    slip = len(meant) > len(typed) or sorted(meant) == sorted(typed)
    return (4 if slip else 1) * (2 if meant[0] == typed[0] else 1)
