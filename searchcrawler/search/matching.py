"""The ways in which a page can have a unit of the query, each as a weighted signal."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from searchcrawler.analysis.analyzer import Word
from searchcrawler.analysis.variants import SHORTEST_PART, accent_marker
from searchcrawler.analysis.words import is_unspaced
from searchcrawler.index.clauses import And, Boost, Clause, ConstantScore, Or, Prefix, Term, in_order
from searchcrawler.search.analyzed_query import AnalyzedQuery
from searchcrawler.search.units import Unit
from searchcrawler.search.weights import WEIGHTS

Signal = tuple[str, Clause]
_SHARE_WITHOUT_DETAIL = 0.5  # of its rarity: what BM25 gives a word that a long page has once


class Rarity(NamedTuple):
    """Inverse document frequencies. They differ where each language has its own stem for the word."""

    of_word: float = 1.0
    of_stem: float = 1.0  # what an engine weighs the stem by


Rarities = Mapping[str, Rarity]  # by stem, and by each accent marker and repeated marker that a page has


class Matcher:
    def __init__(self, analyzed: AnalyzedQuery, rarities: Rarities) -> None:
        self._analyzed, self._rarities = analyzed, rarities

    def rarity(self, word: Word) -> float:
        return self._rarities.get(word.stem, Rarity()).of_word

    def is_ever_accented(self, word: Word) -> bool:
        return accent_marker(word.forms[0]) in self._rarities

    def only_repeated(self, unit: Unit, field: str = "repeated") -> Clause | None:
        """The pages that have the unit in repeated text alone. None if there are none."""

        def clause(word: Word) -> Clause:
            if unit.is_start(word):
                return And((stemmed_prefix(field, word),), excluded=(stemmed_prefix("main", word),))
            return Term(field, word.stem)

        words = [
            one for one in unit.words if unit.is_start(one) or repeated_marker(one.stem) in self._rarities
        ]
        if not words:
            return None
        repeated = Or(tuple(map(clause, words)))
        return And((repeated,), excluded=(any_synonym(unit),)) if unit.synonyms else repeated

    def term(self, field: str, word: Word) -> Clause:
        """The word in a stemmed field. It weighs no more for being in a language that has few pages."""
        of_word, of_stem = self._rarities.get(word.stem, Rarity())
        return (
            Term(field, word.stem) if of_word == of_stem else Boost(Term(field, word.stem), of_word / of_stem)
        )

    def clause(self, unit: Unit, *, brief: bool = False, only: str = "") -> Clause:
        """`brief` takes fewer clauses, for a very long query. With `only`, that signal alone scores."""

        def any_of(signals: list[Signal]) -> Clause:
            return Or(tuple(one if only in ("", name) else ConstantScore(one, 0) for name, one in signals))

        parts = [any_of(list(signals)[: 2 if brief else None]) for signals in self._parts(unit)]
        as_typed = parts[0] if len(parts) == 1 else And(tuple(parts))
        others = [*(() if brief else self._spellings(unit)), *self._synonyms(unit, brief)]
        return Or((as_typed, any_of(others))) if others else as_typed

    def _spellings(self, unit: Unit) -> Iterator[Signal]:
        fields = ("main", "variants") if self._analyzed.finds_parts else ("main",)
        if spellings := tuple(as_whole_words(one, fields) for one in unit.spellings):
            yield constant("other spelling", Or(spellings), sum(map(self.rarity, unit.words)))

    def _synonyms(self, unit: Unit, brief: bool) -> Iterator[Signal]:
        """A synonym weighs no more for being rarer than the word that was typed."""
        rarity = sum(map(self.rarity, unit.words))
        if brief and unit.synonyms:
            yield constant("synonym", any_synonym(unit), rarity * _SHARE_WITHOUT_DETAIL)
        for synonym in () if brief else unit.synonyms:
            own = sum(self._rarities.get(word.stem, Rarity()).of_stem for word in synonym.words)
            weight = min(rarity, own)
            places = (
                ConstantScore(_with_all(field, synonym), WEIGHTS[field] * weight)
                for field in ("title", "headings", "opening")
            )
            text = Boost(_with_all("main", synonym), weight / own)
            yield scaled(
                "synonym", And((ConstantScore(as_own_words(synonym), weight / 100),), (text, *places))
            )

    def _parts(self, unit: Unit) -> list[Iterator[Signal]]:
        if unit.in_title:
            return [iter([scaled("title", _in_title(unit))])]
        return [self._signals(part, unit.is_start(part)) for part in unit.parts]

    def _signals(self, word: Word, is_prefix: bool) -> Iterator[Signal]:
        """The first two find all but other forms in the boilerplate, and what is not the page's own word."""
        rarity = self.rarity(word)
        if is_prefix:
            yield constant("start of a word", Prefix("forms", word.forms[0]), rarity)
        if not word.stem:
            yield scaled("text", in_order("forms", word.forms))
            return
        yield scaled("text", self.term("main", word))
        yield scaled("exact form", in_order("forms", word.forms))
        yield scaled("margins", self.term("boilerplate", word))
        yield scaled("link text", self.term("anchors", word))
        for stem in word.other_stems:
            yield scaled("other form", Term("main", stem))
        if not self._analyzed.finds_parts:
            return
        if 1 < len(word.forms) != len(word.stem):  # a Korean word, which may have another particle
            yield scaled("other form", in_order("forms", tuple(word.stem)))
        yield constant("part of a word", Term("variants", word.stem), rarity)
        if self._analyzed.has_compounds and (starts := compound_parts(word)):
            yield constant(
                "part of a compound", Or(tuple(Prefix("compounds", one) for one in starts)), rarity
            )


