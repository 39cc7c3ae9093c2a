"""Words that say too little to be required of a page."""

from collections.abc import Callable
from functools import cache

import tantivy

# Tantivy's English list lacks the pronouns and auxiliaries that questions are made of.
_ENGLISH = """
    a about am an and are as at be been but by can could d did do does for from had has have how i if
    in into is it its ll m me my of on or our re s should so t than that the their them then there these
    they this those to us ve was we were what when where which who why will with would you your
"""
_LISTED_BY_TANTIVY = """
    danish dutch finnish french german hungarian italian norwegian portuguese russian spanish swedish
"""


@cache
def stop_word_test(stemmer: str) -> Callable[[str], bool]:
    """A test for a lower-case word with its accents."""
    if stemmer == "english":
        return frozenset(_ENGLISH.split()).__contains__
    if stemmer not in _LISTED_BY_TANTIVY.split():
        return lambda word: False
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
    analyze = builder.filter(tantivy.Filter.stopword(stemmer)).build().analyze
    return lambda word: not analyze(word)
