"""Words that say too little to be required of a page. They are in lower case, with their accents."""

from collections.abc import Callable
from functools import cache

import tantivy

# Tantivy's English list lacks the pronouns and auxiliaries that questions are made of.
_ENGLISH = """
    a about am an and are as at be been but by can could d did do does for from had has have how i if
    in into is it its ll m me my of on or our re s should so t than that the their them then there these
    they this those to us ve was we were what when where which who why will with would you your
"""
ENGLISH = frozenset(_ENGLISH.split())
LISTED_BY_TANTIVY = {
    "danish": "da", "dutch": "nl", "finnish": "fi", "french": "fr", "german": "de", "hungarian": "hu",
    "italian": "it", "norwegian": "no", "portuguese": "pt", "russian": "ru", "spanish": "es", "swedish": "sv",
}  # fmt: skip


def stop_words_among(words: list[str], language: str) -> list[str]:
    """`language` is a stemmer's name."""
    if language == "english":
        return [word for word in words if word in ENGLISH]
    if language not in LISTED_BY_TANTIVY:
        return []
    others = set(_without_stop_words(language)(" ".join(words)))
    return [word for word in words if word not in others]


@cache
def _without_stop_words(language: str) -> Callable[[str], list[str]]:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    return builder.filter(tantivy.Filter.stopword(language)).build().analyze
