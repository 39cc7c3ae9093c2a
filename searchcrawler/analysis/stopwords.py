"""Words that say too little to be required of a page. They are in lower case, with their accents."""

from collections.abc import Callable
from functools import cache, lru_cache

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


def is_stop_word(word: str, language: str) -> bool:
    """`language` is a stemmer's name. English ones count everywhere, or a half-translated page
    would win an English question on "how" and "do"."""
    return word in ENGLISH or (language != "english" and language in languages_with(word))


def foreign_stop_words(words: set[str]) -> set[str]:
    """Those that Tantivy lists for any language."""
    return words.difference(_without_stop_words(*LISTED_BY_TANTIVY)(" ".join(words)))


@lru_cache(maxsize=8192)
def languages_with(word: str) -> tuple[str, ...]:
    if not foreign_stop_words({word}):
        return ()
    return tuple(language for language in LISTED_BY_TANTIVY if not _without_stop_words(language)(word))


@cache
def _without_stop_words(*languages: str) -> Callable[[str], list[str]]:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    for language in languages:
        builder = builder.filter(tantivy.Filter.stopword(language))
    return builder.build().analyze
