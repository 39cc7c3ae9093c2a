"""Which stemmer a page's language has, and which one serves its words in other scripts."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

import Stemmer

VERSION = ".".join(Stemmer.version().split(".")[:2])

BY_LANGUAGE = {
    "ar": "arabic", "bs": "serbian", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german",
    "el": "greek", "en": "english", "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque",
    "fa": "persian", "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi", "hr": "serbian",
    "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian", "lt": "lithuanian",
    "nb": "norwegian", "ne": "nepali", "nl": "dutch", "nn": "norwegian", "no": "norwegian", "pl": "polish",
    "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian", "st": "sesotho", "sv": "swedish",
    "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
# For a word that is not in its page's script, or whose page has no stemmer.
_BY_SCRIPT = {
    "LATIN": "english", "CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic",
    "DEVANAGARI": "hindi", "ARMENIAN": "armenian", "TAMIL": "tamil",
}  # fmt: skip
# The scripts of each stemmer that has any but Latin.
_SCRIPTS = {name: (script,) for script, name in _BY_SCRIPT.items()} | {
    "nepali": ("DEVANAGARI",), "persian": ("ARABIC",), "serbian": ("LATIN", "CYRILLIC"), "yiddish": ("HEBREW",),
}  # fmt: skip
# Snowball has no Korean, whose particles and endings join their words. Some of those also end nouns, so they
# are stripped from longer words only, and again until none is left: then all forms of a noun end up alike.
_KOREAN_ENDINGS = re.compile(
    "(?<=.)(?:[은는을를]|으로|에서|에게|부터|까지|보다|처럼|입니다)$"
    "|(?<=..)(?:[이가의도만에로와과들]|이나|이란|합니다|됩니다|[하되][는고기여지]?|[한했된]다|해서)$"
)


def stem(word: str, stemmer: str) -> str:
    """`word` is in lower case, with its accents."""
    script = "LATIN" if word.isascii() else script_of(word[0])
    if script == "HANGUL":
        while (shorter := _KOREAN_ENDINGS.sub("", word)) != word:
            word = shorter
        return word
    name = stemmer if script in _SCRIPTS.get(stemmer, ("LATIN",)) else _BY_SCRIPT.get(script)
    return _snowball(name)(word) if name else word


def script_of(character: str) -> str:
    return "LATIN" if character.isascii() else unicodedata.name(character, "").partition(" ")[0]


@cache
def _snowball(name: str) -> Callable[[str], str]:
    stem_word: Callable[[str], str] = Stemmer.Stemmer(name, 0).stemWord  # the analyzer has the cache
    return stem_word
