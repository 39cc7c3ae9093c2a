"""The synonyms and pins under [search] in the settings file, checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from searchcrawler.errors import SearchcrawlerError
from searchcrawler.utils.redaction import without_secrets

MAX_SYNONYMS = 50  # in one list
MAX_PINS = 50  # for one query
MAX_TERM_WORDS = 12
_LISTS = 'synonyms = [["holiday", "annual leave"], ["car", "automobile"]]'


@dataclass(frozen=True)
class SearchSettings:
    synonyms: tuple[tuple[str, ...], ...] = ()
    pins: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # each query's URLs, as written


def parse_synonyms(lists: list[Any]) -> tuple[tuple[str, ...], ...]:
    for number, terms in enumerate(lists, 1):
        if not isinstance(terms, list):
            raise SearchcrawlerError(f"synonyms is a list of lists, with two brackets. Write it as {_LISTS}.")
        place = f"List {number} of synonyms" + "".join(f" ({term!r}…)" for term in terms[:1])
        if not all(isinstance(term, str) for term in terms):
            raise SearchcrawlerError(f"{place} has an item that is not text. Write it as {_LISTS}.")
        if len(terms) < 2:
            raise SearchcrawlerError(f"{place} needs two terms or more, each in its own quotes: {_LISTS}.")
        if len(terms) > MAX_SYNONYMS:
            raise SearchcrawlerError(f"{place} has over {MAX_SYNONYMS} terms. Leave some out.")
        for term in terms:
            _check_term(term, place)
    return tuple(map(tuple, lists))


def parse_pins(table: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    return {query: _urls(query, value) for query, value in table.items()}


def _urls(query: str, value: object) -> tuple[str, ...]:
    from searchcrawler.urls.normalize import normalize, with_scheme  # slow to load

    urls: list[Any] = value if isinstance(value, list) else [value]
    if isinstance(value, dict):
        meant = ".".join([query, *list(value)[:1]])
        raise SearchcrawlerError(f'Put a query that has a dot in quotes, as in "{meant}" = […].')
    if query == "synonyms" and any(isinstance(item, list) for item in urls):
        raise SearchcrawlerError("synonyms stands among the pins. Move it above that table, under [search].")
    place = f"The pin {query!r}"
    _check_term(query, place)
    if len(urls) > MAX_PINS:
        raise SearchcrawlerError(f"{place} has over {MAX_PINS} URLs. Leave some out.")
    for url in urls:
        is_whole = isinstance(url, str) and not url.lstrip().startswith(("/", "./", "../"))
        if not (is_whole and normalize(with_scheme(url))):
            raise SearchcrawlerError(
                f"{place} has {without_secrets(str(url))!r}, which is not a whole http or https URL. "
                'Write it as in ["https://example.com/claims"].'
            )
    return tuple(urls)


def _check_term(term: str, place: str) -> None:
    if not any(map(str.isalnum, term)):
        raise SearchcrawlerError(f"{place}: {term!r} has no letter or digit. Give a word, or take it out.")
    if len(term.split()) > MAX_TERM_WORDS:
        raise SearchcrawlerError(f"{place}: {term!r} has over {MAX_TERM_WORDS} words. Shorten it.")
