"""Which values of the matching pages are worth a filter."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from searchcrawler.analysis.language import codes_for
from searchcrawler.index.clauses import Clause
from searchcrawler.index.interface import Index
from searchcrawler.index.schema import field_token
from searchcrawler.search.query import Filter, parse, written
from searchcrawler.search.sections import language_named_by, year_named_by
from searchcrawler.urls.folders import parent_of

MAX_VALUES = 30  # of one facet
MAX_FIELD_FACETS = 8
_FIELDS = ("host", "folders", "type", "lang", "periods", "field_names", "field_values", "field_labels")
_COMMONEST = 500  # values of each that are read
_LEAST_SHARED = 0.1  # of the pages that have a field, those whose value is offered and is not theirs alone

Counts = Mapping[str, int]  # pages by value, most first


class Candidate(Struct, frozen=True):
    facet: str
    filters: tuple[Filter, ...]
    pages: int


def candidates_for(index: Index, clause: Clause, languages: Sequence[str]) -> tuple[list[Candidate], int]:
    """The values that some of the matching pages lack, and the number of those pages."""
    found = index.facets(clause, _FIELDS, _COMMONEST)
    pages = sum(found["type"].values())
    return [one for one in _candidates(found, pages, languages) if one.pages < pages], pages


def _candidates(found: Mapping[str, Counts], pages: int, readers: Sequence[str]) -> Iterator[Candidate]:
    yield from _each("site", "site", {f"{host}/": count for host, count in found["host"].items()})
    if len(found["host"]) == 1:
        yield from _each("section", "site", _sections(found, pages, readers))
    yield from _each("type", "type", found["type"])
    languages = {code: count for code, count in found["lang"].items() if code}
    if len(languages) > 1:  # a page too short to tell is most likely in the others' language
        yield from _each("language", "lang", languages)
    yield from _periods(found["periods"], pages)
    yield from _of_fields(found, pages)


def _each(facet: str, name: str, counts: Counts) -> list[Candidate]:
    return [
        Candidate(facet, (Filter(name, value, negated=False),), count)
        for value, count in list(counts.items())[:MAX_VALUES]
    ]


def _sections(found: Mapping[str, Counts], pages: int, readers: Sequence[str]) -> Counts:
    """Where each language has a folder, those in the reader's. None only repeats a language or a date."""
    folders, languages, (host,) = found["folders"], found["lang"], found["host"]
    below = _below(folders, f"{host}/", pages)
    wanted = [*(code for tag in readers for code in codes_for(tag)), "en", *languages]
    language = next((code for code in wanted if code and code in languages), "")
    if own := next((one for one in below if language_named_by(one) == language), None):
        untranslated = {
            one: count
            for one, count in below.items()
            if own + one.removeprefix(parent_of(own)) not in folders
        }
        below = _below(folders, own, folders[own]) | untranslated
    sections = {
        folder: count
        for folder, count in below.items()
        if language_named_by(folder) not in languages
        and 2 * found["periods"].get(year_named_by(folder) or "", 0) < count
    }
    return sections if any(count > 1 for count in sections.values()) else {}


def _below(folders: Counts, parent: str, pages: int) -> dict[str, int]:
    """The folders just below the deepest that holds all of the parent's pages."""
    children = {folder: count for folder, count in folders.items() if parent_of(folder) == parent}
    whole = next((folder for folder, count in children.items() if count == pages), None)
    return _below(folders, whole, pages) if whole else children


def _periods(periods: Counts, pages: int) -> list[Candidate]:
    """Years, newest first; or months, where every page is of one year."""
    by_month = any(count == pages for count in periods.values())
    counts = {period: count for period, count in periods.items() if ("-" in period) == by_month}
    return [
        Candidate(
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


def _of_fields(found: Mapping[str, Counts], pages: int) -> Iterator[Candidate]:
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
