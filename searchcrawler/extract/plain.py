"""Reads a plain text file."""

from w3lib.encoding import html_to_unicode

from searchcrawler.extract.characters import one_line, paragraphs
from searchcrawler.extract.digests import with_digests
from searchcrawler.extract.document import Document
from searchcrawler.extract.limits import check_text_size
from searchcrawler.extract.media import PLAIN, type_of
from searchcrawler.extract.page import Page

_LONGEST_TITLE = 120


def read_plain(url: str, content_type: str, body: bytes) -> Document:
    _, source = html_to_unicode(content_type, body, url=url)
    check_text_size(len(source))
    text = paragraphs(source)
    main = ((0, len(text)),) if text else ()
    type_ = type_of(PLAIN, url, content_type)
    page = Page(url=url, title=first_line(source), type=type_, media_type=PLAIN, text=text, main=main)
    return Document(with_digests(page))


def first_line(source: str) -> str:
    """The first line with a word in it, as the title of a file that has none."""
    line = next((line for line in source[:2000].splitlines() if any(map(str.isalnum, line))), "")
    return one_line(one_line(line).strip("#=*"), _LONGEST_TITLE)
