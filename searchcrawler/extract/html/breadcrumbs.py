"""The trail by which a page shows its place in the site, without the home page and the page itself."""

import re
from collections.abc import Iterator

from resiliparse.parse.html import ElementNode

from searchcrawler.extract.characters import one_line
from searchcrawler.extract.cleaning import length_of, outermost, select
from searchcrawler.extract.head import Head
from searchcrawler.extract.html.linked_data import LinkedData
from searchcrawler.extract.html.marks import NOSNIPPET
from searchcrawler.extract.limits import MAX_BREADCRUMB, MAX_BREADCRUMBS

_TRAIL = ":is([aria-label*=breadcrumb i],[class*=breadcrumb i],[id*=breadcrumb i],[itemtype*=BreadcrumbList])"
_WRAPS_CONTENT = "main,article,h1,h2"  # as a `div` of the class `has-breadcrumbs` may
_MOST_TRIED, _MOST_ITEMS = 20, 30
_LONGEST = 600  # characters
_SEPARATORS = " >»›→/|"
_HOME = re.compile(r"\w+://[^/]+/(?:[a-z]{2}(?:[-_][a-zA-Z]{2,4})?(?:/|\Z))?(?:index\.\w+)?")

_Crumb = tuple[str, str]  # its name, and where it leads or ""


def stated_breadcrumbs(root: ElementNode, head: Head) -> list[_Crumb]:
    """Those of JSON-LD, which must be read before scripts are dropped."""
    scripts = (one.text or "" for one in head.metadata if one.tag == "script" and root.contains(one))
    steps = LinkedData(scripts, set()).breadcrumbs[:_MOST_ITEMS]
    return [(name, (address and head.resolve(address)) or "") for name, address in steps]


def read_breadcrumbs(root: ElementNode, stated: list[_Crumb], url: str, head: Head) -> tuple[str, ...]:
    trails = (_sections(trail, {url, head.canonical}, head.title) for trail in (stated, *_shown(root, head)))
    return next(filter(None, trails), ())


def _shown(root: ElementNode, head: Head) -> Iterator[list[_Crumb]]:
    marked = select(root, _TRAIL)[:_MOST_TRIED]
    for trail in outermost(
        [one for one in marked if one.query_selector(_WRAPS_CONTENT) is None and length_of(one) <= _LONGEST]
    ):
        if trail.closest(NOSNIPPET) is not None or trail.query_selector(NOSNIPPET) is not None:
            continue
        items = outermost(select(trail, "li")) or select(trail, "a[href]")
        yield [_crumb(item, head) for item in items[:_MOST_ITEMS]]


def _crumb(item: ElementNode, head: Head) -> _Crumb:
    link = item if item.tag == "a" else item.query_selector("a[href]")
    if link is None or link.has_attribute("aria-current") or item.has_attribute("aria-current"):
        return item.text or "", ""
    return link.text or "", head.resolve(link["href"]) or ""


def _sections(trail: list[_Crumb], addresses: set[str], title: str) -> tuple[str, ...]:
    named = ((one_line(name, MAX_BREADCRUMB).strip(_SEPARATORS), target) for name, target in trail)
    crumbs = [(name, target) for name, target in named if target or any(map(str.isalnum, name))]
    # A trail starts at its first link, after any label. It ends at the page, before any tools.
    start = next((n for n, (_, target) in enumerate(crumbs) if target), len(crumbs))
    ends = [
        n
        for n, (name, target) in enumerate(crumbs)
        if n >= start and (not target or target in addresses or name == title)
    ]
    crumbs = crumbs[start : ends[-1] if ends else None]
    if crumbs and (_HOME.fullmatch(crumbs[0][1]) or crumbs[0][0].lower() == "home"):
        del crumbs[0]
    return tuple(dict.fromkeys(name for name, _ in crumbs if name))[:MAX_BREADCRUMBS]
