"""Reads a PDF: its properties, the text of each page, and its links."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from searchcrawler.extract.characters import paragraphs
from searchcrawler.extract.document import Unreadable
from searchcrawler.extract.files import File, first_line
from searchcrawler.extract.files.hyphens import without_breaks
from searchcrawler.extract.files.pdf_text import page_text
from searchcrawler.extract.files.properties import Properties, properties_of
from searchcrawler.extract.limits import MAX_PDF_PAGES, check_link_count, check_text_size
from searchcrawler.extract.links import Resolver, distinct_links
from searchcrawler.extract.page import Page, Section

_DATE = re.compile(r"(?:D:)?(\d{8})(?:(\d{6})(?:([+-]\d\d)'?(\d\d)?)?)?")


def read(file: File) -> Page:
    try:
        with closing(pypdfium2.PdfDocument(file.body)) as pdf:
            return file.page(_content(file.url, pdf), _properties(pdf))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("encrypted", "the PDF needs a password") from None
        raise Unreadable("broken_file", f"the PDF is damaged or cut short ({error})") from None


def _content(url: str, pdf: pypdfium2.PdfDocument) -> Page:
    pages, addresses = _read_pages(pdf)
    texts: list[str] = []
    sections: list[Section] = []
    opening, length = "", 0
    for number, written in enumerate(without_breaks(pages), 1):
        if text := paragraphs(written):
            opening = opening or first_line(written)
            sections.append(Section(length, "", f"page={number}"))
            texts.append(text)
            length += len(text) + 1
    resolve = Resolver(url)
    links = distinct_links(url, ((resolve(address), "") for address in addresses))
    return Page(url=url, title=opening, text="\n".join(texts), sections=tuple(sections), links=links)


def _read_pages(pdf: pypdfium2.PdfDocument) -> tuple[list[str], list[str]]:
    """The text of each page, and the addresses of all links."""
    if len(pdf) > MAX_PDF_PAGES:
        raise Unreadable("too_large", f"the PDF has more than {MAX_PDF_PAGES:,} pages")
    texts: list[str] = []
    addresses: list[str] = []
    length = 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as characters:
            check_text_size(length := length + characters.count_chars())
            texts.append(page_text(characters))
            addresses += _addresses(pdf, page)
        check_link_count(len(addresses))
    return texts, addresses


def _properties(pdf: pypdfium2.PdfDocument) -> Properties:
    def value(key: str) -> str:
        try:
            return str(pdf.get_metadata_value(key))
        except UnicodeDecodeError:
            return ""

    dates = (_iso_date(value(key)) for key in ("CreationDate", "ModDate"))
    return properties_of(value("Title"), [value("Subject")], dates)


def _iso_date(written: str) -> str:
    if not (found := _DATE.match(written)):
        return ""
    day, time, hours, minutes = found.groups("")
    return f"{day}T{time}{hours}{minutes}" if time else day


def _addresses(pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and raw.FPDFAction_GetType(action) == raw.PDFACTION_URI:
            address = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(pdf, action, None, 0))
            raw.FPDFAction_GetURIPath(pdf, action, address, len(address))
            yield address.value.decode(errors="replace")
