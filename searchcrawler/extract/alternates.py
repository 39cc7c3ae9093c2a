"""A page's addresses in other languages, from `hreflang` on link elements and in Link headers."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from searchcrawler.extract.digests import with_digests
from searchcrawler.extract.document import Document
from searchcrawler.extract.limits import MAX_ALTERNATES
from searchcrawler.extract.page import Alternate, Page
from searchcrawler.urls.normalize import MAX_URL_LENGTH, normalize

DEFAULT = "x-default"  # the page for readers of any other language
_TAG = re.compile(rf"[a-z]{{2,3}}(?:-[a-z0-9]{{1,8}}){{0,3}}|{DEFAULT}")
_LINK = re.compile(r'<([^<>]*+)>((?:[^<"]++|"[^"]*+")*+)')
_PARAMETER = re.compile(r';\s*+(rel|hreflang)\s*+=\s*+(?:"([^"]*+)"|([^\s;,]++))', re.IGNORECASE)


def language_tag(written: str) -> str:
    """In lower case, as `pt-br`, or "" if it is none."""
    tag = written.strip().lower().replace("_", "-")
    return tag if _TAG.fullmatch(tag) else ""


def with_alternates(page: Page, named: Iterable[tuple[str, str | None]]) -> Page:
    """Add (tag, URL) pairs. A language has one URL, the first. The digests are left to the caller."""
    urls = {one.lang: one.url for one in page.alternates}
    for written, url in named:
        if (tag := language_tag(written)) and url and len(url) <= MAX_URL_LENGTH:
            urls.setdefault(tag, url)
        if len(urls) >= MAX_ALTERNATES:
            break
    alternates = tuple(Alternate(*pair) for pair in sorted(urls.items())[:MAX_ALTERNATES])
    own = {tag.partition("-")[0] for tag, url in urls.items() if url == page.url and tag != DEFAULT}
    return replace(page, alternates=alternates, lang=page.lang or (own.pop() if len(own) == 1 else page.lang))


def with_header_alternates(document: Document, headers: Iterable[str]) -> Document:
    if not (named := list(_in_link_headers(headers, document.page.url))):
        return document
    return replace(document, page=with_digests(with_alternates(document.page, named)))


def _in_link_headers(headers: Iterable[str], url: str) -> Iterator[tuple[str, str | None]]:
    for target, rest in (link for header in headers for link in _LINK.findall(header)):
        said = [(name.lower(), quoted or bare) for name, quoted, bare in _PARAMETER.findall(rest)]
        if any(name == "rel" and "alternate" in value.lower().split() for name, value in said):
            yield from ((value, normalize(target, url)) for name, value in said if name == "hreflang")
