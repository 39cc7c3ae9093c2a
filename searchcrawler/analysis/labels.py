"""The short names that a title, heading, defined term or element id gives to its subject."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from operator import itemgetter

from searchcrawler.analysis.analyzer import Analyzer
from searchcrawler.analysis.words import MAX_WORD
from searchcrawler.extract.page import Mark, Page

_NUMBERING = re.compile(r"^(?:\w+\s)?(?:[A-Z]|\d+)(?:\.\d+)*\.\s+|^\d+(?:\.\d+)+\s+")
_SEPARATOR = re.compile(r"\s[-–—|·»]+\s|:\s")
_ENTRY = re.compile(r"\n([\w.-]{2,64})(?=\(|\n)")
_GLOSSED = re.compile(r"\n([\w.-]{2,64}) \(")
_QUALIFIED = re.compile(r"(?P<name>\w{2,}(?:(?:[.-]|::)\w+)*)(?:\(\w*\))?")
_QUALIFIER = re.compile(r"[.-]|::")
_SIGNATURE = re.compile(r"\s*[(\[=:]")


def of_heading(heading: str, analyzer: Analyzer) -> set[str]:
    """`4.2. Tyres: repair` names "tyres" and "repair", as well as both."""
    bare = _NUMBERING.sub("", heading)
    return {analyzer.label(part) for part in {bare, *_SEPARATOR.split(bare)}} - {""}


def of_title(title: str, analyzer: Analyzer) -> set[str]:
    """As a heading. Besides, a page called `apt-get(8)` or `Cart.add()` is on "apt get" and "get", or "add"."""
    found = of_heading(title, analyzer)
    if qualified := _QUALIFIED.fullmatch(_SEPARATOR.split(title)[0]):
        parts = _QUALIFIER.split(qualified["name"])
        found |= {analyzer.label(" ".join(parts)), analyzer.label(" ".join(parts[1:]))}
        found |= of_id(qualified["name"].replace("::", "."), analyzer)
    return found - {""}


def of_term(term: str, analyzer: Analyzer) -> set[str]:
    """`open(file, mode)` defines "open", and `-v, --verbose` defines both."""
    names = _SIGNATURE.split(term, maxsplit=1)[0].split(", ")
    return {analyzer.label(name) for name in names} - {""}


def is_in_main_text(page: Page, place: int) -> bool:
    number = bisect_right(page.main, place, key=itemgetter(0))
    return number > 0 and place < page.main[number - 1][1]


def entries(page: Page, ids: list[str]) -> set[str]:
    """Names that have a line or cell to themselves, and ids without their prefix, as in `faq-shipping`."""
    return {*_ENTRY.findall(f"\n{page.main_text}\n"), *(name.partition("-")[2] for name in ids)}


def defined_terms(page: Page) -> set[str]:
    """Those marked up as such, and names that open a line as in `round (x)` or `Brie (cheese)`."""
    return {*(term.name for term in page.terms), *_GLOSSED.findall(page.text)}


def glossed_terms_at(page: Page, places: Iterable[int]) -> list[Mark]:
    """The second kind, where they start at one of these places."""
    return [Mark(place, found[1]) for place in places if (found := _GLOSSED.match(page.text, place - 1))]


def verbatim(text: str) -> str:
    """One token that keeps case and word forms."""
    return "␣".join(text.removesuffix("()").split())[: 2 * MAX_WORD]


def of_id(name: str, analyzer: Analyzer) -> set[str]:
    """`shop.Cart.add` is also called `Cart.add` and `add`."""
    parts = name.rsplit(".", 3)
    return {analyzer.label(".".join(parts[start:])) for start in range(len(parts))} - {""}
