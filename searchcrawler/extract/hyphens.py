"""Tells a word that was broken at a line's end from a compound that has a hyphen of its own."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from searchcrawler.extract.pdf_text import BREAK

_LINE_END = re.compile(r"(?<=\w)[-‐]\r?\n(?=\w)")
_SOFT_LINE_END = re.compile("\xad\r?\n")
_BROKEN = re.compile(rf"(?<!\w)(\w++){BREAK}(?=(\w*+))")
_PAIR = re.compile(r"(?<!\w)(?=(\w++[-‐]\w++))")
_WORD = re.compile(r"\w+")
_WRITE_COMPOUNDS_SOLID = frozenset({"da", "de", "fi", "hu", "is", "nl", "no", "sv"})
# Frequencies in the language at large.
_KNOWN, _COMMON = 5e-8, 1e-6
_SHORTEST_PART = 3


def without_breaks(pages: Sequence[str]) -> list[str]:
    pages = [_LINE_END.sub(BREAK, _SOFT_LINE_END.sub("", page)) for page in pages]
    evidence = _Evidence("\n".join(pages))

    def mend(found: re.Match[str]) -> str:
        return f"{found[1]}-" if evidence.has_hyphen(found[1], found[2]) else found[1]

    return [_BROKEN.sub(mend, page).replace(BREAK, "-") if BREAK in page else page for page in pages]


class _Evidence:
    """The document's own spelling decides, and then the language's. Each is gathered only when needed."""

    def __init__(self, text: str) -> None:
        self._text = text

    def has_hyphen(self, first: str, second: str) -> bool:
        solid = (first + second).casefold()
        as_one, as_two = self._spellings[solid], self._spellings[f"{first}-{second}".casefold()]
        if as_one or as_two:
            return as_two > as_one
        if not (first[-1] + second[:1]).isalpha() or first[-1].isupper() != second[:1].isupper():
            return not (first.istitle() and second.islower() and self._frequencies.get(solid, 0) >= _COMMON)
        if self._language in _WRITE_COMPOUNDS_SOLID or self._frequencies.get(solid, 0) >= _KNOWN:
            return False
        parts = (first.casefold(), second.casefold())
        return all(
            len(part) >= _SHORTEST_PART and self._frequencies.get(part, 0) >= _COMMON for part in parts
        )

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
