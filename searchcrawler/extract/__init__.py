"""From the bytes of a response to a page: pure functions, with no I/O."""

from searchcrawler.extract.document import Document, Unreadable
from searchcrawler.extract.media import HTML, PDF, XHTML, kind_of, served_type
from searchcrawler.extract.options import DEFAULTS, ReadOptions

__all__ = ["VERSION", "read"]

# Raise it when the same bytes give another page. The next refresh then downloads every page again.
VERSION = 3


def read(url: str, content_type: str, body: bytes, options: ReadOptions = DEFAULTS) -> Document:
    """Read the response for a normalized URL. Whatever the bytes, only `Unreadable` is raised."""
    from searchcrawler.extract.directives import with_header_directives

    return with_header_directives(_read(url, content_type, body, options), options)


def _read(url: str, content_type: str, body: bytes, options: ReadOptions) -> Document:
    kind = kind_of(served_type(content_type, url), body)
    # Each reader loads its libraries on first use, so that importing `Document` stays cheap.
    if kind in (HTML, XHTML):
        from searchcrawler.extract.html import read_html

        return read_html(url, content_type, body, kind, options)
    if kind == PDF:
        from searchcrawler.extract.pdf import read_pdf

        return read_pdf(url, body)
    if kind is not None:
        from searchcrawler.extract.plain import read_plain

        return read_plain(url, content_type, body)
    raise Unreadable("file_type", "its first bytes are of another kind of file")
