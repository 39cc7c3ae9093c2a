"""Patterns for markup as the parser writes it back.

Python pays microseconds for each DOM node that it touches, so text and links are read from
the serialized tree instead. That form is regular: names are in lower case, every element is
closed, every value is in double quotes, and `<` and `>` are escaped in text and values.
None of this is for markup as a site sends it.
"""

import re
from itertools import groupby
from operator import itemgetter

from resiliparse.parse.html import ElementNode

from searchcrawler.extract.word_breaks import with_word_breaks

VOID_NAMES = (
    "area|base|basefont|bgsound|br|col|embed|frame|hr|img|input|keygen|link|meta|param|source|track|wbr"
)
BLOCK_NAMES = (
    "address|article|aside|blockquote|body|br|button|caption|center|dd|details|dialog|dir|div|dl|dt"
    "|fieldset|figcaption|figure|footer|form|h1|h2|h3|h4|h5|h6|hr"
    "|header|hgroup|legend|li|listing|main|marquee|menu|nav"
    "|ol|optgroup|option|p|pre|search|section|select|summary|table|td|text|textarea|th|tr|ul"
)
# Names are grouped by their first letter, which the regex engine does not do by itself.
_BLOCK_NAME = "|".join(
    f"{letter}(?:{'|'.join(name[1:] for name in names)})"
    for letter, names in groupby(sorted(BLOCK_NAMES.split("|")), itemgetter(0))
)
BLOCK_TAG = re.compile(rf"</?+(?:{_BLOCK_NAME})(?: [^>]*+)?>")
# Boxes within a line: the words on their two sides are not one word.
GAP_TAG = re.compile(r"<(?:img|input|svg|iframe|video|audio|canvas|object|embed|label)(?: [^>]*+)?>")
# An element of our own, left where something was taken out. It is a space only between two words.
SOFT_GAP = "searchcrawler-gap"
ANY_TAG = re.compile(r"<[^>]*+>")
PERMALINK_SIGNS = "¶§#🔗⚓"
_PERMALINK = re.compile(
    rf"(<a [^>]*+>)(?:<span[^>]*+>|\s)*+[{PERMALINK_SIGNS}]\ufe0f?(?:</span>|\s)*+(?=</a>)"
)
_GARBLED_TAG = re.compile(r"<[^<>]*+<[^>]*+>")  # a name may hold a `<`, and is not escaped
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


def serialize(element: ElementNode) -> str:
    """Without comments and the signs of permalinks. Such a link stays, as it may carry a heading's id."""
    markup = _COMMENT.sub("", element.html)
    if markup.count("<") != markup.count(">"):
        markup = _GARBLED_TAG.sub("", markup)
    return with_word_breaks("".join(_PERMALINK.split(markup)))


def attribute(name: str) -> str:
    """A pattern that runs from the end of a tag's name through this attribute, capturing its value."""
    return rf'(?: [^=>]++="[^"]*+")*? {name}="([^"]*+)"'


def unescape(text: str) -> str:
    if "&" not in text:
        return text
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", '"')
    return text.replace("&nbsp;", "\xa0").replace("&amp;", "&")
