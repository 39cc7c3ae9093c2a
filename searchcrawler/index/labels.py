"""The short names that a title, heading, defined term or element id gives to its subject."""

import re

from searchcrawler.index.analysis import Analyzer

_NUMBERING = re.compile(r"^(?:\w+\s)?(?:[A-Z]|\d+)(?:\.\d+)*\.\s+|^\d+(?:\.\d+)+\s+")
_SEPARATOR = re.compile(r"\s[-–—|·»]+\s|:\s")
_SIGNATURE = re.compile(r"\s*[(\[=:]")


def of_heading(heading: str, analyzer: Analyzer) -> set[str]:
    """`4.2. Tyres: repair` names "tyres" and "repair", as well as both."""
    bare = _NUMBERING.sub("", heading)
    return {analyzer.label(part) for part in {bare, *_SEPARATOR.split(bare)}} - {""}


def of_term(term: str, analyzer: Analyzer) -> set[str]:
    """`open(file, mode)` defines "open", and `-v, --verbose` defines both."""
    names = _SIGNATURE.split(term, maxsplit=1)[0].split(", ")
    return {analyzer.label(name) for name in names} - {""}


def of_id(name: str, analyzer: Analyzer) -> set[str]:
    """`shop.Cart.add` is also called `Cart.add` and `add`."""
    parts = name.rsplit(".", 3)
    return {analyzer.label(".".join(parts[start:])) for start in range(len(parts))} - {""}
