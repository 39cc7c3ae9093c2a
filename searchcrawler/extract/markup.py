"""Patterns for markup as the parser writes it back.

Python pays microseconds for each DOM node that it touches, so text and links are read from
the serialized tree instead. That form is regular: names are in lower case, every element is
closed, every value is in double quotes, and `<` and `>` are escaped in text and values.
None of this is for markup as a site sends it.
"""

import re

BLOCK_NAMES = (
    "address|article|aside|blockquote|body|br|button|caption|center|dd|details|dialog|dir|div|dl|dt"
    "|fieldset|figcaption|figure|footer|form|h[1-6r]|header|hgroup|legend|li|listing|main|marquee|menu|nav"
    "|ol|optgroup|option|p|pre|search|section|select|summary|table|td|text|textarea|th|tr|ul"
)
BLOCK_TAG = re.compile(rf"</?(?:{BLOCK_NAMES})(?: [^>]*+)?>")
# Boxes within a line: the words on their two sides are not one word.
GAP_TAG = re.compile(r"<(?:img|input|svg|iframe|video|audio|canvas|object|embed|label|rt|/rt)(?: [^>]*+)?>")
ANY_TAG = re.compile(r"<[^>]*+>")
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


def attribute(name: str) -> str:
    """A pattern that runs from the end of a tag's name through this attribute, capturing its value."""
    return rf'(?: [^=>]++="[^"]*+")*? {name}="([^"]*+)"'


def unescape(text: str) -> str:
    if "&" not in text:
        return text
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", '"')
    return text.replace("&nbsp;", "\xa0").replace("&amp;", "&")
