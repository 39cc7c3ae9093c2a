"""Crawl a site and search it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from searchcrawler.api import (
        Facet,
        FacetValue,
        Fragment,
        Hit,
        PageSection,
        PageText,
        Results,
        Searcher,
        Translation,
    )

__all__ = [
    "Facet",
    "FacetValue",
    "Fragment",
    "Hit",
    "PageSection",
    "PageText",
    "Results",
    "Searcher",
    "Translation",
]


def __getattr__(name: str) -> object:
    """Load the search API on first use: a crawl's child processes have no need of it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from searchcrawler import api

    return getattr(api, name)
