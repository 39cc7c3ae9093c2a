"""Looks at markup as the site sent it, before it is parsed."""

import re
from html import escape

from searchcrawler.extract.document import Unreadable
from searchcrawler.extract.limits import MAX_TAGS

_VOID = "area|base|basefont|bgsound|br|col|embed|frame|hr|img|input|keygen|link|meta|param|source|track|wbr"
_SELF_CLOSED = re.compile(
    rf"""<(?!(?:{_VOID})[\s/])([a-z][\w:.-]*+)((?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'))*+)\s*+/>""",
    re.IGNORECASE,
)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)


def xhtml_as_html(source: str, *, served_as_xml: bool) -> str:
    """Spell out what only XML can say: to an HTML parser, `<script/>` opens a script that never ends."""
    if served_as_xml:
        source = _CDATA.sub(lambda section: escape(section[1], quote=False), source)
    return _SELF_CLOSED.sub(r"<\1\2></\1>", source)


def check_shape(source: str) -> None:
    if source.count("<") > MAX_TAGS:
        raise Unreadable("too_large", f"it has more than {MAX_TAGS:,} tags")
