"""The further tokens by which a word is found: its parts, and the word without its prefixes."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

# Stemmers of the languages that write a compound as one word.
COMPOUNDING = frozenset(
    {"danish", "dutch", "estonian", "finnish", "german", "hungarian", "norwegian", "swedish"}
)
SHORTEST_PART = 4  # letters of a compound that are searched for
_SHORTEST_FIRST_PART = 3  # fewer letters are most often a prefix, as in "gestern"

_NAME = re.compile(r"[^\W_]{4,64}")
_CAMEL_CASE = re.compile(r"(?<=a)(?=A)|(?<=A)(?=Aaa)")  # of a name's shape; `URLs` is one part
_SHAPES = {code: "A" if chr(code).isupper() else "a" for code in range(0x590)}  # Latin, Greek and Cyrillic
_MAX_PARTS = 8
_HALF_SPACE = "\u200c"  # between the parts of a Persian word
HYPHENATED = re.compile(r"(?<![\w‐-])[^\W\d_][^\W_]{0,20}(?:[-‐][^\W_]{1,20}){1,2}(?![\w‐-])")
# As in can't, a Hebrew acronym, U.S.A. and H.264.
SHORTENED = re.compile(
    r"(?<![\w.])[^\W\d_](?:[^\W\d_]{0,20}['’״׳][^\W\d_]{1,20}|(?:\.[^\W\d_]){1,4}(?!\w)|\.\d{1,4})"
)
JOINERS = "-‐'’.״׳\""
_HEBREW_QUOTE = re.compile('"(?<=[א-ת]")(?=[א-ת])')
_HEBREW_PREFIXES = re.compile("ו?(?:[כמ]?ש)?(?:[בלכ]|מ?ה?)")  # and, that, in, to, as, from, the
_ARABIC_PREFIXES = re.compile("[وف]")  # "and" and "so", which hide the article from the stemmer
SHORTEST_UNPREFIXED = 3


def camel_case_parts(chunk: str) -> list[str]:
    """`parseHTTPHeader` has "parse", "HTTP" and "Header". A plain word has none."""
    return [part for parts in _camel_case_names(chunk) for part in parts]


def _camel_case_names(chunk: str) -> Iterator[list[str]]:
    for name in _NAME.findall(chunk):
        is_mixed = not name[1:].islower() and not name.isupper()
        if is_mixed and (cuts := [cut.start() for cut in _CAMEL_CASE.finditer(name.translate(_SHAPES))]):
            yield [name[start:end] for start, end in pairwise([0, *cuts, len(name)])]


def parts_of(chunk: str) -> list[str]:
    """The parts of its words in lower case. Those of camelCase also come in every shorter run, as "httpheader"."""
    found = chunk.split(_HALF_SPACE) if _HALF_SPACE in chunk else []
    for parts in _camel_case_names(chunk):
        for length in range(1, len(parts) if len(parts) <= _MAX_PARTS else 2):
            found += [
                "".join(parts[start : start + length]).lower() for start in range(len(parts) - length + 1)
            ]
    return found


def accent_marker(form: str) -> str:
    """The token of a page that writes this form with accents."""
    return f"{form}´"


def with_hebrew_quotes(text: str) -> str:
    """Within a Hebrew word, a double quote stands for the sign of an acronym."""
    return text if text.isascii() else _HEBREW_QUOTE.sub("״", text)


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
    """Every reading of a Hebrew or Arabic word's first letters as prefixes, since they may also be its own."""
    if not "א" <= form[0] <= "ي":
        return []
    prefixes = _HEBREW_PREFIXES if form[0] <= "ת" else _ARABIC_PREFIXES
    return [
        form[length:] for length in range(1, min(5, len(form) - 1)) if prefixes.fullmatch(form, 0, length)
    ]
