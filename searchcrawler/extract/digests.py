"""The fingerprints of a page, by which revisits and duplicates are recognised."""

import sys

from msgspec import msgpack, structs
from xxhash import xxh3_128_hexdigest

from searchcrawler.extract.page import Page

_BLANK = Page(url="")


def with_digests(page: Page) -> Page:
    content = structs.replace(
        page,
        url="",
        type=sys.intern(page.type),  # the encoder omits a default only if it is the very same object
        unavailable_after=page.unavailable_after or _BLANK.unavailable_after,  # likewise
        digest="",
        text_digest="",
        etag="",
        last_modified="",
        fetched_at=0.0,
        extractor_version="",
        authenticated=False,
        login_form=False,
        followed=None,
    )
    return structs.replace(
        page,
        digest=xxh3_128_hexdigest(msgpack.encode(content)),
        text_digest=xxh3_128_hexdigest(f"{page.title}\n{page.text}".encode() + packed_metadata(page)),
    )


def packed_metadata(page: Page) -> bytes:
    """Empty if there is none. Pages that differ in it are no duplicates."""
    metadata = (page.description, page.date, page.fields)
    directives = (page.nosnippet, page.unavailable_after)
    return b"".join(msgpack.encode(values) for values in (metadata, directives) if any(values))
