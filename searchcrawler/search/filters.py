"""`site:` and `lang:` as clauses."""

from collections.abc import Sequence

from searchcrawler.index.clauses import Clause, Or, Prefix, Term
from searchcrawler.search.query import Filter

_MAX_PREFIX = 200  # both engines cap the size of a prefix's automaton


def conditions_of(filters: Sequence[Filter]) -> tuple[tuple[Clause, ...], tuple[Clause, ...]]:
    """What a page must match, and what it must not. Several sites, or languages, are alternatives."""
    required: list[Clause] = []
    for operator in ("site", "lang"):
        if wanted := [_clause(one) for one in filters if one.operator == operator and not one.negated]:
            required.append(Or(tuple(wanted)))
    return tuple(required), tuple(_clause(one) for one in filters if one.negated)


def _clause(one: Filter) -> Clause:
    if one.operator == "lang":
        return Term("lang", one.value.lower().replace("_", "-").partition("-")[0])
    from searchcrawler.urls.normalize import host_of, normalize, path_of, with_scheme  # slow to load

    url = normalize(with_scheme(one.value.lstrip("*."))) or ""
    if not url:
        return Term("domains", one.value)
    if path_of(url) == "/":
        return Term("domains", host_of(url))
    place = url.partition("://")[2][:_MAX_PREFIX]
    return Or((Prefix("url", f"http://{place}"), Prefix("url", f"https://{place}")))
