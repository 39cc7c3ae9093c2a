"""Tells a word that was broken at a line's end from a compound that has a hyphen of its own."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from searchcrawler.extract.files.pdf_text import BREAK

_LINE_END = re.compile(r"(?<=\w)[-‐]\r?\n(?=\w)")
_SOFT_LINE_END = re.compile("\xad\r?\n")
_BROKEN = re.compile(rf"(?<!\w)(\w++){BREAK}(?=(\w*+)(-?))")
_PAIR = re.compile(r"(?<!\w)(?=(\w++[-‐]\w++))")
_WORD = re.compile(r"\w+")
_WRITE_COMPOUNDS_SOLID = frozenset({"da", "de", "fi", "hu", "is", "nl", "no", "sv"})
# Frequencies in the language at large.
_KNOWN, _COMMON = 5e-8, 1e-6
_SYLLABLE = 3  # letters


def without_breaks(pages: Sequence[str]) -> list[str]:
    pages = [_LINE_END.sub(BREAK, _SOFT_LINE_END.sub("", page)) for page in pages]
    evidence = _Evidence("\n".join(pages))

    def mend(found: re.Match[str]) -> str:
        is_in_chain = "-" in (found.string[found.start() - 1 : found.start()], found[3])
        return (
            f"{found[1]}-" if evidence.has_hyphen(found[1], found[2], is_in_chain=is_in_chain) else found[1]
        )

    return [_BROKEN.sub(mend, page).replace(BREAK, "-") if BREAK in page else page for page in pages]


class _Evidence:
    """The document's own spelling decides, and then the language's. Each is gathered only when needed."""

    def __init__(self, text: str) -> None:
        self._text = text

    def has_hyphen(self, first: str, second: str, *, is_in_chain: bool) -> bool:
        """`is_in_chain` means that another hyphen joins one of them, as in `side-by-side`."""
        solid = (first + second).casefold()
        as_one, as_two = self._spellings[solid], self._spellings[f"{first}-{second}".casefold()]
        if as_one or as_two:
            return as_two > as_one
        last, following = first[-1], second[:1]
        if len(first) == 1 or not (last + following).isalpha() or (last.islower() and following.isupper()):
            return True
        if self._frequencies.get(solid, 0) >= _KNOWN:
            return False
        if is_in_chain or (len(first) > 1 and first.isupper() and following.islower()):
            return True
        return self._language not in _WRITE_COMPOUNDS_SOLID and self._is_word(first) and self._is_word(second)

    def _is_word(self, part: str) -> bool:
        """The lists have most short syllables too, as abbreviations."""
        least = _KNOWN if len(part) > _SYLLABLE else _COMMON
        return len(part) >= _SYLLABLE and self._frequencies.get(part.casefold(), 0) >= least

    @cached_property
    def _spellings(self) -> Counter[str]:
        text = self._text.casefold().replace("‐", "-")
        return Counter(_WORD.findall(text) + _PAIR.findall(text))

    @cached_property
    def _language(self) -> str:
        import gcld3

        middle = max(0, len(self._text) // 2 - 1_000)
        sample = self._text[middle : middle + 2_000]
        found = gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=2_000).FindLanguage(sample)
        return str(found.language) if found.is_reliable else "en"

    @cached_property
    def _frequencies(self) -> Mapping[str, float]:
        import wordfreq

        is_listed = self._language in wordfreq.available_languages()
        return wordfreq.get_frequency_dict(self._language if is_listed else "en")