def repeated_marker(stem: str) -> str:
    return f"repeated {stem}"


def compound_parts(word: Word) -> list[str]:
    """What the word looks like within a compound: its stem, unless that is too short or spelled otherwise."""
    form = word.forms[0]
    is_usable = len(word.stem) >= SHORTEST_PART
    starts = [word.stem] if is_usable and form.startswith(word.stem) else [word.stem, form]
    return [start for start in starts if len(start) >= SHORTEST_PART and start.isalpha()]


def excluded_by(unit: Unit) -> Clause:
    """Only the page's own whole words: `-java` keeps a page on JavaScript."""
    return _in_title(unit) if unit.in_title else as_whole_words(unit, ("main", "boilerplate"))


def stemmed_prefix(field: str, word: Word) -> Clause:
    """Typed far enough, the start of a word is longer than that word's stem."""
    form = word.forms[0]
    return Prefix(field, word.stem if form.startswith(word.stem) else form)


def as_whole_words(unit: Unit, fields: tuple[str, ...] = ("main",)) -> Clause:
    def clause(word: Word) -> Clause:
        if unit.is_start(word):
            return Prefix("forms", word.forms[0])
        return Or((in_order("forms", word.forms), *(Term(field, word.stem) for field in fields if word.stem)))

    return And(tuple(map(clause, unit.parts)))


def as_own_words(synonym: Unit) -> Clause:
    """Not in a menu alone, which would make every page a hit. A dictionary may cut unspaced text otherwise."""

    def clause(one: Unit) -> Clause:
        if any(is_unspaced(word.stem) for word in one.words):
            return as_whole_words(one)
        if len(one.words) == 1:
            return Term("main", one.words[0].stem)
        return And((in_order("forms", one.parts[0].forms), _with_all("main", one)))

    return Or(tuple(map(clause, (synonym, *synonym.spellings))))


def any_synonym(unit: Unit) -> Clause:
    return Or(tuple(map(as_own_words, unit.synonyms)))


def _with_all(field: str, unit: Unit) -> Clause:
    return And(tuple(Term(field, word.stem) for word in unit.words))


def _in_title(unit: Unit) -> Clause:
    if unit.is_prefix:
        return And(
            (*(Term("title", word.stem) for word in unit.words[:-1]), stemmed_prefix("title", unit.words[-1]))
        )
    stems, forms = tuple(word.stem for word in unit.words), unit.parts[0].forms
    if any(len(word.forms) > 1 for word in unit.words):  # unspaced
        return Or((in_order("title", stems), in_order("title", forms)))
    return in_order("title", stems)


def scaled(name: str, clause: Clause) -> Signal:
    return name, Boost(clause, WEIGHTS[name])


def constant(name: str, clause: Clause, times: float = 1) -> Signal:
    return name, ConstantScore(clause, WEIGHTS[name] * times)
