"""Which kind of file a response is, by its Content-Type and, failing that, its first bytes."""

import re

from searchcrawler.extract.formats import BY_EXTENSION

HTML = "text/html"
XHTML = "application/xhtml+xml"
PLAIN = "text/plain"
PDF = "application/pdf"
MARKDOWN = "text/markdown"

_KINDS = {HTML: HTML, XHTML: XHTML, PLAIN: PLAIN, MARKDOWN: PLAIN, PDF: PDF, "application/x-pdf": PDF}
_UNKNOWN = frozenset({"unknown/unknown", "application/unknown", "*/*"})
_SNIFFED_BYTES = 1445  # this and the patterns below follow the WHATWG MIME Sniffing standard
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!--|"
    rb"(?:!doctype\s+html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p|meta)[\s>])",
    re.IGNORECASE,
)
_BINARY_BYTE = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def type_for_name(name: str) -> str | None:
    """The media type that a file's name or path stands for, or None if such files are not read."""
    _, dot, extension = name.rpartition(".")
    format_ = BY_EXTENSION.get(extension.lower()) if dot else None
    return format_.media_type if format_ else None


def served_type(content_type: str, url: str) -> str:
    """Object stores serve any file as plain bytes. Then a PDF's name is reason enough to look at it."""
    untyped = _declared(content_type) in ("application/octet-stream", "binary/octet-stream")
    return PDF if untyped and url.partition("?")[0].lower().endswith(".pdf") else content_type


def is_readable_type(content_type: str) -> bool:
    """Whether the body is worth downloading. With no usable type, only the body can tell."""
    declared = _declared(content_type)
    return not declared or declared in _KINDS


def kind_of(content_type: str, body: bytes) -> str | None:
    declared = _declared(content_type)
    if declared and declared not in _KINDS:
        return None
    start = body[:_SNIFFED_BYTES]
    # Download scripts often leave their default type on.
    if start.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"%PDF-"):
        return PDF
    if not declared:
        if _HTML_START.match(start):
            return HTML
        if start.startswith((b"<?xml", b"%!PS-Adobe-")) or _binary_bytes(start):
            return None
        return PLAIN
    # Servers label files that they do not know as plain text. Real text has the odd control byte.
    if _KINDS[declared] == PLAIN and "utf-16" not in content_type.lower():
        return None if _binary_bytes(start) > 2 + len(start) // 50 else PLAIN
    return _KINDS[declared]


def type_of(media_type: str, url: str, content_type: str = "") -> str:
    """What `type:` calls a file that was read as `media_type`, and served as `content_type`."""
    if media_type not in (PLAIN, MARKDOWN):
        return "pdf" if media_type == PDF else "html"
    has_markdown_name = url.partition("?")[0].lower().endswith((".md", ".markdown"))
    return "md" if has_markdown_name or MARKDOWN in (media_type, _declared(content_type)) else "txt"


def _declared(content_type: str) -> str:
    essence = content_type.partition(";")[0].partition(",")[0].strip().lower()
    return essence if "/" in essence and essence not in _UNKNOWN else ""


def _binary_bytes(start: bytes) -> int:
    return 0 if start.startswith(_UTF16_MARKS) else len(_BINARY_BYTE.findall(start))
