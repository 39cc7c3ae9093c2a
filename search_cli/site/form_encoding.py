"""Reads a form that was sent in its page's encoding, as one without `accept-charset` is.

Nothing in the request names that encoding, so the collection's words decide, or else the reader's language.
"""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode

Pairs = list[tuple[str, str]]

# The legacy encodings that browsers know, commonest first, with the languages that are written in each.
_ENCODINGS = {
    "cp1252": "en de fr es it pt nl sv da no nb fi",
    "cp1251": "ru uk be bg mk sr",
    "cp1250": "pl cs sk hu ro hr sl",
    "iso8859_2": "pl cs sk hu ro hr sl",
    "iso2022_jp": "ja",
    "cp932": "ja",
    "euc_jp": "ja",
    "gb18030": "zh",
    "big5hkscs": "zh",
    "cp949": "ko",
    "cp1254": "tr",
    "cp1253": "el",
    "iso8859_7": "el",
    "cp1255": "he",
    "cp1256": "ar fa ur",
    "cp1257": "lt lv et",
    "cp874": "th",
    "koi8_u": "ru uk",
    "iso8859_15": "",
}
_REFERENCE = re.compile(r"&#(\d{3,7});")  # what a browser sends for a character that the encoding lacks
_ESCAPE = "\x1b"  # only this tells ISO-2022-JP from ASCII
_MOST_TRIED_WORDS = 4
_NAMES = (
    "q",
    "site",
    "filter",
    "sort",
    "exact",
    "page",
)  # what a link adds, such as `utm_term`, tells nothing


def in_utf8(query_string: str, languages: Sequence[str], is_found: Callable[[str], bool]) -> str:
    """The page's parameters in UTF-8. `is_found` says whether a page has all the words of a text."""
    if (as_utf8 := next(_decoded(query_string, ["utf-8"]), None)) is not None:
        return urlencode(as_utf8)
    codes = {tag.partition("-")[0] for tag in languages[:1]}
    likeliest = sorted(_ENCODINGS, key=lambda encoding: codes.isdisjoint(_ENCODINGS[encoding].split()))
    candidates = list(_decoded(query_string, likeliest))
    found = (one for one in candidates if is_found(_telling_words(one)))
    return urlencode(next(found, candidates[0])) if candidates else query_string


def _decoded(query_string: str, encodings: Sequence[str]) -> Iterator[Pairs]:
    """In each of the encodings that the bytes fit."""
    raw = [pair for pair in parse_qsl(query_string, encoding="latin-1") if pair[0] in _NAMES]
    for encoding in encodings:
        with suppress(UnicodeError):
            texts = [(name, value.encode("latin-1").decode(encoding)) for name, value in raw]
            if not any(_ESCAPE in text for _, text in texts):
                yield [(name, _REFERENCE.sub(_letter, text)) for name, text in texts]


def _letter(reference: re.Match[str]) -> str:
    """A reference to anything else, such as `&#160;`, is likelier to be what the reader looks for."""
    character = chr(min(int(reference[1]), sys.maxunicode))
    is_letter = unicodedata.category(character)[0] in "LM" and not character.isascii()
    return character if is_letter else reference[0]


def _telling_words(parameters: Pairs) -> str:
    """Those of the query that differ between encodings."""
    words = [word for word in dict(parameters).get("q", "").split() if not word.isascii()]
    return " ".join(words[:_MOST_TRIED_WORDS])
