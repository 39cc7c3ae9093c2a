"""What a reader sees of a filter: the facet that it belongs to, and its label."""

from collections.abc import Mapping, Sequence

from searchcrawler.analysis.language import codes_for
from searchcrawler.analysis.language_names import language_name
from searchcrawler.search.query import Filter, first_day
from searchcrawler.urls.folders import name_of, readable

_FACETS = {"lang": "language", "after": "date", "before": "date"}


def facet_of(one: Filter) -> str:
    if one.name == "site" and "/" in one.value.rpartition("://")[2].rstrip("/"):
        return "section"
    return _FACETS.get(one.name, one.name)


def label_of(filters: Sequence[Filter], section_titles: Mapping[str, str]) -> str:
    return _period(filters) or ", ".join(
        f"{'Not ' * one.negated}{_label(one, section_titles)}" for one in filters
    )


def _label(one: Filter, section_titles: Mapping[str, str]) -> str:
    match facet_of(one) if one.name == "site" else one.name:
        case "site":
            return one.value.rstrip("/")
        case "section" if one.name == "site":
            return section_titles.get(one.value) or readable(name_of(one.value))
        case "type":
            return "Web page" if one.value.lower() == "html" else one.value.upper()
        case "lang":
            return language_name(codes_for(one.value)[0]) or one.value
        case "after":
            return f"Since {one.value}"
        case "before":
            return f"Before {one.value}"
    return one.value


def _period(filters: Sequence[Filter]) -> str:
    """The year or the month that they span, if they span just one."""
    if [(one.name, one.negated) for one in filters] != [("after", False), ("before", False)]:
        return ""
    start, stop = (first_day(one.value) for one in filters)
    if not start or not stop or (start.day, stop.day) != (1, 1):
        return ""
    months = 12 * (stop.year - start.year) + stop.month - start.month
    return f"{start:%B} {start.year}" if months == 1 else str(start.year) * ((months, start.month) == (12, 1))
