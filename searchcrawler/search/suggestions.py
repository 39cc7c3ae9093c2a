"""Completes the word that is being typed, from the pages that match the words before it."""

import re
from collections import Counter

from searchcrawler.index import words
from searchcrawler.index.clauses import All, Boost, Clause, Flat, Prefix
from searchcrawler.index.interface import Index
from searchcrawler.page import Page
from searchcrawler.search.query import parse
from searchcrawler.search.ranking import plan

_SHORTEST = 2
_SAMPLE_PAGES = 12
_SAMPLE_CHARACTERS = 100_000  # of each page
_LAST_WORD = re.compile(r"[^\W_]+$")
_PROMINENCE = {"title": 8, "headings": 3}  # against 1 for the text


def suggest(index: Index, stemmers: list[str], typed: str, limit: int) -> list[str]:
    query = parse(typed)
    last = _LAST_WORD.search(query.text)
    in_words = last and any(part.start <= last.start() < part.start + len(part.text) for part in query.parts)
    if not last or not in_words or len(last[0]) < _SHORTEST or len(last[0]) > words.MAX_WORD:
        return []
    before, start = query.text[: last.start()], words.fold(last[0])
    required: list[Clause] = [Flat(Prefix("forms", start), 1)]
    if context := plan(parse(before), stemmers):
        required.append(context.clause)
    prominent = tuple(Boost(Prefix(field, start), worth) for field, worth in _PROMINENCE.items())
    sample = index.rank(All(tuple(required), prominent), _SAMPLE_PAGES)
    # After `os.path.`, only what follows those very characters completes it.
    joined = re.split(r'[\s"]|title:', before)[-1].lower()
    votes: Counter[str] = Counter()
    for page in index.get([match.url for match in sample.matches]).values():
        votes.update(_completions(page, joined, start))
    return [before + word for word in sorted(votes, key=lambda word: (-votes[word], word))[:limit]]


def _completions(page: Page, joined: str, start: str) -> Counter[str]:
    headings = " ".join(section.heading for section in page.sections)
    word = re.compile(rf"(?<!\w){re.escape(joined)}(\w+)")
    votes: Counter[str] = Counter()
    for text, worth in (
        (page.title, _PROMINENCE["title"]),
        (headings, _PROMINENCE["headings"]),
        (page.text[:_SAMPLE_CHARACTERS], 1),
    ):
        chunks = set(text.lower().split())
        likely = " ".join([chunk for chunk in chunks if start in chunk or not chunk.isascii()])
        for found in set(word.findall(likely)):
            if words.fold(found).startswith(start) and len(found) <= words.MAX_WORD:
                votes[found] += worth
    return votes
