"""The filters that divide a search's hits, each with the number of hits that it leaves."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby

from msgspec import Struct

from searchcrawler.index.clauses import Clause, leaves_in
from searchcrawler.index.interface import MAX_COUNTED, Index
from searchcrawler.index.schema import field_token
from searchcrawler.search.facet_labels import facet_of, label_of
from searchcrawler.search.filters import Chosen, clause_of, passing
from searchcrawler.search.query import Filter, parse, written
from searchcrawler.search.results import Facet, FacetValue
from searchcrawler.search.sections import language_named_by, section_names
from searchcrawler.urls.folders import name_of, readable

MAX_VALUES = 30  # of one facet
MAX_FIELD_FACETS = 8
_BUILT_IN = ("site", "section", "type", "language", "date")
_FIELDS = ("host", "folders", "type", "lang", "periods", "field_names", "field_values", "field_labels")
_COMMONEST = 500  # values of each that are read
_LEAST_SHARED = 0.1  # of the pages that have a field, those whose value is offered and is not theirs alone

Counts = Mapping[str, int]  # pages by value, most first


class _Candidate(Struct, frozen=True):
    facet: str
    filters: tuple[Filter, ...]
    pages: int


def facets_of(index: Index, clause: Clause | None, total: int, chosen: Sequence[Chosen]) -> tuple[Facet, ...]:
    """`clause` matches every page of the `total` hits, and the `chosen` filters already hold in it."""
    offered = _offered(index, clause, total) if clause and total > 1 else []
    selected = [one for one in chosen if one.filters]
    firsts = [one.filters[0] for one in selected] + [one.filters[0] for one, _ in offered]
    titles = _distinct_names(
        index, [one.value for one in firsts if one.name == "site" and facet_of(one) == "section"]
    )
    values: dict[str, list[FacetValue]] = {name: [] for name in _BUILT_IN}
    for one in selected:
        value = FacetValue(label_of(one.filters, titles), one.text, total, is_selected=True)
        values.setdefault(facet_of(one.filters[0]), []).append(value)
    for candidate, count in offered:
        text = " ".join(map(written, candidate.filters))
        values.setdefault(candidate.facet, []).append(
            FacetValue(label_of(candidate.filters, titles), text, count, is_selected=False)
        )
    return tuple(Facet(name, tuple(its)) for name, its in values.items() if its)


def _distinct_names(index: Index, folders: list[str]) -> dict[str, str]:
    """The versions of a manual, say, have one title."""
    names = section_names(index, folders)
    uses = Counter(names.values())
    return {folder: name if uses[name] == 1 else readable(name_of(folder)) for folder, name in names.items()}


def _offered(index: Index, clause: Clause, total: int) -> list[tuple[_Candidate, int]]:
    found = index.facets(clause, _FIELDS, _COMMONEST)
    pages = sum(found["type"].values())
    candidates = [one for one in _candidates(found, pages) if one.pages < pages]
    hits = _hits_of(index, clause, candidates, is_folded=total < pages)
    dividing = {one.facet for one, count in zip(candidates, hits, strict=True) if count < total}
    offered = [pair for pair in zip(candidates, hits, strict=True) if pair[1] and pair[0].facet in dividing]
    return sorted(offered, key=lambda pair: 0 if pair[0].facet == "date" else -pair[1])


def _hits_of(index: Index, clause: Clause, candidates: list[_Candidate], *, is_folded: bool) -> list[int]:
    """A value's pages are its hits, unless some fold into one, or its filter takes other values too."""
    unsure = [one for one in candidates if is_folded or _takes_other_values(one.filters[0])]
    hits: dict[_Candidate, int] = {}
    sizes = accumulate(one.pages for one in unsure)
    for _, some in groupby(unsure, lambda _: 2 * next(sizes) // MAX_COUNTED):
        batch = list(some)
        hits |= zip(batch, index.count_groups(clause, [passing(one.filters) for one in batch]), strict=True)
    return [hits.get(one, one.pages) for one in candidates]


def _takes_other_values(one: Filter) -> bool:
    """As `lang:no` takes `nb`, and `type:htm` takes `html`."""
    return one.name in ("lang", "type") and leaves_in(clause_of(one)) > 1


def _candidates(found: Mapping[str, Counts], pages: int) -> Iterator[_Candidate]:
    yield from _each("site", "site", {f"{host}/": count for host, count in found["host"].items()})
    if len(found["host"]) == 1:
        yield from _each("section", "site", _sections(found["folders"], found["lang"], pages))
    yield from _each("type", "type", found["type"])
    languages = {code: count for code, count in found["lang"].items() if code}
    if len(languages) > 1:  # a page too short to tell is most likely in the others' language
        yield from _each("language", "lang", languages)
    yield from _periods(found["periods"], pages)
    yield from _of_fields(found, pages)


def _each(facet: str, name: str, counts: Counts) -> list[_Candidate]:
    return [
        _Candidate(facet, (Filter(name, value, negated=False),), count)
        for value, count in list(counts.items())[:MAX_VALUES]
    ]


def _sections(folders: Counts, languages: Counts, pages: int) -> Counts:
    """The folders just below the deepest that holds every page, but for those that only repeat a language."""
    depth = 2 + sum(count == pages for count in folders.values())
    below = {
        folder: count
        for folder, count in folders.items()
        if folder.count("/") == depth and language_named_by(folder) not in languages
    }
    return below if any(count > 1 for count in below.values()) else {}


def _periods(periods: Counts, pages: int) -> list[_Candidate]:
    """Years, newest first; or months, where every page is of one year."""
    by_month = any(count == pages for count in periods.values())
    counts = {period: count for period, count in periods.items() if ("-" in period) == by_month}
    return [
        _Candidate(
            "date", (Filter("after", start, False), Filter("before", _next(start), False)), counts[start]
        )
        for start in sorted(counts, reverse=True)[:MAX_VALUES]
        if not start.startswith("9999")  # no year follows it
    ]


def _next(period: str) -> str:
    if "-" not in period:
        return f"{int(period) + 1:04}"
    year, month = map(int, period.split("-"))
    return f"{year + month // 12:04}-{month % 12 + 1:02}"


def _of_fields(found: Mapping[str, Counts], pages: int) -> Iterator[_Candidate]:
    labels = {field_token(*label.split("=", 1)): label for label in reversed(list(found["field_labels"]))}
    by_name: dict[str, dict[str, int]] = defaultdict(dict)
    for token, count in found["field_values"].items():
        name = token.partition("=")[0]
        if token in labels and count < pages and len(by_name[name]) < MAX_VALUES:
            value = labels[token].partition("=")[2]
            if _reads_back(Filter(name, value, False), token):
                by_name[name][value] = count
    useful = [
        name
        for name, having in found["field_names"].items()
        if sum(count for count in by_name[name].values() if count > 1) >= _LEAST_SHARED * having
    ]
    for name in useful[:MAX_FIELD_FACETS]:
        yield from _each(name, name, by_name[name])


def _reads_back(one: Filter, token: str) -> bool:
    """A value of nothing but quotes, say, cannot be written as a filter."""
    read = parse(written(one), [one.name]).filters
    return [field_token(other.name, other.value) for other in read] == [token]
