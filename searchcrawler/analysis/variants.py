"""The further tokens by which a word is found: its parts, and the word without its prefixes."""

import re
from collections.abc import Iterable

# Stemmers of the languages that write a compound as one word.
COMPOUNDING = frozenset(
    {"danish", "dutch", "estonian", "finnish", "german", "hungarian", "norwegian", "swedish"}
)
SHORTEST_PART = 4  # letters of a compound that are searched for
_SHORTEST_FIRST_PART = 3

_LETTERS = re.compile(r"[^\W\d_]{4,64}")
_CAMEL_CASE = re.compile(r"(?<=a)(?=A)|(?<=A)(?=Aaa)")  # of a word's shape; `URLs` is one part
HYPHENATED = re.compile(r"(?<![\w‐-])[^\W\d_][^\W_]{0,20}(?:[-‐][^\W_]{1,20}){1,2}(?![\w‐-])")
CONTRACTED = re.compile(r"(?<!\w)[^\W\d_]{1,20}['’][^\W\d_]{1,20}")
JOINERS = "-‐'’"
_HEBREW_PREFIXES = re.compile("ו?(?:[כמ]?ש)?(?:[בלכ]|מ?ה?)")  # and, that, in, to, as, from, the
_SHORTEST_HEBREW_WORD = 3


def camel_case_parts(chunk: str) -> list[str]:
    """`parseHTTPHeader` has "parse", "HTTP" and "Header". A plain word has none."""
    parts = []
    for word in _LETTERS.findall(chunk):
        if not word[1:].islower() and not word.isupper():
            shape = "".join("A" if letter.isupper() else "a" for letter in word)
            cuts = [cut.start() for cut in _CAMEL_CASE.finditer(shape)]
            parts += [word[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True) if cuts]
    return parts


def joined(text: str) -> str:
    for joiner in JOINERS:  # quicker than a table
        text = text.replace(joiner, "")
    return text


def compound_tails(forms: Iterable[str]) -> set[str]:
    """Each long word from every place where a part can start, so that a search by prefix finds any part.

    This needs no dictionary, which would lack a site's own words.
    """
    return {
        form[start:]
        for form in forms
        if len(form) >= _SHORTEST_FIRST_PART + SHORTEST_PART and form.isalpha()
        for start in (0, *range(_SHORTEST_FIRST_PART, len(form) - SHORTEST_PART + 1))
    }


def without_prefixes(form: str) -> list[str]:
    """Every reading of a Hebrew word's first letters as prefixes, since they may also be its own."""
    if not "א" <= form[0] <= "ת":
        return []
    lengths = range(1, min(5, len(form) - _SHORTEST_HEBREW_WORD + 1))
    return [form[length:] for length in lengths if _HEBREW_PREFIXES.fullmatch(form, 0, length)]
