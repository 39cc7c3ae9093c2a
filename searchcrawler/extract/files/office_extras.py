"""The headers, footers, comments and text boxes that the library for office files passes over."""

import io
import re
import struct
import zipfile
from collections.abc import Iterator
from itertools import accumulate, pairwise
from xml.etree import ElementTree

import olefile

from searchcrawler.extract.characters import one_line
from searchcrawler.extract.media import ZIP

_PART = re.compile(
    r"word/(?:header\d*|footer\d*|comments)\.xml|xl/(?:comments/?\w*|drawings/drawing\d*)\.xml"
    r"|ppt/comments/[^/]+\.xml|styles\.xml"
)
_MOST_BYTES = 8 << 20  # of all those parts
_LINE_ENDS = frozenset({"p", "br", "cr", "tab", "ptab", "comment", "cm"})
_OPEN_EDGE = re.compile(r".*\}(?:header|footer)(?:-left|-first)?")
_OPEN_SPACES = frozenset({"s", "tab", "line-break"})
_FIELD_CODE = re.compile("\x13[^\x13\x14\x15]*+")
_COMPRESSED = 1 << 30


def extra_lines(body: bytes, type_: str) -> list[str]:
    """Each once, as every section may repeat a header. One with no letter is a page's number."""
    try:
        texts = _of_package(body, type_) if body.startswith(ZIP) else _of_word(body) if type_ == "doc" else ()
        lines = [one_line(line) for text in texts for line in text.splitlines()]
    except Exception:  # each library has many ways to fail on damage, and none should cost the text
        return []
    return [line for line in dict.fromkeys(lines) if any(map(str.isalpha, line))]


def _of_package(body: bytes, type_: str) -> Iterator[str]:
    room = _MOST_BYTES
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        for entry in archive.infolist():
            if not _PART.fullmatch(entry.filename) or entry.file_size > room:
                continue
            room -= entry.file_size
            with archive.open(entry) as part:
                root = ElementTree.fromstring(part.read(entry.file_size))
            if type_ == "odt":
                edges = (each for each in root.iter() if _OPEN_EDGE.fullmatch(each.tag))
                yield from map(_open_document_text, edges)
            elif entry.filename != "styles.xml":
                yield "".join(map(_office_text, root.iter()))


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _office_text(element: ElementTree.Element) -> str:
    """Deleted text and the codes of fields have other names."""
    name = _name(element)
    return element.text or "" if name in ("t", "text") else "\n" if name in _LINE_ENDS else ""


def _open_document_text(element: ElementTree.Element) -> str:
    gap = "\n" if _name(element) in ("p", "h") else " " if _name(element) in _OPEN_SPACES else ""
    inner = "".join(_open_document_text(child) + (child.tail or "") for child in element)
    return f"{gap}{element.text or ''}{inner}"


def _of_word(body: bytes) -> Iterator[str]:
    """By [MS-DOC]: one run of characters holds the main text, and then each other part in a fixed order."""
    with olefile.OleFileIO(io.BytesIO(body)) as file:
        stream = file.openstream("WordDocument").read()
        table = file.openstream("1Table" if stream[0x0B] & 2 else "0Table").read()
    parts = list(pairwise(accumulate(struct.unpack_from("<8I", stream, 0x4C), initial=0)))
    _text, _footnotes, headers, _macros, comments, _endnotes, boxes, header_boxes = parts
    pieces = list(_pieces(table, *struct.unpack_from("<I", stream, 0x1A2)))
    for start, end in (boxes, headers, header_boxes, comments):
        text = ""
        for first, last, place in pieces:
            width, place = (1, (place ^ _COMPRESSED) // 2) if place & _COMPRESSED else (2, place)
            low, high = max(start, first) - first, min(end, last) - first
            if low < high and len(text) < _MOST_BYTES:
                written = stream[place + width * low : place + width * high]
                text += written.decode("cp1252" if width == 1 else "utf-16-le", "replace")
        yield _FIELD_CODE.sub("", text).replace("\x07", "\n").replace("\x1e", "-")


def _pieces(table: bytes, at: int) -> Iterator[tuple[int, int, int]]:
    """For each piece of the text: its first character, its end, and its place in the stream."""
    while table[at] == 1:  # formatting comes first
        at += 3 + struct.unpack_from("<H", table, at + 1)[0]
    count = struct.unpack_from("<I", table, at + 1)[0] // 12
    edges = struct.unpack_from(f"<{count + 1}I", table, at + 5)
    for number, (first, last) in enumerate(pairwise(edges)):
        yield first, last, struct.unpack_from("<I", table, at + 11 + 4 * count + 8 * number)[0]
