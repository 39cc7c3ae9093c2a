"""Reads Word, Excel, PowerPoint, OpenDocument, RTF and EPUB files.

Only anydoc's `to_document` is called, which has neither OCR nor any use of the network.
"""

import io
import zipfile
from collections.abc import Iterable
from dataclasses import replace

import anydoc

from searchcrawler.extract.characters import one_line
from searchcrawler.extract.document import Unreadable
from searchcrawler.extract.files import File, first_line
from searchcrawler.extract.files.office_extras import extra_lines
from searchcrawler.extract.files.office_properties import office_properties
from searchcrawler.extract.formats import BY_EXTENSION
from searchcrawler.extract.limits import (
    MAX_LINK_TEXT,
    MAX_TITLE,
    MAX_UNPACKED_BYTES,
    check_link_count,
    check_text_size,
)
from searchcrawler.extract.links import Resolver, distinct_links
from searchcrawler.extract.media import COMPOUND_FILE, ZIP
from searchcrawler.extract.page import Page, Section

_SPREADSHEETS = ("xlsx", "xls", "ods")  # a sheet's name or a first cell makes a poor title


def read(file: File) -> Page:
    body = file.body
    if body.startswith(ZIP):
        _check_unpacked_size(body)
    elif file.format.type == "rtf":
        body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    found = anydoc.format_from_bytes(body)
    document = _parse(body, found or anydoc.format_from_extension(file.format.type))
    if found:  # the library has one name for both of Excel's formats
        is_old_excel = found == "xlsx" and body.startswith(COMPOUND_FILE)
        file = replace(file, format=BY_EXTENSION["xls" if is_old_excel else found])
    text = _Text()
    text.add_blocks(document.blocks)
    for note in document.notes:
        text.add_blocks(note.blocks)
    own, seen = "\n".join(text.lines), set(text.lines)
    whole = "\n".join(
        [*text.lines, *(line for line in extra_lines(body, file.format.type) if line not in seen)]
    )
    check_text_size(len(whole))
    resolve = Resolver(file.url)
    content = Page(
        url=file.url,
        title="" if file.format.type in _SPREADSHEETS else text.title(),
        text=whole,
        main=((0, len(own)),) if own else (),
        sections=tuple(text.sections),
        links=distinct_links(file.url, ((resolve(address), words) for address, words in text.links)),
    )
    return file.page(content, office_properties(body))


def _check_unpacked_size(body: bytes) -> None:
    """By the sizes that the archive declares. The library caps those that it finds."""
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return  # the library may still read it, or will say why not
    if size > MAX_UNPACKED_BYTES:
        raise Unreadable("too_large", f"it unpacks to more than {MAX_UNPACKED_BYTES:,} bytes")


def _parse(body: bytes, format_: anydoc.Format | None) -> anydoc.Document:
    try:
        return anydoc.to_document(body, format_)
    except anydoc.EncryptedError:
        raise Unreadable("encrypted", "the file needs a password") from None
    except anydoc.ResourceLimitError as error:
        raise Unreadable("too_large", one_line(str(error), 200)) from None
    except anydoc.UnsupportedError as error:
        raise Unreadable("file_type", one_line(str(error), 200)) from None
    except anydoc.ConvertError as error:
        cause = one_line(str(error), 200)
        raise Unreadable(
            "broken_file", f"the file is damaged, cut short or of too old a version ({cause})"
        ) from None


class _Text:
    """The library's blocks as lines, with their headings and links."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.sections: list[Section] = []
        self.links: list[tuple[str, str]] = []
        self._length = 0

    def title(self) -> str:
        """A heading further down names only its own part."""
        if self.sections and self.sections[0].start == 0:
            return self.sections[0].heading
        return first_line("\n".join(self.lines[:20]))

    def add_blocks(self, blocks: Iterable[anydoc.Block]) -> None:
        for block in blocks:
            if (content := block.content) is not None:
                self._add_text(self._inline_text(content), block.level or 0)
            elif list_ := block.list:
                for item in list_.items:
                    self.add_blocks(item.blocks)
            elif table := block.table:
                for cell in filter(None, (slot.cell for row in table.grid for slot in row)):
                    self.add_blocks(cell.blocks)
            else:
                self._add_text(block.text or "")
                self.add_blocks(block.blocks or ())

    def _add_text(self, text: str, level: int = 0) -> None:
        for line in filter(None, map(one_line, [text] if level else text.splitlines())):
            if level:
                self.sections.append(Section(self._length, one_line(line, MAX_TITLE), "", level))
            self.lines.append(line)
            self._length += len(line) + 1
            check_text_size(self._length)

    def _inline_text(self, inlines: Iterable[anydoc.Inline]) -> str:
        parts = []
        for inline in inlines:
            if (kind := inline.kind) == "link":
                parts.append(self._inline_text(inline.content or ()))
                if (target := inline.target) and target.kind != "anchor":
                    self.links.append((target.value, one_line(parts[-1], MAX_LINK_TEXT)))
                    check_link_count(len(self.links))
            else:
                parts.append("\n" if kind == "line_break" else inline.text or "")
        return "".join(parts)
