"""A query's filters: which names are filters in this collection, and their clauses."""

import time
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from searchcrawler.analysis.language import codes_for
from searchcrawler.extract.formats import BY_EXTENSION
from searchcrawler.index.clauses import And, Clause, Or, Range, Term, url_prefix
from searchcrawler.index.interface import Index
from searchcrawler.index.schema import field_token, field_word_tokens, unix_time
from searchcrawler.search.query import Filter, Query, first_day, parse, possible_fields

_MOST_FIELD_WORDS = 8  # a search server limits a query's clauses


def parse_for(index: Index, typed: str) -> Query:
    """`name:value` is a filter if a page has that field. Other queries ask the index nothing."""
    names = possible_fields(typed)
    counts = index.count([Term("field_names", name) for name in names]) if names else []
    fields = [name for name, count in zip(names, counts, strict=True) if count]
    query = parse(typed, fields)
    if not (of_fields := [one for one in query.filters if one.name in fields]):
        return query
    is_whole = dict(zip(of_fields, index.count(list(map(_clause, of_fields))), strict=True))
    return replace(
        query, filters=tuple(replace(one, by_words=not is_whole.get(one, 1)) for one in query.filters)
    )


def conditions_of(filters: Sequence[Filter]) -> tuple[tuple[Clause, ...], tuple[Clause, ...]]:
    """What a page must match, and what it must not. Several values for one name are alternatives."""
    wanted = defaultdict(list)
    for one in filters:
        if not one.negated:
            wanted[one.name].append(_clause(one))
    required = tuple(Or(tuple(clauses)) for clauses in wanted.values())
    return required, (expired(), *(_clause(one) for one in filters if one.negated))


def expired() -> Clause:
    """Such a page stays stored until the next refresh."""
    return Range("unavailable_after", stop=int(time.time()) + 1)


def _clause(one: Filter) -> Clause:
    match one.name:
        case "site":
            return _site(one.value)
        case "lang":
            return Or(tuple(Term("lang", code) for code in codes_for(one.value)))
        case "type":
            typed = one.value.lower().removeprefix(".")
            known = [BY_EXTENSION[typed].type] if typed in BY_EXTENSION else []
            return Or(tuple(Term("type", name) for name in {typed, *known}))
        case "after":
            return Range("date", start=unix_time(str(first_day(one.value))))
        case "before":
            return Range("date", stop=unix_time(str(first_day(one.value))))
    if one.by_words and (tokens := field_word_tokens(one.name, one.value)):
        return And(tuple(Term("field_words", token) for token in tokens[:_MOST_FIELD_WORDS]))
    return Term("field_values", field_token(one.name, one.value))


def _site(value: str) -> Clause:
    from searchcrawler.urls.normalize import host_of, normalize, path_of, with_scheme  # slow to load

    url = normalize(with_scheme(value.lstrip("*."))) or ""
    if not url:
        return Term("domains", value)
    if path_of(url) == "/":
        return Term("domains", host_of(url))
    return url_prefix(url.partition("://")[2])
