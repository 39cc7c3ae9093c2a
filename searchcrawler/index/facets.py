"""A facet as a terms aggregation, which Tantivy and the search servers spell alike."""

import re
from typing import Any

from searchcrawler.index.interface import MAX_FACET_VALUES

_SPECIAL = re.compile(r"""[.?+*|{}\[\]()"\\#@&~^$]""")  # in the regular expressions of Lucene or of Rust


def aggregation(field: str, prefix: str = "") -> dict[str, Any]:
    include = {"include": _SPECIAL.sub(r"\\\g<0>", prefix).replace("<", "[<]") + ".*"} if prefix else {}
    return {"facet": {"terms": {"field": field, "size": MAX_FACET_VALUES, **include}}}


def counts_in(aggregations: dict[str, Any]) -> dict[str, int]:
    """Most first, and equal counts in the order of their values."""
    buckets = sorted(
        aggregations["facet"]["buckets"], key=lambda bucket: (-bucket["doc_count"], bucket["key"])
    )
    return {str(bucket["key"]): bucket["doc_count"] for bucket in buckets}
