"""Reads sitemaps: XML lists and indexes, plain lists, and either one gzipped."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from itertools import islice

from msgspec import Struct

from searchcrawler.fetch.codings import GZIP_MAGIC, unpack_gzip
from searchcrawler.fetch.result import FetchError
from searchcrawler.urls.normalize import normalize

USUAL_SITEMAP = "/sitemap.xml"
# The limits of the sitemaps protocol. What lies past them is ignored.
MAX_SITEMAP_BYTES = 50 * 1024 * 1024
MAX_SITEMAP_URLS = 50_000

_ROOT = re.compile(r"<((?:[\w.-]++:)?)(urlset|sitemapindex)[\s/>]", re.IGNORECASE)
_HTML = re.compile(r"<(?:!doctype\s+html|html|body|div|p|pre|code|textarea)[\s>]", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
# Only with its semicolon, so that a raw "&copy=1" stays a parameter.
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-f]{1,6});", re.IGNORECASE)
_LINE = re.compile(r"\S[^\r\n]*")
_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_LONGEST_PROLOG = 10_000


class Sitemap(Struct, frozen=True):
    pages: tuple[str, ...]
    sitemaps: tuple[str, ...]


def read_sitemap(url: str, body: bytes) -> Sitemap | None:
    """None if the body is not a sitemap.

    Served sitemaps are often not well-formed, and an XML parser that recovers drops the raw
    ampersands of their URLs. So the `loc` elements are scanned for, and no entity is ever expanded.
    """
    from w3lib.encoding import html_to_unicode

    if body.startswith(GZIP_MAGIC):
        try:
            body = unpack_gzip(body, MAX_SITEMAP_BYTES)
        except FetchError:
            return None
    _, text = html_to_unicode(None, body[:MAX_SITEMAP_BYTES], url=url)
    prolog = _COMMENT.sub("", text[:_LONGEST_PROLOG])
    root = _ROOT.search(prolog)
    if root is None:
        return _read_list(url, text if len(body) < MAX_SITEMAP_BYTES else text.rpartition("\n")[0])
    if _HTML.search(prolog, 0, root.start()) or not prolog.lstrip().startswith("<"):
        return None  # a page or a text about sitemaps
    urls = _normalized(url, _locations(_COMMENT.sub("", text), re.escape(root[1])))
    return Sitemap(urls, ()) if root[2].lower() == "urlset" else Sitemap((), urls)


def _locations(text: str, prefix: str) -> Iterator[str]:
    """A `loc` with another prefix, or within an image, belongs to an extension."""
    tokens = re.compile(
        rf"<(?:(/?)(?:image|video)(?:\s[^<>]*+)?(?<!/)>"
        rf"|{prefix}loc(?:\s[^<>]*+)?>((?:[^<]++|<!\[CDATA\[[^<]*?\]\]>)++)</)",
        re.IGNORECASE,
    )
    in_extension = False
    for token in tokens.finditer(text):
        if token[2] is None:
            in_extension = not token[1]
        elif not in_extension:
            yield _value(token[2])


def _value(content: str) -> str:
    parts = _CDATA.split(content)
    parts[::2] = [_REFERENCE.sub(lambda found: unescape(found[0].lower()), part) for part in parts[::2]]
    return "".join(parts).strip()


def _read_list(url: str, text: str) -> Sitemap | None:
    """A list is URLs, one a line. A few stray lines are forgiven; prose that cites URLs is no list."""
    addresses: list[str] = []
    strays = spaced = 0
    for found in _LINE.finditer(text):
        line = found[0].rstrip()
        if _ADDRESS.match(line):
            addresses.append(line)
            spaced += " " in line
        elif not line.startswith("#"):
            strays += 1
        if len(addresses) == MAX_SITEMAP_URLS or strays > 100 + len(addresses):
            break
    if not addresses or 5 * strays > len(addresses) or 2 * spaced > len(addresses):
        return None
    return Sitemap(_normalized(url, addresses), ())


def _normalized(base: str, addresses: Iterable[str]) -> tuple[str, ...]:
    urls = (normalize(address, base) for address in islice(addresses, MAX_SITEMAP_URLS) if address)
    return tuple(url for url in dict.fromkeys(urls) if url)
