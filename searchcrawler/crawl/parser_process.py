"""A parser process: bodies come in on stdin, and what they mean goes out on stdout."""

import gc
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, msgpack

from searchcrawler.extract.document import Document, Unreadable
from searchcrawler.fetch.sitemaps import Sitemap, read_sitemap
from searchcrawler.urls.traps import Fingerprint, fingerprint_of

LENGTH_BYTES = 4
_MEMORY_LIMIT = 2 << 30


class Body(Struct, frozen=True, array_like=True):
    url: str
    content_type: str
    data: bytes
    may_be_sitemap: bool


class ParseResult(Struct, frozen=True, omit_defaults=True):
    """A document, a sitemap, or the reason why there is neither."""

    document: Document | None = None
    fingerprint: Fingerprint | None = None
    sitemap: Sitemap | None = None
    reason: str = ""
    detail: str = ""


def frame(message: Body | ParseResult) -> bytes:
    packed = msgpack.encode(message)
    return len(packed).to_bytes(LENGTH_BYTES) + packed


def parse_body(body: Body) -> ParseResult:
    from searchcrawler.extract import read

    try:
        if body.may_be_sitemap and (sitemap := read_sitemap(body.url, body.data)):
            return ParseResult(sitemap=sitemap)
        document = read(body.url, body.content_type, body.data)
    except Unreadable as error:
        return ParseResult(reason=error.code, detail=error.detail)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        detail = f"the parser raised {error!r:.200} in {Path(place.filename).name}, line {place.lineno}"
        return ParseResult(reason="broken_file", detail=detail)
    return ParseResult(document, fingerprint_of(body.url, document.page.text))


def serve() -> None:
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not pass for a result
    with suppress(ImportError, ValueError, OSError):  # not every system has the limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_LIMIT, _MEMORY_LIMIT))
    parse_body(Body("http://localhost/", "text/html", b"<p>Load the parser before it is needed.", False))
    gc.set_threshold(50_000)  # a page makes many objects, and next to no cycles
    while length := int.from_bytes(sys.stdin.buffer.read(LENGTH_BYTES)):
        results.write(frame(parse_body(msgpack.decode(sys.stdin.buffer.read(length), type=Body))))
        results.flush()


if __name__ == "__main__":
    serve()
