"""How much of one file is read. Each limit is far above what real pages need."""

from searchcrawler.extract.document import Unreadable

MAX_DEPTH = 10_000  # elements open at once
MAX_TAGS = 1_000_000
MAX_ATTRIBUTES = 1_000  # of one tag
MAX_LINKS = 100_000
MAX_LINK_CHARACTERS = 20_000_000  # in all of a page's resolved addresses
MAX_TEXT = 10_000_000  # characters
MAX_PDF_PAGES = 5_000
MAX_UNPACKED_BYTES = 256 << 20  # of an office file or an EPUB

# In characters. Longer ones are read as plain text.
MAX_MARKDOWN = 1_000_000
MAX_FRONT_MATTER = 50_000

# Longer ones are cut, not refused.
MAX_SPACES = 80  # in a row, in code
MAX_TITLE = 300  # also headings and terms
MAX_ALTERNATES = 200
MAX_BREADCRUMBS, MAX_BREADCRUMB = 8, 80  # names in a trail, and characters of one
MAX_LINK_TEXT = 200


def check_text_size(characters: int) -> None:
    if characters > MAX_TEXT:
        raise Unreadable("too_large", f"it has more than {MAX_TEXT:,} characters of text")


def check_link_size(characters: int) -> None:
    if characters > MAX_LINK_CHARACTERS:
        raise Unreadable("too_large", f"its links add up to more than {MAX_LINK_CHARACTERS:,} characters")


def check_link_count(links: int) -> None:
    if links > MAX_LINKS:
        raise Unreadable("too_many_links", f"it has more than {MAX_LINKS:,} links")
