"""Gives the units of a query the owner's synonyms."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from searchcrawler.analysis import words
from searchcrawler.analysis.analyzer import Analyzer, Word
from searchcrawler.config.search_settings import MAX_TERM_WORDS
from searchcrawler.search import units
from searchcrawler.search.query import Part
from searchcrawler.search.terms import Terms
from searchcrawler.search.units import Unit

_Typed = tuple[Unit, bool]  # with whether it is a stop word


class Thesaurus:
    def __init__(self, lists: Iterable[tuple[str, ...]] = ()) -> None:
        self._lists = Terms((term, terms) for terms in lists for term in terms)

    def terms_for(self, typed: Sequence[Word], analyzer: Analyzer) -> list[str]:
        """Every term of the lists that have these words as one."""
        return list(dict.fromkeys(term for terms in self._lists.find(typed, analyzer) for term in terms))

    def expand(
        self, typed: Sequence[_Typed], analyzer: Analyzer, is_stop: Callable[[str], bool]
    ) -> list[_Typed]:
        """From left to right, the longest run that is a term. Each of its units gets the term's synonyms."""
        expanded = list(typed)
        start = 0 if self._lists else len(typed)
        while start < len(typed):
            for end in range(min(len(typed), start + MAX_TERM_WORDS), start, -1):
                run = typed[start:end]
                if _can_be_term(run, len(typed)) and (terms := self.terms_for(_words(run), analyzer)):
                    synonyms = _synonyms(terms, _words(run), analyzer, is_stop)
                    has_others = not all(is_common for _, is_common in run)
                    expanded[start:end] = [
                        (replace(unit, synonyms=synonyms, is_term=True), is_common and has_others)
                        for unit, is_common in run
                    ]
                    break
            start = end
        return expanded


def _words(run: Sequence[_Typed]) -> list[Word]:
    return [word for unit, _ in run for word in unit.words]


def _can_be_term(run: Sequence[_Typed], units_in_query: int) -> bool:
    """Among other words, "IT" can be a term and "it" cannot."""
    if any(unit.is_prefix or unit.in_title for unit, _ in run):
        return False
    return len(run) == units_in_query or any(not is_common or unit.typed.isupper() for unit, is_common in run)


def _synonyms(
    terms: list[str], typed: list[Word], analyzer: Analyzer, is_stop: Callable[[str], bool]
) -> tuple[Unit, ...]:
    """A lone stop word is none: the index has no case, so "IT" would match every page."""
    searchable = (term for term in terms if not is_stop(words.lower(term).strip()))
    found = filter(None, (units.whole(Part(term.strip(" *"), 0), analyzer) for term in searchable))
    by_stems = {tuple(word.stem for word in unit.words): unit for unit in found}
    by_stems.pop(tuple(word.stem for word in typed), None)
    return tuple(by_stems.values())
