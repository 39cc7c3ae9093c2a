"""The fingerprints of a page, by which revisits and copies are recognised."""

from msgspec import msgpack, structs
from xxhash import xxh3_64_digest, xxh3_128_hexdigest

from searchcrawler.page import Page

_PARAGRAPH = 80  # characters; a shorter line may be a label or a time stamp
_DIGITS = b"0123456789"


def with_digests(page: Page) -> Page:
    return structs.replace(
        page,
        digest=xxh3_128_hexdigest(msgpack.encode(structs.replace(page, url=""))),
        text_digest=xxh3_128_hexdigest(f"{page.title}\n{page.text}".encode()),
        sketch=_sketch(page),
    )


def _sketch(page: Page) -> bytes:
    """A hash of the main text's longest paragraphs. Near copies share it, and so may other pages."""
    longest = sorted(page.main_text.split("\n"), key=len)[-3:]
    paragraphs = "\n".join(
        line for line in longest if len(line) >= _PARAGRAPH and 2 * len(line) >= len(longest[-1])
    )
    return xxh3_64_digest(paragraphs.encode().translate(None, _DIGITS)) if paragraphs else b""
