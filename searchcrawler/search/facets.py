"""The filters that divide a search's hits, each with the number of hits that it leaves."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby

from msgspec import Struct

from searchcrawler.index.clauses import Clause, leaves_in
from searchcrawler.index.interface import MAX_COUNTED, Index
from searchcrawler.search.facet_labels import facet_of, label_of
from searchcrawler.search.facet_values import Candidate, candidates_for
from searchcrawler.search.filters import Chosen, clause_of, passing
from searchcrawler.search.query import Filter, written
from searchcrawler.search.results import Facet, FacetValue
from searchcrawler.search.sections import section_names
from searchcrawler.urls.folders import name_of, readable

_BUILT_IN = ("site", "section", "type", "language", "date")
_NESTED = ("section", "date")  # a value has others within it


class _Offer(Struct, frozen=True):
    facet: str
    filters: tuple[Filter, ...]
    hits: int
    replaces: tuple[str, ...] = ()


def facets_of(
    index: Index,
    clause: Clause | None,
    total: int,
    chosen: Sequence[Chosen],
    languages: Sequence[str],
    matching_with: Callable[[Sequence[Chosen]], Clause | None],
) -> tuple[Facet, ...]:
    """`clause` matches every page of the `total` hits, and the `chosen` filters already hold in it.

    `matching_with` gives that clause for the same search with other filters.
    """
    selected = [one for one in chosen if one.filters]
    replaceable = _replaceable(selected)
    offers = [
        one
        for one in (_narrower(index, clause, total, languages) if clause and total > 1 else ())
        if one.facet in _NESTED or one.facet not in replaceable
    ]
    listed = [passing(one.filters) for one in selected] + [passing(one.filters) for one in offers]
    for facet, replaced in replaceable.items():
        if wider := matching_with([one for one in chosen if one not in replaced]):
            others = _alternatives(index, wider, facet, replaced, languages)
            offers += [one for one in others if passing(one.filters) not in listed]

    firsts = [one.filters[0] for one in selected] + [one.filters[0] for one in offers]
    titles = _distinct_names(
        index, [one.value for one in firsts if one.name == "site" and facet_of(one) == "section"]
    )
    values: dict[str, list[FacetValue]] = {name: [] for name in _BUILT_IN}
    for one in selected:
        value = FacetValue(label_of(one.filters, titles), one.text, total, is_selected=True)
        values.setdefault(facet_of(one.filters[0]), []).append(value)
    for offer in offers:
        text = " ".join(map(written, offer.filters))
        values.setdefault(offer.facet, []).append(
            FacetValue(label_of(offer.filters, titles), text, offer.hits, False, offer.replaces)
        )
    names = (*_BUILT_IN, *sorted(values.keys() - _BUILT_IN))  # a choice moves no facet
    return tuple(Facet(name, tuple(values[name])) for name in names if values[name])


def _replaceable(selected: Sequence[Chosen]) -> dict[str, list[Chosen]]:
    """By facet, what another of its values takes the place of: its last filter, and with a site its sections."""
    wanted = [(facet_of(one.filters[0]), one) for one in selected if not one.filters[0].negated]
    replaceable = {facet: [one] for facet, one in wanted}
    if "site" in replaceable:
        replaceable["site"] += [one for facet, one in wanted if facet == "section"]
    return replaceable


def _narrower(index: Index, clause: Clause, total: int, languages: Sequence[str]) -> list[_Offer]:
    candidates, pages = candidates_for(index, clause, languages)
    offers = list(_counted(index, clause, candidates, is_folded=total < pages))
    dividing = {one.facet for one in offers if one.hits < total}
    return [one for one in offers if one.facet in dividing]


def _alternatives(
    index: Index, wider: Clause, facet: str, replaced: Sequence[Chosen], languages: Sequence[str]
) -> Iterator[_Offer]:
    candidates = [one for one in candidates_for(index, wider, languages)[0] if one.facet == facet]
    return _counted(index, wider, candidates, is_folded=True, replaces=tuple(one.text for one in replaced))


def _counted(
    index: Index,
    clause: Clause,
    candidates: list[Candidate],
    *,
    is_folded: bool,
    replaces: tuple[str, ...] = (),
) -> Iterator[_Offer]:
    """A value's pages are its hits, unless some fold into one, or its filter takes other values too."""
    hits = {one: one.pages for one in candidates}
    unsure = [one for one in candidates if is_folded or _takes_other_values(one.filters[0])]
    sizes = accumulate(one.pages for one in unsure)
    for _, some in groupby(unsure, lambda _: 2 * next(sizes) // MAX_COUNTED):
        batch = list(some)
        hits |= zip(batch, index.count_groups(clause, [passing(one.filters) for one in batch]), strict=True)
    in_order = sorted(candidates, key=lambda one: 0 if one.facet == "date" else -hits[one])
    return (_Offer(one.facet, one.filters, hits[one], replaces) for one in in_order if hits[one])


def _takes_other_values(one: Filter) -> bool:
    """As `lang:no` takes `nb`, and `type:htm` takes `html`."""
    return one.name in ("lang", "type") and leaves_in(clause_of(one)) > 1


def _distinct_names(index: Index, folders: list[str]) -> dict[str, str]:
    """The versions of a manual, say, have one title."""
    names = section_names(index, folders)
    uses = Counter(names.values())
    return {folder: name if uses[name] == 1 else readable(name_of(folder)) for folder, name in names.items()}
