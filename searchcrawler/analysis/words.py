"""What a word is, and when two spellings are the same word."""

import re
import unicodedata

MAX_WORD = 64
DOUBLE_QUOTES = '"“”„‟«»＂'

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han. A dictionary finds their words.
_NO_SPACES = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u3096\u30a1-\u30fa"
    "\u30fc\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
)
_HANGUL = "\uac00-\ud7a3"
# As a word's ends are never sure in these, each character is a form of its own, and any run of them can be found.
_UNSPACED = _NO_SPACES + _HANGUL
# `\w` leaves out combining marks, which would split a Hindi word at each vowel.
_ACCENTS = "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670"
_INDIC = "\u0900-\u0963\u0966-\u0df3"
_INVISIBLE = "\u00ad\u200c\u200d\u2060"
_SHARP = r"[A-Za-z](?:\+\+|#(?![A-Za-z0-9]))"  # C++ and C# are not C

_SPACED = rf"{_SHARP}|(?:[^\W_{_UNSPACED}]+|[{_INDIC}]+|(?<=\S)[{_ACCENTS}{_INVISIBLE}]+)+"
WORD = re.compile(f"{_SPACED}|[{_UNSPACED}]")  # what has one form
_WORD_OR_RUN = re.compile(f"({_SPACED}|[{_HANGUL}]{{1,{MAX_WORD}}})|([{_NO_SPACES}]+)")
_ASCII_WORD = re.compile(rf"{_SHARP}|[a-z0-9]+")
UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
SPACED_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_INDIC}])"
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_ACCENT = re.compile(f"(?!(?<=и)\u0306)[{_ACCENTS}]")  # й is a letter of its own
_DIGIT_ZEROS = (0x660, 0x6F0, *range(0x966, 0xDE7, 0x80), 0xE50, 0xED0, 0x1040, 0x17E0)
# Characters that depend on the keyboard. Both stemmers take the Arabic yeh and kaf.
_SAME_CHARACTERS = {
    **dict.fromkeys(map(ord, _INVISIBLE)),
    **{zero + digit: str(digit) for zero in _DIGIT_ZEROS for digit in range(10)},
    **str.maketrans({"ی": "ي", "ک": "ك", "ۀ": "ه", "ʼ": "’", "İ": "i"}),
}
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "ى": "ي"}
)
_FOOTNOTE_MARK = re.compile(r"[¹²³⁰⁴-⁹](?<=[^\W\d]{4})[¹²³⁰⁴-⁹]*")  # but not the power in km²
_IDENTIFIER = re.compile(r"(?:(?<![\w-])--?)?\w+(?:(?:[./-]|::)\w+)*(?:(?<=\w\w)\+\+)?")


def lower(text: str) -> str:
    """Without case, full-width forms, ligatures and invisible characters, but with accents."""
    if text.isascii():
        return text.lower()
    # NFKC would glue a footnote mark or TM to the word before, and it splits a vowel that the dictionaries have whole.
    text = unicodedata.normalize("NFKC", _FOOTNOTE_MARK.sub("", text.replace("™", " "))).translate(
        _SAME_CHARACTERS
    )
    return (
        unicodedata.normalize("NFC", text)
        .casefold()
        .replace("\u0e4d\u0e32", "ำ")
        .replace("\u0ecd\u0eb2", "ຳ")
    )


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
        words = []
        for word, run in _WORD_OR_RUN.findall(lowered):
            words += _by_dictionary(run) if run else [word] if unaccent(word) else []
    return words if len(lowered) <= MAX_WORD else [word[:MAX_WORD] for word in words]


def _by_dictionary(run: str) -> list[str]:
    from icu4py.breakers import WordBreaker  # slow to load, and most sites never need it

    return list(WordBreaker(run, "und"))


def forms_of(word: str) -> list[str]:
    """Of one result of `split`."""
    return list(word) if is_unspaced(word) else [unaccent(word)]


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
