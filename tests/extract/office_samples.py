"""The smallest office files that hold a heading, a paragraph and properties."""

import io
import struct
import zipfile

_OOXML = "http://schemas.openxmlformats.org"
_RELATION = f"{_OOXML}/officeDocument/2006/relationships"
_DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/"'
_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_END, _FREE = 0xFFFFFFFE, 0xFFFFFFFF


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _relations(**targets):
    listed = "".join(
        f'<Relationship Id="{kind}" Type="{_RELATION}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if kind == "hyperlink" else "/>")
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{listed}</Relationships>'


def _ooxml(main, kind, parts, properties):
    content_type = f"application/vnd.openxmlformats-officedocument.{kind}.main+xml"
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types">'
            f'<Override PartName="/{main}" ContentType="{content_type}"/></Types>',
            "_rels/.rels": _relations(officeDocument=main),
            "docProps/core.xml": f"<coreProperties {_DC}>{properties}</coreProperties>",
            **parts,
        }
    )


def paragraph(text, style=""):
    styled = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{styled}<w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(body, properties=""):
    names = f'xmlns:w="{_OOXML}/wordprocessingml/2006/main" xmlns:r="{_RELATION}"'
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="H{n}"><w:name w:val="heading {n}"/></w:style>'
        for n in (1, 2)
    )
    parts = {
        "word/document.xml": f"<w:document {names}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {names}>{styles}</w:styles>",
        "word/_rels/document.xml.rels": _relations(styles="styles.xml", hyperlink="forms/claim.pdf"),
    }
    return _ooxml("word/document.xml", "wordprocessingml.document", parts, properties)


def xlsx(text, properties=""):
    names = f'xmlns="{_OOXML}/spreadsheetml/2006/main" xmlns:r="{_RELATION}"'
    parts = {
        "xl/workbook.xml": f"<workbook {names}><sheets>"
        '<sheet name="Sheet1" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _relations(worksheet="sheet.xml"),
        "xl/sheet.xml": f'<worksheet {names}><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>{text}</t></is></c>'
        "</row></sheetData></worksheet>",
    }
    return _ooxml("xl/workbook.xml", "spreadsheetml.sheet", parts, properties)


def pptx(text, properties=""):
    names = f'xmlns="{_OOXML}/presentationml/2006/main" xmlns:a="{_OOXML}/drawingml/2006/main" xmlns:r="{_RELATION}"'
    parts = {
        "ppt/presentation.xml": f'<presentation {names}><sldIdLst><sldId id="256" r:id="slide"/></sldIdLst></presentation>',
        "ppt/_rels/presentation.xml.rels": _relations(slide="slide.xml"),
        "ppt/slide.xml": f"<sld {names}><cSld><spTree><sp><txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></txBody></sp>"
        "</spTree></cSld></sld>",
    }
    return _ooxml("ppt/presentation.xml", "presentationml.presentation", parts, properties)


def odt(text, properties=""):
    names = f'xmlns:office="{_ODF}:office:1.0" xmlns:text="{_ODF}:text:1.0" {_DC}'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<office:document-content {names}><office:body><office:text><text:p>{text}</text:p>"
            "</office:text></office:body></office:document-content>",
            "meta.xml": f"<office:document-meta {names}><office:meta>{properties}</office:meta></office:document-meta>",
        }
    )


def epub(text, properties=""):
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": f'<container xmlns="{_ODF}:container"><rootfiles><rootfile full-path="book.opf"/>'
            "</rootfiles></container>",
            "book.opf": f'<package xmlns="http://www.idpf.org/2007/opf" {_DC}><metadata>{properties}</metadata><manifest>'
            '<item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine>'
            "</package>",
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body><p>{text}</p></body></html>',
        }
    )


def rtf(text, info=""):
    return rf"{{\rtf1\ansi\ansicpg1252{{\info{info}}}{text}\par}}".encode()


def compound_file(streams):
    """Up to three streams of 4,096 bytes, in the order of their names' lengths."""

    def entry(name, kind, right, child, start, size):
        encoded = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", encoded, len(encoded), kind, 1, _FREE, right, child, start, size)

    table, directory = [0xFFFFFFFD, _END], entry("Root Entry", 5, _FREE, 1, _END, 0)
    for number, name in enumerate(streams, 1):
        directory += entry(name, 2, number + 1 if number < len(streams) else _FREE, _FREE, len(table), 4096)
        table += [*range(len(table) + 1, len(table) + 8), _END]
    unused = struct.pack("<68x3I48x", _FREE, _FREE, _FREE)
    header = struct.pack(
        "<8s16x5H6x10I",
        bytes.fromhex("d0cf11e0a1b11ae1"),
        62,
        3,
        0xFFFE,
        9,
        6,
        0,
        1,
        1,
        0,
        4096,
        _END,
        0,
        _END,
        0,
        0,
    )
    return b"".join(
        [
            header.ljust(512, b"\xff"),
            struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff"),
            directory + unused * (3 - len(streams)),
            *(content.ljust(4096, b"\0") for content in streams.values()),
        ]
    )


def xls(text, title="", saved=0):
    """The title is in the Cyrillic code page, and `saved` is a Unix time."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def start(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    label = record(0x204, struct.pack("<6xHB", len(text), 0) + text.encode())
    book = start(5) + record(0x85, struct.pack("<I2xBBc", 37, 1, 0, b"A")) + record(10)
    values = struct.pack("<II", 2, 1251) + struct.pack("<IQ", 64, (saved + 11_644_473_600) * 10**7)
    values += struct.pack("<II", 30, len(title) + 1) + title.encode("cp1251") + b"\0"
    section = struct.pack("<8I", 32 + len(values), 3, 1, 32, 13, 40, 2, 52) + values
    summary = struct.pack("<H22xI16xI", 0xFFFE, 1, 48) + section
    return compound_file(
        {"Workbook": book + start(16) + label + record(10), "\x05SummaryInformation": summary}
    )
