"""The words of text without spaces as a reader sees them, and which of them are particles."""

import re
from itertools import groupby

from searchcrawler.analysis import words
from searchcrawler.analysis.stopwords import is_stop_word

_KATAKANA = re.compile("[ァ-ー]+")
_KANA = re.compile("[ぁ-ー]")
_ENDING = re.compile("[ぁ-ゖ]{1,2}")
_BEFORE_A_WORD = frozenset("のをがはにでとへもや")  # Japanese case particles
# In Japanese several of these are words of their own, such as "capital" and "meeting".
_CHINESE = frozenset("很也都就还還着著过過得地呀嘛么麼而及从從对對为為于於向个個有会會要能")


def whole_words(run: str) -> list[tuple[str, bool]]:
    """Each word, and whether it is a particle or another stop word."""
    found: list[tuple[str, bool]] = []
    is_japanese = _KANA.search(run) is not None
    for word in _with_whole_loanwords(words.split(run)):
        # The dictionary cuts a verb's ending into pieces. Where a word can start, so few letters may be a noun.
        is_ending = bool(found and found[-1][0] not in _BEFORE_A_WORD and _ENDING.fullmatch(word))
        is_chinese = not is_japanese and word in _CHINESE
        found.append((word, is_ending or is_chinese or is_stop_word(word, "english")))
    return found


def _with_whole_loanwords(cut: list[str]) -> list[str]:
    """The dictionary cuts a loanword that it lacks into pieces, so a run of katakana stays together."""
    return [
        word
        for is_katakana, group in groupby(cut, lambda word: bool(_KATAKANA.fullmatch(word)))
        for word in (["".join(group)] if is_katakana else group)
    ]
