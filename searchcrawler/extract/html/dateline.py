"""The dates that a page's body marks up as its own, and not a comment's, a sidebar's or a listed post's."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from resiliparse.parse.html import ElementNode

from searchcrawler.extract.cleaning import length_of, select
from searchcrawler.extract.dates import parse_date
from searchcrawler.extract.head import Head

_DATES = "time,[itemprop~=datePublished],[itemprop~=dateModified],abbr.published,abbr.updated,[property~='dc:created']"
_MOST_DATES = 200  # that are looked at
_MOST_HEADINGS = 50
_DEEPEST = 30  # levels between a date and the part that holds the headline
_HEADINGS = "h1,h2,h3,h4"
_ASIDE = "aside,nav,blockquote,figure,del,ins,[role=complementary],[role=navigation]"
_SITE_EDGE = "header,footer,[role=banner],[role=contentinfo],#header,#footer"
_CONTENT = "article,main,[role=main]"
_ASIDE_NAME = re.compile(
    r"(?<![a-z])(?<!has-)(?<!with-)(?<!no-)(?<!tag-)(?<!category-)"
    r"(?:comments?(?:list)?|repl(?:y|ies)|reviews?|sidebar|related|recent|latest|popular|teaser|events?|dtstart|dtend)"
    r"(?![a-z])"
)
_OTHER_ITEM = re.compile(r"Comment|Answer|Review|Image|Event|Person|Organization|ListItem")
_PUBLISHED = re.compile(r"publish|pubdate|posted|created")
_SAYS_PUBLISHED = re.compile(r"publish|posted|\A(?:date )?created")  # a club or a law is created too
_BYLINE = re.compile(r"(?:\w+ )?by ", re.IGNORECASE)
_RUNS_ON = re.compile(r"(?:[^\W\d]+,? ){2}[a-z]+ \Z")
_SHORTEST_CLAUSE = 5  # words
_MODIFIED = re.compile(r"updated|modified|edited|lastmod|revised")
_DATE_NAME = re.compile(r"date|meta|byline")
_INLINE = frozenset({"a", "abbr", "b", "em", "i", "small", "span", "strong", "time", "meta"})
_LONGEST_BYLINE = 120  # characters
_SHORTEST_TITLE = 4
_BYLINE_LINK = "[rel~=author],[rel~=tag],[rel~=category],[class*=author],[href*=author]"


class Dateline(NamedTuple):
    """Each kind is empty unless its dates agree."""

    published: tuple[str, ...] = ()
    unlabelled: tuple[str, ...] = ()
    modified: tuple[str, ...] = ()
    is_listing: bool = False


class _Place(Enum):
    OWN = auto()
    LISTED = auto()
    ASIDE = auto()


def read_dateline(body: ElementNode, head: Head, addresses: set[str]) -> Dateline:
    """`addresses` are the page's own."""
    dates = [(each, text) for each in select(body, _DATES)[:_MOST_DATES] if parse_date(text := _value(each))]
    if not dates:
        return Dateline()
    page = _Page(body, head, addresses)
    found: dict[str, list[str]] = {"published": [], "unlabelled": [], "modified": []}
    listed: list[ElementNode] = []
    for element, text in dates:
        place, box = page.place_of(element)
        if place is _Place.LISTED and box not in listed:
            listed.append(box)
        elif place is _Place.OWN and (kind := _kind(element)):
            found[kind].append(text)
    is_listing = (
        len(listed) > 1
        and not any(found.values())
        and 3 * sum(map(length_of, listed)) > length_of(page.content)
    )
    published, unlabelled, modified = (_agreed(texts) for texts in found.values())
    return Dateline(published, () if found["published"] else unlabelled, modified, is_listing)


