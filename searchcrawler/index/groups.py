"""The two numbers by which results fold duplicates. A page alone gives both, so they need no link pass."""

import re

from xxhash import xxh3_64_intdigest

from searchcrawler.extract.page import Page
from searchcrawler.index.clauses import Range

INDEX_FILE = re.compile(r"/(?:index|default)\.(?:x?html?|shtml|php|aspx?|jsp)$", re.IGNORECASE)
# An address rank has 53 bits, as a search server takes the minimum of doubles.
TIE_BITS, _LENGTH_BITS = 35, 12
DUPLICATE_RANK = 1 << 52  # added for a page that the link pass found to be a duplicate

# The link pass gives translations a group below 0, so that a match shows whether it has any.
TRANSLATED = Range("group", stop=0)


def is_translated(group: int) -> bool:
    return group < 0


def group_of(page: Page) -> int:
    """Equal for exact duplicates. A page with no text is alone in its group."""
    return xxh3_64_intdigest(((page.text and page.text_digest) or page.url).encode()) >> 1


def address_rank(page: Page) -> int:
    """The best address of a group has the lowest. Each flaw outweighs all that follow it."""
    calls_itself_canonical = page.canonical.partition("://")[2] == page.url.partition("://")[2]
    flaws = (
        bool(page.canonical) and not calls_itself_canonical,
        not calls_itself_canonical,
        "?" in page.url,
        page.url.startswith("http:"),
        INDEX_FILE.search(page.url.partition("?")[0]) is not None,
    )
    rank = sum(flaw << bit for bit, flaw in enumerate(reversed(flaws)))
    rank = rank << _LENGTH_BITS | min(len(page.url), (1 << _LENGTH_BITS) - 1)
    return rank << TIE_BITS | xxh3_64_intdigest(page.url.encode()) % (1 << TIE_BITS)
