"""The directives of robots meta tags and X-Robots-Tag headers."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from searchcrawler.extract.document import Document
from searchcrawler.extract.options import ReadOptions
from searchcrawler.fetch.robots import PRODUCT

_DIRECTIVE_SEPARATOR = re.compile(r"[\s,;]+")
_ADDRESSEE = re.compile(r"\s*([\w.-]+)\s*:(.*)", re.DOTALL)
_DIRECTIVES_WITH_VALUES = frozenset(
    {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}
)


def meta_directives(values: Iterable[str]) -> tuple[bool, bool]:
    """(noindex, nofollow) from lists of directives that are meant for us."""
    # The "none" of "max-image-preview: none" is a value, not the directive.
    joined = re.sub(r":\s*", ":", ",".join(values).lower())
    words = set(_DIRECTIVE_SEPARATOR.split(joined))
    return bool(words & {"noindex", "none"}), bool(words & {"nofollow", "none"})


def header_directives(values: Iterable[str]) -> tuple[bool, bool]:
    """(noindex, nofollow) from X-Robots-Tag headers. `name:` addresses what follows to one crawler."""
    ours: list[str] = []
    for value in values:
        for_us = True
        for part in value.lower().split(","):
            named = _ADDRESSEE.match(part)
            if named and named[1] not in _DIRECTIVES_WITH_VALUES:
                for_us, part = named[1] in (PRODUCT, "robots"), named[2]
            if for_us:
                ours.append(part)
    return meta_directives(ours)


def with_header_directives(document: Document, options: ReadOptions) -> Document:
    noindex, nofollow = header_directives(() if options.ignore_robots_meta else options.robots_tags)
    return replace(document, noindex=document.noindex or noindex, nofollow=document.nofollow or nofollow)
