"""Completes the word that is being typed, from the pages that match the words before it."""

import re
from collections import Counter

from searchcrawler.analysis import words
from searchcrawler.extract.page import Page
from searchcrawler.index.clauses import And, Boost, Clause, ConstantScore, Prefix
from searchcrawler.index.interface import Index
from searchcrawler.search.filters import parse_for
from searchcrawler.search.folding import rank_groups
from searchcrawler.search.planning import strict_plan

_SHORTEST = 2
_SAMPLE_PAGES = 12
_SAMPLE_CHARACTERS = 100_000  # of each page
_LAST_WORD = re.compile(r"[^\W_]+$")
_AFTER_THE_SAME_WORD = 4
_PROMINENCE = {"title": 8, "headings": 3}  # against 1 for the text


def suggest(index: Index, stemmers: list[str], typed: str, limit: int) -> list[str]:
    query = parse_for(index, typed)
    last = _LAST_WORD.search(query.text)
    if not last or not any(0 <= last.start() - part.start < len(part.text) for part in query.parts):
        return []
    before, start = query.text[: last.start()], words.fold(last[0])
    # After `os.path.`, only what follows those very characters completes it.
    joined = re.split(r'[\s"]|title:', before)[-1].lower()
    if not start or len(joined + start) < _SHORTEST or len(start) > words.MAX_WORD:
        return []
    required: list[Clause] = [ConstantScore(Prefix("forms", start), 1)]
    if context := strict_plan(parse_for(index, before), stemmers):
        required.append(context.clause)
    prominent = tuple(Boost(Prefix(field, start), weight) for field, weight in _PROMINENCE.items())
    sample = rank_groups(index, And(tuple(required), prominent), _SAMPLE_PAGES)
    previous = "".join(before.lower().split()[-1:]) if not joined else ""
    votes: Counter[str] = Counter()
    for page in index.get([match.url for match in sample.matches]).values():
        for text, weight in _texts(page):
            for word in _completions(text, joined, start):
                votes[word] += weight * (
                    _AFTER_THE_SAME_WORD if previous and f"{previous} {word}" in text else 1
                )
    return [before + word for word in sorted(votes, key=lambda word: (-votes[word], word))[:limit]]


def _texts(page: Page) -> list[tuple[str, int]]:
    return [
        (page.title.lower(), _PROMINENCE["title"]),
        ("\n".join(section.heading for section in page.sections).lower(), _PROMINENCE["headings"]),
        (f"{page.metadata_text}\n{page.text}"[:_SAMPLE_CHARACTERS].lower(), 1),
    ]


def _completions(text: str, joined: str, start: str) -> list[str]:
    likely = " ".join([chunk for chunk in set(text.split()) if start in chunk or not chunk.isascii()])
    found = set(re.findall(rf"(?<!\w){re.escape(joined)}(\w+)", likely))
    return [word for word in found if words.fold(word).startswith(start) and len(word) <= words.MAX_WORD]
