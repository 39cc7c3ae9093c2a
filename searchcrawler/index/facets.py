"""Facets as terms aggregations, which Tantivy and the search servers spell alike."""

from collections.abc import Mapping
from typing import Any


def aggregations(paths: Mapping[str, str], limit: int) -> dict[str, Any]:
    """`paths` say where the back end keeps each field."""
    return {name: {"terms": {"field": path, "size": limit}} for name, path in paths.items()}


def counts_in(found: dict[str, Any]) -> dict[str, dict[str, int]]:
    """Most first, and equal counts in the order of their values."""
    return {
        name: {
            str(bucket["key"]): bucket["doc_count"]
            for bucket in sorted(one["buckets"], key=lambda bucket: (-bucket["doc_count"], bucket["key"]))
        }
        for name, one in found.items()
    }
