"""Takes line numbers, footnote marks and ruby readings out of the words that they stand in."""

import re

from resiliparse.parse.html import ElementNode, HTMLTree

from searchcrawler.extract.cleaning import create, outermost, select
from searchcrawler.extract.html.marks import NOSNIPPET
from searchcrawler.extract.html.signs import Sign
from searchcrawler.extract.markup import SOFT_GAP

# As highlighters name them. With inline styles, a number is known by being left out of a copy.
_LINE_NUMBERS = (
    "[class*=linen i],[class*=line-n],[class*=line_n],[class*=gutter],[style*=user-select],"
    ".ln,.lnt,.lnr,.lin,.hljs-ln-numbers,.blob-num,.lines-num,.crayon-nums,a[data-nosnippet]"
)
_NOTE_LINKS = "a[role=doc-noteref],a[class*=footnote],a[href^='#fn'],a[href^='#_ftn'],a[href^='#_edn']"
_NUMBERS = re.compile(r"\s*+\d[\d\s:.|]*+")
_CODE_BOX = re.compile(r"code|highlight|syntax|fragment|crayon", re.IGNORECASE)
_LEVELS_TO_CODE = 4
_NOTE_MARK = re.compile(r"[\s\[(]*+(?:\d{1,3}|[a-z]|[ivx]{1,4}|[*†‡]{1,3})[\s\]),]*+")
_LAST_WORD = re.compile(r"\w{0,9}\Z")
# A raised part that belongs to its word: m², 1st, XIXe, Mme.
_RAISED_ENDING = re.compile(r"[^\W\d]\^\d|[a-zµμ]{2}\^[23]|(?:\d+|[IVXLC]+|[^\W\d]{1,2})\^[^\W\dA-Z]{1,4}")


def set_apart(tree: HTMLTree, body: ElementNode, signs: set[Sign]) -> None:
    if Sign.LINE_NUMBER in signs or Sign.MARK in signs:
        for element in select(body, _LINE_NUMBERS):
            if _is_line_number(element):
                element.replace_with(create(tree, SOFT_GAP))
    if Sign.FOOTNOTE in signs:
        for element in select(body, f"sup,{_NOTE_LINKS}"):
            _set_mark_apart(tree, element)


def _is_line_number(element: ElementNode) -> bool:
    if not _NUMBERS.fullmatch(element.text or "") or (parent := element.parent_element) is None:
        return False
    if element.tag == "code" or element.query_selector("code") is not None:
        return False  # a numbered listing that holds only numbers
    if element.tag == "pre":
        return parent.tag == "td"
    if element.closest("pre,code") is not None:
        return True
    box: ElementNode | None = parent
    for _ in range(_LEVELS_TO_CODE):
        if box is None or box.tag == "body":
            break
        if _CODE_BOX.search(box.class_name or ""):
            return True
        box = box.parent_element
    beside = filter(None, (element.previous_element_sibling, element.next_element_sibling))
    return any(each.tag in ("pre", "code") or each.query_selector("pre,code") for each in beside)


def _set_mark_apart(tree: HTMLTree, element: ElementNode) -> None:
    """A mark after a word goes if it links to its note, so that a phrase runs on. Any other becomes a word of its own."""
    text, is_link = element.text or "", element.tag == "a"
    link = element.closest("a[href]") or element.query_selector("a[href]")
    if link is not None and link["href"].startswith("#") and _NOTE_MARK.fullmatch(link.text or ""):
        if _follows_a_word(element if element.contains(link) else link):
            link.replace_children(create(tree, SOFT_GAP))
        else:
            link.after(create(tree, SOFT_GAP))
        return
    before = element.previous_sibling
    word = _LAST_WORD.search((before.text or "")[-9:]) if before is not None else None
    if is_link or (link is None and word and _RAISED_ENDING.fullmatch(f"{word[0]}^{text}")):
        return
    element.before(create(tree, SOFT_GAP))
    element.after(create(tree, SOFT_GAP))


def _follows_a_word(mark: ElementNode) -> bool:
    if (parent := mark.parent_element) is not None and parent.tag in ("sup", "span"):
        mark = mark if mark.previous_sibling is not None else parent
    return (before := mark.previous_sibling) is not None and not (before.text or "")[-1:].isspace()


def move_readings(tree: HTMLTree, body: ElementNode) -> list[ElementNode]:
    """Ruby readings go to lines at the end, which are returned. There they can still be found."""
    lines = []
    readings: dict[bool, list[str]] = {False: [], True: []}
    for ruby in select(body, "ruby"):
        parts = outermost(select(ruby, "rt,rtc"))
        is_withheld = ruby.closest(NOSNIPPET) is not None or ruby.query_selector(NOSNIPPET) is not None
        readings[is_withheld].append("".join(part.text or "" for part in parts))
        for part in parts:
            part.remove()
    for is_withheld, words in readings.items():
        if words:
            line = create(tree, "div")
            line.text = " ".join(dict.fromkeys(words))
            line.toggle_attribute("data-nosnippet", is_withheld)
            body.append_child(line)
            lines.append(line)
    return lines
