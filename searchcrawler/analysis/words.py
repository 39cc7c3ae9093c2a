"""What a word is, and when two spellings are the same word."""

import re
import unicodedata

MAX_WORD = 64
DOUBLE_QUOTES = '"“”„‟«»＂'

# Scripts written without spaces (Thai, Lao, Myanmar, Khmer, kana, Han), and Hangul, whose particles
# join their words. Each character is a word, and a query asks for neighbours.
_UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u3096\u30a1-\u30fa"
    "\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
)
# `\w` leaves out combining marks, which would split a Hindi word at each vowel.
_ACCENTS = "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670"
_INDIC = "\u0900-\u0963\u0966-\u0df3"
_INVISIBLE = "\u00ad\u200c\u200d\u2060"
_SHARP = r"[A-Za-z](?:\+\+|#(?![A-Za-z0-9]))"  # C++ and C# are not C

WORD = re.compile(
    rf"{_SHARP}|(?:[^\W_{_UNSPACED}]+|[{_INDIC}]+|(?<=\S)[{_ACCENTS}{_INVISIBLE}]+)+|[{_UNSPACED}]"
)
_ASCII_WORD = re.compile(rf"{_SHARP}|[a-z0-9]+")
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_ACCENT = re.compile(f"(?!(?<=и)\u0306)[{_ACCENTS}]")  # й is a letter of its own
_DROP_INVISIBLE = dict.fromkeys(map(ord, _INVISIBLE))
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
_IDENTIFIER = re.compile(r"(?:(?<![\w-])--?)?\w+(?:(?:[./-]|::)\w+)*(?:(?<=\w\w)\+\+)?")


def lower(text: str) -> str:
    """Without case, full-width forms, ligatures and invisible characters, but with accents."""
    if text.isascii():
        return text.lower()
    # NFKC would glue the letters TM to the word before.
    text = text.replace("™", " ").replace("İ", "i").translate(_DROP_INVISIBLE)
    return unicodedata.normalize("NFKC", text).casefold()


def unaccent(lowered: str) -> str:
    if lowered.isascii():
        return lowered
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", lowered))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def fold(text: str) -> str:
    return unaccent(lower(text))


def split(lowered: str) -> list[str]:
    """The words, with their accents."""
    if lowered.isascii():
        words = _ASCII_WORD.findall(lowered)
    else:
        words = [word for word in WORD.findall(lowered) if unaccent(word)]
    return words if len(lowered) <= MAX_WORD else [word[:MAX_WORD] for word in words]


def identifiers(folded: str) -> list[str]:
    """Names whose punctuation matters: `os.path.join`, `snake_case`, `--dry-run`."""
    found = []
    for name in _IDENTIFIER.findall(folded):
        if not name.isalnum() and len(name) <= MAX_WORD:
            found.append(name)
            if "_" in name and "." in name:
                found += [part for part in name.split(".") if "_" in part]
    return found


def is_unspaced(word: str) -> bool:
    return _UNSPACED_CHARACTER.match(word) is not None
