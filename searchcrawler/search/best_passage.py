"""Scores a page by its one passage that has the most of the query."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from itertools import accumulate

from searchcrawler.index.interface import Index
from searchcrawler.search.matching import compound_parts
from searchcrawler.search.ranking import QueryPlan
from searchcrawler.search.vocabulary import words_in
from searchcrawler.search.weights import WEIGHTS

_SATURATION = 1.2  # BM25's k1. Passages are about equally long, so length does not count.
_Needle = tuple[re.Pattern[str], float]


def best_passages(index: Index, plan: QueryPlan, urls: Sequence[str]) -> dict[str, float]:
    needles_for = cache(partial(_needles, plan))
    if not urls or all(len(needles_for(branch.stemmers[0])) <= 1 for branch in plan.branches):
        return {}  # one word has no company to keep
    scores = {}
    for url, stored in index.stored(urls, "passages").items():
        stemmer, _, passages = stored.partition(" \n")
        if score := _best(passages, needles_for(stemmer)):
            scores[url] = WEIGHTS["best passage"] * score
    return scores


def _needles(plan: QueryPlan, stemmer: str) -> list[_Needle]:
    """What each word looks like in the stored terms, and its rarity."""
    analyzed = plan.branch_for(stemmer).analyzed
    found: dict[str, float] = {}
    for unit in analyzed.units:
        for word in words_in(unit):
            text = f" {word.stem} "
            if unit.is_prefix and word is unit.words[-1]:
                text = text.rstrip()
            elif analyzed.has_compounds and word.stem in compound_parts(word):
                text = word.stem
            found[text] = plan.rarity[word.stem]
            if word.accented:
                found[text] /= 2
                found[f" {word.accented} "] = plan.rarity[word.accented] / 2
    return [(re.compile(re.escape(text)), rarity) for text, rarity in found.items()]


def _best(passages: str, needles: list[_Needle]) -> float:
    ends = list(accumulate(len(line) + 1 for line in passages.split("\n")))
    number_at = partial(bisect, ends)
    scores = [0.0] * len(ends)
    for needle, rarity in needles:
        for number, count in Counter(map(number_at, map(re.Match.start, needle.finditer(passages)))).items():
            scores[number] += rarity * count * (_SATURATION + 1) / (count + _SATURATION)
    return max(scores)
