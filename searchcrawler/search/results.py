"""What a search returns."""

from typing import Any

import msgspec
from msgspec import Struct


class Fragment(Struct, frozen=True, omit_defaults=True):
    text: str
    highlights: tuple[tuple[int, int], ...]  # character offsets into `text`, in order and apart
    cut_before: bool = False  # it starts in the middle of a sentence
    cut_after: bool = False

    def pieces(self) -> list[tuple[str, bool]]:
        """The whole text, in runs that are each a match or not."""
        edges = [0, *(edge for span in self.highlights for edge in span), len(self.text)]
        runs = [(self.text[edges[n] : edges[n + 1]], n % 2 == 1) for n in range(len(edges) - 1)]
        return [run for run in runs if run[0]]


class Translation(Struct, frozen=True):
    lang: str  # its `hreflang` in lower case, such as `de` or `pt-br`
    url: str


class Hit(Struct, frozen=True, kw_only=True):
    url: str
    link: str  # `url` with the fragment of the best section, if it has one
    title: str
    title_highlights: tuple[tuple[int, int], ...]
    section: str  # that section's heading, or ""
    score: float
    fragments: tuple[Fragment, ...]
    missing: tuple[str, ...] = ()  # the words of the query that the page lacks
    description: str
    date: str | None  # ISO 8601
    type: str
    fields: dict[str, list[str]]
    lang: str
    fetched_at: float
    breadcrumbs: tuple[str, ...] = ()  # the sections that hold it, outermost first
    translations: tuple[Translation, ...] = ()  # the page in its other languages
    pinned: bool = False  # the owner put it first for this query
    explanation: dict[str, float] | None = None  # each signal's share of the score, if asked for


class FacetValue(Struct, frozen=True):
    label: str
    filter: str  # to add to `filters`, or to take out of them if it is selected
    count: int  # the total with that filter
    is_selected: bool
    replaces: tuple[str, ...] = ()  # the selected filters to take out when this one is added


class Facet(Struct, frozen=True):
    name: str  # site, section, type, language, date, or one of the owner's fields
    values: tuple[FacetValue, ...]


class Results(Struct, frozen=True, kw_only=True):
    query: str  # as typed
    corrected: str | None  # what was searched for instead, if a word is surely misspelled
    suggested: str | None = None  # what may have been meant, though the query was searched as typed
    completed: str | None = None  # with `typing`: the query with its last word finished, as searched for
    ignored: str | None = None  # what was typed past a limit, and not searched for
    total: int  # a group of duplicates or translations counts once
    page: int
    pages: int  # how many can be asked for
    per_page: int
    seconds: float
    hits: tuple[Hit, ...]
    sites: dict[str, int] | None = None  # hits by host, before any `site` argument, if asked for
    all_sites: int | None = None  # with `sites`: the total before any `site` argument
    facets: tuple[Facet, ...] | None = None  # if asked for

    def to_dict(self) -> dict[str, Any]:
        """The object that `searchq --json` prints."""
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return plain
