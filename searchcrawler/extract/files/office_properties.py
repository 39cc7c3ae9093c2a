"""The properties of office files and EPUBs, which the library that reads their text passes over."""

import io
import re
import zipfile
from datetime import date
from xml.etree import ElementTree

import anydoc
import olefile

from searchcrawler.extract.files.properties import NO_PROPERTIES, Properties, properties_of
from searchcrawler.extract.media import COMPOUND_FILE, ZIP

_PART = re.compile(r"docProps/core\.xml|meta\.xml|.*\.psmdcp|.*\.opf", re.IGNORECASE)
_PART_BYTES = 1 << 20
_TAG = re.compile(r"<[^<>]*>")
_RTF_CODE_PAGE = re.compile(rb"\\ansicpg\d+")
_CODE_PAGES = {1200: "utf-16-le", 10000: "mac-roman", 65001: "utf-8"}


def office_properties(body: bytes) -> Properties:
    """The date is that of the last save, as a file is often created from a copy of an older one."""
    try:
        if body.startswith(ZIP):
            return _of_package(body)
        return _of_compound_file(body) if body.startswith(COMPOUND_FILE) else _of_rtf(body)
    except Exception:  # each library has many ways to fail on damage, and none should cost the text
        return NO_PROPERTIES


def _of_package(body: bytes) -> Properties:
    """All three formats use Dublin Core's names."""
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        if not (name := next(filter(_PART.fullmatch, archive.namelist()), None)):
            return NO_PROPERTIES
        with archive.open(name) as part:
            root = ElementTree.fromstring(part.read(_PART_BYTES))
    values: dict[str, str] = {}
    for element in root.iter():
        values.setdefault(element.get("property") or element.tag.rpartition("}")[2], element.text or "")
    description = values.get("description", "")
    # An EPUB's description may be HTML, and its subjects are keywords.
    is_epub = name.lower().endswith(".opf")
    return properties_of(
        values.get("title", ""),
        [_TAG.sub(" ", description)] if is_epub else [description, values.get("subject", "")],
        map(values.get, ("modified", "date", "dcterms:modified", "created", "creation-date")),
    )


def _of_compound_file(body: bytes) -> Properties:
    with olefile.OleFileIO(io.BytesIO(body)) as file:
        values = file.getproperties("\x05SummaryInformation", convert_time=True)
    code_page = (values.get(1) or 1252) & 0xFFFF

    def text(number: int) -> str:
        value = values.get(number) or ""
        encoding = _CODE_PAGES.get(code_page, f"cp{code_page}")
        return value.decode(encoding, "replace") if isinstance(value, bytes) else str(value)

    # By the numbers of [MS-OLEPS]: title; comments and subject; last saved and created.
    return properties_of(text(2), (text(6), text(3)), (values.get(13), values.get(12)))


def _of_rtf(body: bytes) -> Properties:
    if (start := body.find(rb"{\info")) < 0:
        return NO_PROPERTIES
    info, code_page = body[start : start + 20_000], _RTF_CODE_PAGE.search(body, 0, start)

    def text(name: bytes) -> str:
        if not (found := re.search(rb"\{\\%b\b((?:[^\\{}]|\\.)*)\}" % name, info, re.DOTALL)):
            return ""
        alone = rb"{\rtf1\ansi%b{\plain%b}}" % (code_page[0] if code_page else b"", found[1])
        blocks = anydoc.to_document(alone, "rtf").blocks
        return "".join(inline.text or "" for block in blocks for inline in block.content or ())

    def day(name: bytes) -> date | None:
        found = re.search(rb"\\%b\s*\\yr([1-9]\d{3})\\mo(\d\d?)\\dy(\d\d?)" % name, info)
        return date(*map(int, found.groups())) if found else None

    return properties_of(
        text(b"title"), (text(b"doccomm"), text(b"subject")), (day(b"revtim"), day(b"creatim"))
    )
