"""Reads a PDF: its title, the text of each page, and its links."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from searchcrawler.extract.characters import one_line, paragraphs
from searchcrawler.extract.digests import with_digests
from searchcrawler.extract.document import Document, Unreadable
from searchcrawler.extract.limits import MAX_PDF_PAGES, MAX_TITLE, check_link_count, check_text_size
from searchcrawler.extract.links import Resolver, distinct_links
from searchcrawler.extract.media import PDF
from searchcrawler.extract.page import Page, Section
from searchcrawler.extract.plain import first_line

# What programs write when the author gave no title.
_NO_TITLE = re.compile(r"untitled\b.{0,12}|microsoft word - .*|.*\.(?:docx?|dvi|indd|odt|pdf|rtf|tex)", re.I)


def read_pdf(url: str, body: bytes) -> Document:
    try:
        with closing(pypdfium2.PdfDocument(body)) as pdf:
            return Document(with_digests(_read_pages(url, pdf)))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("encrypted", "the PDF needs a password") from None
        raise Unreadable("broken_file", f"the PDF is damaged or cut short ({error})") from None


def _read_pages(url: str, pdf: pypdfium2.PdfDocument) -> Page:
    if len(pdf) > MAX_PDF_PAGES:
        raise Unreadable("too_large", f"the PDF has more than {MAX_PDF_PAGES:,} pages")
    texts: list[str] = []
    sections: list[Section] = []
    addresses: list[str] = []
    opening, length = "", 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as characters:
            check_text_size(length + characters.count_chars())
            written = characters.get_text_range()
            addresses += _addresses(pdf, page)
        check_link_count(len(addresses))
        if text := paragraphs(written):
            opening = opening or first_line(written)
            sections.append(Section(length, "", f"page={number + 1}"))
            texts.append(text)
            length += len(text) + 1
    if not texts:
        raise Unreadable("no_text", "the PDF holds no text; it may be a scan")
    resolve = Resolver(url)
    return Page(
        url=url,
        title=_title(pdf) or opening,
        type="pdf",
        media_type=PDF,
        text="\n".join(texts),
        main=((0, length - 1),),
        sections=tuple(sections),
        links=distinct_links(url, ((resolve(address), "") for address in addresses)),
    )


def _title(pdf: pypdfium2.PdfDocument) -> str:
    try:
        title = one_line(pdf.get_metadata_value("Title"), MAX_TITLE)
    except UnicodeDecodeError:
        return ""
    return "" if _NO_TITLE.fullmatch(title) else title


def _addresses(pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and raw.FPDFAction_GetType(action) == raw.PDFACTION_URI:
            address = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(pdf, action, None, 0))
            raw.FPDFAction_GetURIPath(pdf, action, address, len(address))
            yield address.value.decode(errors="replace")
