"""Whether a word that no page has is a typo of one that a page has, or a right word that the site lacks."""

import re
from collections.abc import Collection, Sequence

from searchcrawler.analysis import words
from searchcrawler.analysis.frequency import lists_rare_words, zipf
from searchcrawler.analysis.stemmers import BY_LANGUAGE

# On the Zipf scale. Even the commonest misspellings, such as "recieve", are rarer than this.
_COMMON = 3.0
# A misspelling is far rarer than its word. A rare word may have any neighbour.
_RARER_BY = 1.8
# Letters. Most short strings are one edit from some word.
_SHORT, _MEDIUM, _LONG = 4, 6, 8
_DOUBLED = re.compile(r"(.)\1+")
_VOWEL = re.compile("[aeiouy]")


def is_common(word: str, langs: Collection[str]) -> bool:
    return any(zipf(word, lang) >= _COMMON for lang in langs)


def main_languages(stemmers: Sequence[str]) -> set[str]:
    """English, and the language of most pages."""
    return {"en", *(lang for lang, stemmer in BY_LANGUAGE.items() if stemmer in stemmers[:1])}


def is_slip(typed: str, meant: str) -> bool:
    """A letter dropped or doubled, or two swapped, which people do more often than they hit a wrong key."""
    is_undoubled = _DOUBLED.sub(r"\1", typed) == _DOUBLED.sub(r"\1", meant)
    return len(meant) > len(typed) or sorted(meant) == sorted(typed) or is_undoubled


def is_typo(typed: str, meant: str, edits: int, lang: str, *, fits: bool, may_be_name: bool) -> bool:
    """`lang` is that of a page with `meant`. It `fits` if a page has it beside a neighbour from the query."""
    langs = {lang, "en"}  # English terms are used in every language
    listed, usual = (max(zipf(word, one) for one in langs) for word in (typed, meant))
    typed, meant = words.fold(typed), words.fold(meant)
    if listed >= _COMMON or _may_be_derived(typed, meant, lang):
        return False
    slip, is_long = is_slip(typed, meant), len(typed) >= _LONG
    if edits > 1:
        return not listed and lists_rare_words(lang) and is_long and (slip or fits) and not may_be_name
    if not lists_rare_words(lang):  # so that it may be any rare word
        return slip and (fits or is_long) and not may_be_name
    if listed:  # the lists come from the web, with its misspellings
        is_by_ear = is_long and _VOWEL.sub("a", typed) == _VOWEL.sub("a", meant)
        is_likely = usual - listed >= _RARER_BY and len(typed) >= _MEDIUM and not may_be_name
        return (slip or is_by_ear) and (is_likely or (fits and usual - listed >= _RARER_BY / 2))
    if slip:
        return fits or len(typed) >= _SHORT
    return (fits or len(typed) >= _MEDIUM) and not may_be_name


def _may_be_derived(typed: str, meant: str, lang: str) -> bool:
    """No list has every inflected form, nor every name that adds a letter to a word, as `mysqld` does."""
    if lang != "en":
        stem = min(len(typed), len(meant)) - 1
        return typed[0] != meant[0] or typed[:stem] == meant[:stem]
    return not is_slip(typed, meant) and (typed[0] != meant[0] or typed.startswith(meant))
