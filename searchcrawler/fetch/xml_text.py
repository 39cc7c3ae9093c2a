"""The text in XML that may not be well-formed. No entity that a document declares is expanded."""

import re
from html import unescape

_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
# Only with its semicolon, so that a raw "&copy=1" stays a parameter.
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-f]{1,6});", re.IGNORECASE)


def text_of(content: str) -> str:
    parts = _CDATA.split(content)
    parts[::2] = [_REFERENCE.sub(lambda found: unescape(found[0].lower()), part) for part in parts[::2]]
    return "".join(parts).strip()
