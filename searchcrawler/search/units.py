"""From typed text to units: what a page either has or lacks."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from searchcrawler.analysis import unspaced, variants, words
from searchcrawler.analysis.analyzer import Analyzer, Word
from searchcrawler.search.query import Part

_NAME_MARK = re.compile(r"[-_]\w|\w\.\w")  # in `built-in` or `re.sub`, every part counts
_PREFIX = re.compile(r"[^\W_]{2}\*$")
_LONG_LOANWORD = re.compile("[ァ-ー]{3,}ー")
_NEGATION = re.compile(r"[a-z]+n['’]t")
_SHORT_HAN = re.compile("[\u3400-\u9fff]{2,3}")  # most often one word, whatever the dictionary says
_TURKISH_SUFFIX = re.compile(r"(?<=\w\w)['’]\w+")
_JOINABLE = (variants.HYPHENATED, variants.SHORTENED, re.compile(r"[^\W_]+(?:_[^\W_]+)+"))
_PUNCTUATION = ",;:.?!¿¡()[]“”‘’'，。？！、؟"


class Unit(Struct, frozen=True):
    """One typed word with all its parts, or a phrase."""

    typed: str
    parts: tuple[Word, ...]  # a page needs each. One with no stem is needed exactly as it is.
    words: tuple[Word, ...]  # the single words that it consists of
    in_title: bool = False
    is_prefix: bool = False  # as in `kube*`
    spellings: tuple["Unit", ...] = ()  # that will do instead: as one word, with its neighbour, or as two
    is_term: bool = False  # the owner lists it among synonyms, alone or with its neighbours
    synonyms: tuple["Unit", ...] = ()  # each will do for that whole term

    def is_start(self, word: Word) -> bool:
        """Whether one of its parts or words stands for all that start so."""
        return self.is_prefix and word == self.words[-1]


def whole(part: Part, analyzer: Analyzer) -> Unit | None:
    """A phrase, or a word with an operator. Nothing in it is a stop word."""
    found = words.split(words.lower(part.text))
    if not found:
        return None
    is_prefix = not part.quoted and _PREFIX.search(part.text) is not None
    runs = [[word] for word in found] if is_prefix else [found]
    unit = _unit(part.text, runs, analyzer, exact=part.quoted)
    if part.quoted or part.in_title or is_prefix:
        return replace(unit, in_title=part.in_title, is_prefix=is_prefix)
    return _with_spelling(unit, analyzer)


def loose(part: Part, analyzer: Analyzer, is_stop: Callable[[str], bool]) -> Iterator[tuple[Unit, bool]]:
    """What was typed between two spaces, and whether it is a stop word. Unspaced text has several."""
    if _PREFIX.search(part.text) and (unit := whole(part, analyzer)):
        yield unit, False
        return
    lowered = words.lower(part.text)
    if analyzer.stemmer == "turkish":
        lowered = _TURKISH_SUFFIX.sub("", lowered)
    for is_unspaced, characters in groupby(lowered, words.is_unspaced):
        text = "".join(characters)
        if is_unspaced:
            yield from _unspaced(text, analyzer)
        elif runs := _runs(text):
            bare, is_name = text.strip(_PUNCTUATION), bool(_NAME_MARK.search(text))
            if _NEGATION.fullmatch(bare):  # "won't" is not "won", and "can't" no stop word
                runs, is_name = [words.split(bare)], True
            kept = [run for run in runs if is_name or not is_stop(run[0])]
            unit = _unit((part.text if text == lowered else text).strip(_PUNCTUATION), kept or runs, analyzer)
            yield _with_spelling(unit, analyzer), not kept


def of_words(analyzer: Analyzer, *texts: str, side_by_side: bool = False) -> Unit:
    found = words.split(words.lower(" ".join(texts)))
    return _unit(" ".join(texts), [found] if side_by_side else [[word] for word in found], analyzer)


def _unspaced(text: str, analyzer: Analyzer) -> Iterator[tuple[Unit, bool]]:
    found = unspaced.whole_words(text)
    if _SHORT_HAN.fullmatch(text) and not any(is_particle for _, is_particle in found):
        found = [(text, False)]
    for word, is_particle in found:
        yield _with_spelling(_unit(word, [words.split(word)], analyzer), analyzer), is_particle


def _with_spelling(unit: Unit, analyzer: Analyzer) -> Unit:
    """A word without its hyphens, dots or underscores. A Japanese loanword without its last long vowel."""
    typed = words.lower(unit.typed)
    if len(unit.words) > 1 and any(kind.fullmatch(typed) for kind in _JOINABLE):
        return replace(unit, spellings=(of_words(analyzer, variants.joined(typed).replace("_", "")),))
    if _LONG_LOANWORD.fullmatch(typed):
        return replace(unit, spellings=(of_words(analyzer, typed[:-1], side_by_side=True),))
    return unit


def _runs(lowered: str) -> list[list[str]]:
    """Single words, except that those of `snake_case` stay together."""
    runs: list[list[str]] = []
    end = 0
    for word in words.split(lowered):
        start = lowered.index(word, end)
        gap, end = lowered[end:start], start + len(word)
        if runs and not gap.strip("_"):
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def _unit(typed: str, runs: list[list[str]], analyzer: Analyzer, *, exact: bool = False) -> Unit:
    def part(run: list[str]) -> Word:
        if exact or len(run) > 1:
            return Word(tuple(form for word in run for form in words.forms_of(word)), "")
        return analyzer.typed_word(run[0])

    return Unit(
        typed, tuple(map(part, runs)), tuple(analyzer.typed_word(word) for run in runs for word in run)
    )
