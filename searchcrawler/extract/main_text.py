"""Which lines of a page are its content, and not its menus, footers and notices."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import ElementNode, HTMLTree

from searchcrawler.extract.characters import printable
from searchcrawler.extract.cleaning import select
from searchcrawler.extract.layout import MAIN_END, MAIN_START, Layout
from searchcrawler.extract.markup import PERMALINK_SIGNS

# A main landmark with none of these in it is taken at its word.
_FURNITURE = (
    "article,aside,button,footer,form,iframe,nav,[role=navigation],[role=complementary],[role=dialog]"
)
_BOX_START = re.compile("<(?:article|div|table|ul)[ >]")
_BOX_END = re.compile("</(?:article|div|table|ul)>")
_DEEP_BOXES = 50  # around the average character
_EDGE = 20  # characters at either end by which a line is known when the extractor cut into it


def mark_landmark(tree: HTMLTree, body: ElementNode) -> ElementNode | None:
    """Find the element that the page calls its main part, and mark its ends for the layout."""
    found = select(body, "main,[role=main]")
    if not found or not all(found[0].contains(other) for other in found[1:]):
        return None
    landmark = found[0]
    if 10 * len((landmark.text or "").strip()) < len((body.text or "").strip()):
        return None
    start, end = tree.create_element(MAIN_START), tree.create_element(MAIN_END)
    assert start is not None and end is not None
    landmark.before(start)
    landmark.after(end)
    return landmark


def main_spans(
    tree: HTMLTree, body: ElementNode, landmark: ElementNode | None, markup: str, layout: Layout
) -> tuple[tuple[int, int], ...]:
    """This uses the tree up."""
    start, end = layout.landmark
    first = layout.text.rfind("\n", 0, start) + 1
    last = layout.text.find("\n", max(end - 1, first))
    text = layout.text[first : len(layout.text) if last < 0 else last]
    whole = ((first, first + len(text)),) if text else ()
    if _is_deeply_boxed(markup):
        return whole
    if landmark is not None:
        if landmark.query_selector(_FURNITURE) is None:
            return whole
        landmark.remove()
        body.replace_children(landmark)
    extracted = extract_plain_text(
        tree, main_content=True, list_bullets=False, alt_texts=False, comments=False
    )
    lines = text.split("\n")
    return _spans(first, lines, _kept(lines, extracted)) or whole


def _is_deeply_boxed(markup: str) -> bool:
    """The extractor reads a box's text again for each box around it, which takes quadratic time."""
    if markup.count("<") < 4 * _DEEP_BOXES:
        return False
    opens = sum(found.start() for found in _BOX_START.finditer(markup))
    closes = sum(found.start() for found in _BOX_END.finditer(markup))
    return closes - opens > _DEEP_BOXES * len(markup)


def _kept(lines: list[str], extracted: str) -> list[bool]:
    """Find the extractor's lines among ours. It returns text, not places."""
    ours = _squeezed("\n".join(lines))
    theirs = list(filter(None, _squeezed(printable(extracted).replace("\t", "\n"))))
    our_counts, their_counts = Counter(ours), Counter(theirs)
    neighbours = set(pairwise(theirs))
    unmatched = their_counts.keys() - our_counts.keys()
    heads, tails = {line[:_EDGE] for line in unmatched}, {line[-_EDGE:] for line in unmatched}
    kept = []
    for before, line, after in zip(["", *ours], ours, [*ours[1:], ""], strict=False):
        count = their_counts.get(line)
        if count is None:
            kept.append(line[:_EDGE] in heads or line[-_EDGE:] in tails)
        else:  # a menu may repeat a heading
            kept.append(
                count >= our_counts[line] or (before, line) in neighbours or (line, after) in neighbours
            )
    return kept


def _squeezed(text: str) -> list[str]:
    """Lines without what the two layouts may write differently."""
    for character in f" \xa0\u2002\u2003\u2009\u202f\u3000\r{PERMALINK_SIGNS}":
        text = text.replace(character, "")
    return text.split("\n")


def _spans(start: int, lines: list[str], kept: Iterable[bool]) -> tuple[tuple[int, int], ...]:
    spans: list[tuple[int, int]] = []
    for line, keep in zip(lines, kept, strict=True):
        end = start + len(line)
        if keep and line:
            spans.append((spans.pop()[0] if spans and spans[-1][1] == start - 1 else start, end))
        start = end + 1
    return tuple(spans)
