"""Pages and signals as the bytes that a back end stores."""

import logging
from collections.abc import Iterable
from functools import lru_cache

import msgspec
import zstandard

from searchcrawler.extract.metadata import clean_date
from searchcrawler.extract.page import Link, Page
from searchcrawler.index.interface import Signals, Visit
from searchcrawler.utils.memo import memoized

MAX_URL_BYTES = 32_000  # a search server's limit on one token
# A damaged header can name any size.
_DAMAGE = (zstandard.ZstdError, msgspec.DecodeError, ValueError, MemoryError, OverflowError, SystemError)


class _Outline(msgspec.Struct):
    """A page without its text, which the decoder then skips."""

    etag: str = ""
    last_modified: str = ""
    digest: str = ""
    fetched_at: float = 0.0
    links: tuple[Link, ...] = ()
    extractor_version: str = ""
    followed: tuple[tuple[str, str], ...] | None = None
    authenticated: bool = False
    login_form: bool = False
    text_digest: str = ""


_encode = msgspec.msgpack.encode
_decode_page = msgspec.msgpack.Decoder(Page).decode
_decode_outline = msgspec.msgpack.Decoder(_Outline).decode
_decode_signals = msgspec.msgpack.Decoder(Signals).decode

NO_SIGNALS = _encode(Signals())


def storable(pages: Iterable[Page]) -> tuple[list[Page], dict[str, str]]:
    """The newest version of each page, and the reason for each URL that cannot be stored."""
    accepted, refused = [], {}
    for page in {page.url: page for page in sorted(pages, key=lambda page: page.fetched_at)}.values():
        try:
            _encode(page)
            if page.url.count("/") < 3 or len(page.url.encode()) > MAX_URL_BYTES:
                raise ValueError(f"its address is not a whole URL of at most {MAX_URL_BYTES:,} bytes")
            clean_date(page.date)  # one that cannot be indexed would stop the indexing of all others
            accepted.append(page)
        except UnicodeEncodeError:
            refused[page.url] = "its text is not valid Unicode"
        except ValueError as error:
            refused[page.url] = str(error)
    return accepted, refused


def pack_page(page: Page) -> bytes:
    """With a checksum, as most damage would still decompress."""
    return zstandard.ZstdCompressor(1, write_checksum=True).compress(_encode(page))


def unpack_page(packed: bytes) -> Page | None:
    """None if it is damaged."""
    try:
        return _decode_page(zstandard.decompress(packed))
    except _DAMAGE:
        return None


# Searches show the same pages again and again. Unpacked, they take about 15 times these bytes.
unpack_shown_page = memoized(unpack_page, 4_000_000)


def unpack_visit(packed: bytes, duplicate_of: str) -> Visit:
    try:
        page = _decode_outline(zstandard.decompress(packed))
    except _DAMAGE:
        return Visit("", "", "", 0.0, (), duplicate_of, damaged=True)
    links = tuple(dict.fromkeys([link.url for link in page.links]))
    return Visit(
        page.etag,
        page.last_modified,
        page.digest,
        page.fetched_at,
        links,
        duplicate_of,
        page.extractor_version,
        page.followed,
        page.authenticated,
        page.login_form,
        page.text_digest,
    )


def pack_signals(signals: Signals) -> bytes:
    return _encode(signals)


def unpack_signals(packed: bytes) -> Signals:
    """None are left of damaged ones, until the next link pass."""
    try:
        return _decode_signals(packed)
    except _DAMAGE:
        return Signals()


@lru_cache(maxsize=10_000)  # one command may meet a page several times
def report_damage(url: str) -> None:
    logging.getLogger(__name__).warning(
        "The stored copy of %s is damaged. It is passed over until a crawl or an import replaces it.", url
    )
