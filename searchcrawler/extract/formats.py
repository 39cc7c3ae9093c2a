"""The registry of the file formats that are read: their names, media types and readers."""

from dataclasses import dataclass

HTML = "text/html"
XHTML = "application/xhtml+xml"
PLAIN = "text/plain"
MARKDOWN = "text/markdown"
PDF = "application/pdf"

_OFFICE = "application/vnd.openxmlformats-officedocument"
_OPEN = "application/vnd.oasis.opendocument"


@dataclass(frozen=True)
class Format:
    type: str  # as `type:` names it
    reader: str  # `html`, or a module of `files` with `read(File) -> Page`
    extensions: tuple[str, ...]
    media_types: tuple[str, ...]  # the standard one first

    @property
    def media_type(self) -> str:
        return self.media_types[0]

    @property
    def is_text(self) -> bool:
        """Text has no signature, so only a label or a name tells one kind from another."""
        return self.reader not in ("pdf", "office")


def _format(type_: str, reader: str, extensions: str, *media_types: str) -> Format:
    return Format(type_, reader, tuple(extensions.split()), media_types)


FORMATS = (
    _format("html", "html", "html htm shtml", HTML),
    _format("html", "html", "xhtml", XHTML),
    _format("txt", "plain", "txt text", PLAIN),
    _format("md", "markdown", "md markdown", MARKDOWN, "text/x-markdown"),
    _format(
        "csv", "table", "csv", "text/csv", "application/csv", "text/x-csv", "text/comma-separated-values"
    ),
    _format("tsv", "table", "tsv", "text/tab-separated-values"),
    _format("pdf", "pdf", "pdf", PDF, "application/x-pdf"),
    _format(
        "docx",
        "office",
        "docx docm dotx dotm",
        f"{_OFFICE}.wordprocessingml.document",
        f"{_OFFICE}.wordprocessingml.template",
        "application/vnd.ms-word.document.macroenabled.12",
        "application/vnd.ms-word.template.macroenabled.12",
    ),
    _format(
        "xlsx",
        "office",
        "xlsx xlsm xlsb xltx xltm",
        f"{_OFFICE}.spreadsheetml.sheet",
        f"{_OFFICE}.spreadsheetml.template",
        "application/vnd.ms-excel.sheet.macroenabled.12",
        "application/vnd.ms-excel.sheet.binary.macroenabled.12",
        "application/vnd.ms-excel.template.macroenabled.12",
    ),
    _format(
        "pptx",
        "office",
        "pptx pptm ppsx ppsm potx",
        f"{_OFFICE}.presentationml.presentation",
        f"{_OFFICE}.presentationml.slideshow",
        f"{_OFFICE}.presentationml.template",
        "application/vnd.ms-powerpoint.presentation.macroenabled.12",
        "application/vnd.ms-powerpoint.slideshow.macroenabled.12",
    ),
    _format("doc", "office", "doc", "application/msword"),
    _format("xls", "office", "xls", "application/vnd.ms-excel"),
    _format("ppt", "office", "ppt pps", "application/vnd.ms-powerpoint"),
    _format("odt", "office", "odt ott", f"{_OPEN}.text", f"{_OPEN}.text-template"),
    _format("ods", "office", "ods ots", f"{_OPEN}.spreadsheet", f"{_OPEN}.spreadsheet-template"),
    _format("odp", "office", "odp otp", f"{_OPEN}.presentation", f"{_OPEN}.presentation-template"),
    _format("rtf", "office", "rtf", "application/rtf", "text/rtf"),
    _format("epub", "office", "epub", "application/epub+zip"),
)

BY_MEDIA_TYPE = {media_type: format_ for format_ in FORMATS for media_type in format_.media_types}
BY_EXTENSION = {extension: format_ for format_ in FORMATS for extension in format_.extensions}
