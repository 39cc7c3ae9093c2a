"""Text to tokens, for pages and queries alike.

Back ends only split at spaces, so they agree on every token, and one field holds every language.
"""

import re
from operator import itemgetter

import tantivy
from tantivy.tantivy import __version__ as tantivy_version

from searchcrawler.analysis import words

# Raise the number when the tokens of an existing field change. Stems change between Tantivy's releases.
VERSION = f"1, {tantivy_version.partition(',')[0]}"

_STEMMERS = {
    "ar": "arabic", "da": "danish", "de": "german", "el": "greek", "es": "spanish", "fi": "finnish",
    "fr": "french", "hu": "hungarian", "it": "italian", "nb": "norwegian", "nl": "dutch",
    "nn": "norwegian", "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sv": "swedish", "ta": "tamil", "tr": "turkish",
}  # fmt: skip
_MAX_CACHED_CHUNKS = 200_000  # over all languages
_SEPARATORS = (*",;()[]\"'", ". ", ".\n")
_LONGEST_CACHED = 80
_LONGEST_OPERATOR = 4
_LONGEST_LABEL = 8  # words
_DOTTED_NUMBER = re.compile(r"\.\d")

# What lies between two spaces gives stems, forms and identifiers, each joined by spaces.
# A form is a word without case or accents.
Tokens = tuple[str, str, str]
STEMS, FORMS, IDENTIFIERS = itemgetter(0), itemgetter(1), itemgetter(2)


class Analyzer(dict[str, Tokens]):
    """Caches each chunk's tokens. It is a plain dict because a hit must cost no Python call."""

    def __init__(self, stemmer: str) -> None:
        self.stemmer = stemmer
        builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
        self._stem = builder.filter(tantivy.Filter.stemmer(stemmer)).build().analyze

    def tokens(self, text: str) -> list[Tokens]:
        if sum(map(len, list(_analyzers.values()))) > _MAX_CACHED_CHUNKS:
            for analyzer in list(_analyzers.values()):
                analyzer.clear()
        for separator in _SEPARATORS:  # so that `word,` and `(word)` need no entries of their own
            text = text.replace(separator, " ")
        return list(map(self.__getitem__, text.split()))

    def stems(self, text: str) -> str:
        return " ".join(map(STEMS, map(self.__getitem__, text.split())))

    def label(self, text: str) -> str:
        """One token for a whole short text, whatever the order and forms of its words. May be empty."""
        stems = self.stems(text).split()
        if len(stems) == 1:
            return stems[0]
        if len(stems) > _LONGEST_LABEL:
            return ""
        if not _DOTTED_NUMBER.search(text):  # version 3.2 is not 2.3
            stems.sort()
        return "_".join(stems)[: 2 * words.MAX_WORD]

    def __missing__(self, chunk: str) -> Tokens:
        is_plain = chunk.isascii() and chunk.isalnum() and len(chunk) <= words.MAX_WORD
        tokens = self.word(chunk.lower()) if is_plain else self._analyze(words.lower(chunk))
        if len(chunk) <= _LONGEST_CACHED:
            self[chunk] = tokens
        return tokens

    def _analyze(self, lowered: str) -> Tokens:
        parts = list(map(self.word, words.split(lowered)))
        if not parts:
            return "", "", lowered if len(lowered) <= _LONGEST_OPERATOR and lowered.isascii() else ""
        names = "" if lowered.isalnum() else " ".join(words.identifiers(words.unaccent(lowered)))
        if len(parts) == 1 and not names:
            return parts[0]
        return " ".join(map(STEMS, parts)), " ".join(map(FORMS, parts)), names

    def word(self, word: str) -> Tokens:
        """The tokens of one result of `words.split`."""
        if not (tokens := self.get(word)):
            form = words.unaccent(word)
            stem = words.unaccent("".join(self._stem(word))) or form  # stemmers need the accents
            tokens = self[word] = (form if stem == form else stem, form, "")
        return tokens


_analyzers: dict[str, Analyzer] = {}


def analyzer_named(stemmer: str) -> Analyzer:
    if stemmer not in _analyzers:
        _analyzers[stemmer] = Analyzer(stemmer)
    return _analyzers[stemmer]


def analyzer_for(lang: str) -> Analyzer:
    """English also serves pages that name no language, and the Latin words of those without a stemmer."""
    return analyzer_named(_STEMMERS.get(lang, "english"))