class _Page:
    def __init__(self, body: ElementNode, head: Head, addresses: set[str]) -> None:
        self._head, self._addresses = head, addresses
        self.content = body.query_selector("main,[role=main]") or body
        self._heading_in = cache(lambda box: box.query_selector(_HEADINGS))  # dates share their outer boxes
        self._headline = self._find_headline(body)

    def _find_headline(self, body: ElementNode) -> ElementNode | None:
        """The longest heading that the title repeats, else the first top heading."""
        headings = [
            (each, " ".join((each.text or "").casefold().split()))
            for each in select(body, "h1,h2")[:_MOST_HEADINGS]
            if not self._leads_away(each)
        ]
        title = self._head.title.casefold()
        if in_title := [pair for pair in headings if pair[1] and pair[1] in title]:
            return max(in_title, key=lambda pair: (pair[0].closest(_CONTENT) is not None, len(pair[1])))[0]
        return next((each for each, _ in headings if each.tag == "h1" and self.content.contains(each)), None)

    def place_of(self, date: ElementNode) -> tuple[_Place, ElementNode]:
        """Judged by the boxes that hold the date but not the headline. Also gives the box that decided."""
        scope = date.closest("[itemscope]")
        if scope is not None and _OTHER_ITEM.search(scope.get_attribute("itemtype") or ""):
            return _Place.ASIDE, date
        post = None
        for box in self._boxes_around(date):
            is_site_edge = box.matches(_SITE_EDGE) and box.closest(_CONTENT) is None
            if is_site_edge or box.matches(_ASIDE) or _ASIDE_NAME.search(_names(box)):
                return _Place.ASIDE, box
            if post is None and self._is_listed_post(box, date):
                post = box
        return (_Place.OWN, date) if post is None else (_Place.LISTED, post)

    def _boxes_around(self, date: ElementNode) -> Iterator[ElementNode]:
        box: ElementNode | None = date
        for _ in range(_DEEPEST):
            if box is None or box.contains(self._headline or self.content) or box == self.content:
                return
            yield box
            box = box.parent_element

    def _is_listed_post(self, box: ElementNode, date: ElementNode) -> bool:
        if box.tag == "article" and box.parent_element and box.parent_element.closest("article"):
            return True
        if (heading := self._heading_in(box)) is not None:
            return self._leads_away(heading)
        if box.tag == "a":
            return self._is_elsewhere(box) and length_of(box) >= length_of(date) + _SHORTEST_TITLE
        return box.tag in ("li", "tr", "article") and any(
            self._is_elsewhere(link) and not link.contains(date) and not link.matches(_BYLINE_LINK)
            for link in select(box, "a[href]")[:1]
            if box.tag != "article" or 2 * length_of(link) > length_of(box) - length_of(date)
        )

    def _leads_away(self, heading: ElementNode) -> bool:
        link = heading.closest("a[href]") or heading.query_selector("a[href]")
        return link is not None and 2 * length_of(link) > length_of(heading) and self._is_elsewhere(link)

    def _is_elsewhere(self, link: ElementNode) -> bool:
        target = self._head.resolve(link.get_attribute("href") or "")
        return bool(target) and target not in self._addresses


def _kind(date: ElementNode) -> str:
    """Which of a `Dateline`'s kinds it is, or "" for a date that is part of a sentence."""
    own = f"{_names(date)} {'pubdate' * date.has_attribute('pubdate')}"
    line, names = date, own
    while line.tag in _INLINE and line.parent_element is not None:
        line = line.parent_element
        names += f" {_names(line)}" if line.tag not in ("article", "body") else ""
    before, _, after = " ".join((line.text or "").split()).partition(
        " ".join((date.text or "").split()) or "\n"
    )
    # Only a line of running text can be a sentence, not a box in which the date stands alone.
    is_line = line.query_selector(f"p,div,{_HEADINGS}") is None
    said = before[-25:].casefold() if is_line and len(before) < _LONGEST_BYLINE else ""
    for label, published in ((own, _PUBLISHED), (said, _SAYS_PUBLISHED), (names, _PUBLISHED)):
        is_published, is_modified = published.search(label), _MODIFIED.search(label)
        if is_published or is_modified:
            return "modified" if is_modified and (label is not own or not is_published) else "published"
    if line.tag in ("td", "th", "li", "dt", "dd") and not _DATE_NAME.search(names):
        return "unlabelled" if line.closest("header,footer,[class*=meta]") is not None else ""
    return "" if is_line and _is_sentence(before, after) and not _DATE_NAME.search(names) else "unlabelled"


def _is_sentence(before: str, after: str) -> bool:
    """By the text on the two sides of a date."""
    if len(before + after) > _LONGEST_BYLINE:
        return True
    if _BYLINE.match(before):
        return False
    if after.endswith((".", "!", "。")):
        return bool(before) or (len(after.split()) >= _SHORTEST_CLAUSE and not _BYLINE.match(after.lstrip()))
    return _RUNS_ON.search(before) is not None


def _agreed(texts: list[str]) -> tuple[str, ...]:
    return tuple(texts[:1]) if len({str(parse_date(text))[:10] for text in texts}) == 1 else ()


def _value(element: ElementNode) -> str:
    names = ("datetime", "content", "title") if element.tag == "abbr" else ("datetime", "content")
    return next(filter(None, map(element.get_attribute, names)), element.text or "")


def _names(element: ElementNode) -> str:
    return " ".join(element.get_attribute(name) or "" for name in ("class", "id", "itemprop")).lower()
