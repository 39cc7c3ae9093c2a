"""Parts two words that only a style sheet sets apart, as it does tags, badges, icons and line numbers.

Word processors and highlighters cut words into inline elements at will, so it takes a sign to part them.
"""

import re

SPACED_LETTER = r"[^\W\u0e00-\u0eff\u3000-\u9fff]"  # Thai, Lao, Chinese and Japanese have no spaces

_INLINE = r"/?+(?:span|a|i|b|em|strong|small|time|[a-z]++-[\w-]++)(?: [^>]*+)?>"
# Tags between two letters, and the number that they open, if it is all that its element holds.
_JOINT = re.compile(rf"<(?<={SPACED_LETTER}<){_INLINE}(?:<{_INLINE})*+(?={SPACED_LETTER})(?=(\d{{1,3}}</)?)")
_TWO_BOXES = re.compile(r"</?time\b|</(?!searchcrawler-)[a-z]++-.*<(?!searchcrawler-)[a-z]++-")
_NEXT_LINK = re.compile(r'</a>.*<a [^>]*?(href="[^"]*+")')
_BOX = re.compile(
    r' class="[^"]*?(?<![a-z0-9])'
    r'(?:tag|badge|chip|pill|label|category|author|date|line|icons?|sr-only|visually-?hidden|screen-reader-text)[ "]'
    r'| style="[^"]*?display: ?(?:block|flex|grid|list-item)'
)
_NOTE = re.compile(r'<a [^>]*?href="|(?:class|style)="[^"]*?(?:note|fn|ref|cit|sup)')
_LINE_NUMBER = re.compile(
    r"(?:\n|<(?:pre|code|div|li|br)\b[^>]*+>)(?:<[^>]*+>)*?<(?:span|a)\b[^>]*+> *+\d++\Z"
)
_REACH = 400  # characters of markup that are looked at


def with_word_breaks(markup: str) -> str:
    """Of markup as the parser writes it back."""
    return _JOINT.sub(lambda joint: f" {joint[0]}" if _parts_words(joint) else joint[0], markup)


def _parts_words(joint: re.Match[str]) -> bool:
    tags = joint[0][:_REACH]
    if _TWO_BOXES.search(tags) or _BOX.search(tags) or (joint[1] and _NOTE.search(tags)):
        return True
    if "</" not in tags:
        return False
    before = joint.string[max(joint.start() - _REACH, 0) : joint.start()]
    if (link := _NEXT_LINK.search(tags)) and link[1] not in before:  # an editor may cut one link in two
        return True
    return tags.startswith("</") and bool(
        _BOX.search(before, before.rfind("<")) or (before[-1].isdigit() and _LINE_NUMBER.search(before))
    )
