"""Turns the tags that name places into a page's sections, terms and ids."""

import re

from searchcrawler.extract.characters import one_line
from searchcrawler.extract.limits import MAX_TITLE
from searchcrawler.extract.markup import attribute, unescape
from searchcrawler.extract.page import Mark, Section

_ID = re.compile(attribute("id"))
_NAME = re.compile(attribute("name"))
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_TERMS = frozenset({"dt", "dfn"})
_MEANT_AS_TARGETS = frozenset({"a", "section", "article"})
_CONTAINER_NAMES = "div|section|article|aside|header|blockquote|details|fieldset|figure|table|li|dd"
_CONTAINERS = frozenset(_CONTAINER_NAMES.split("|"))
_CONTAINER_TAG = re.compile(rf"<(/?+)(?:{_CONTAINER_NAMES})[ >]")
_END_TAGS = re.compile(r"(?:</[^>]*+>\s*+)*+")
_LONGEST_KICKER = 80  # characters, such as "Step 2", between the start of a wrapper and its heading


class _Scope:
    """Follows the nesting of containers from a position in the markup, until the one around it ends."""

    def __init__(self, markup: str, position: int) -> None:
        self._markup, self._position, self._depth = markup, position, 0

    def depth_at(self, position: int) -> int:
        """Negative after that end. Positions must come in order."""
        for tag in _CONTAINER_TAG.finditer(self._markup, self._position, position):
            if self._depth < 0:
                break
            self._depth += -1 if tag[1] else 1
        self._position = position
        return self._depth


class Outline:
    """Is told of tags in document order, each with its position in the markup and the offset of the text after it."""

    def __init__(self, text: str, markup: str) -> None:
        self.sections: list[Section] = []
        self.terms: list[Mark] = []
        self.ids: dict[str, int] = {}
        self._text, self._markup = text, markup
        self._starts: dict[str, int] = {}
        self._section_ids = [""]
        self._latest = Mark(-1, "")  # the best id of the last place that had one
        self._latest_is_target = False
        self._own_anchor = ""  # of the open heading
        self._outer_anchor = ""
        self._container = ("", 0, 0)  # the id, offset and position of the last one since a heading
        self._linked: tuple[int, _Scope] | None = (
            None  # the level and body of the last heading with an anchor
        )

    def open(self, tag: str, attributes: str, offset: int, position: int) -> None:
        id_ = self._new_id(_ID.match(attributes), offset)
        if tag == "a":
            id_ = self._new_id(_NAME.match(attributes), offset) or id_
        if tag in _HEADINGS:
            self._starts[tag] = offset
            self._own_anchor = id_
            is_next_to_id = self._latest.start == offset
            self._outer_anchor = self._latest.name if is_next_to_id else self._wrapper_id(offset, position)
            return
        if tag in _TERMS:
            self._starts[tag] = offset
        elif tag == "section":
            self._section_ids.append(id_ or self._section_ids[-1])
        if id_:
            self._own_anchor = self._own_anchor or id_
            if tag in _CONTAINERS:
                self._container = (id_, offset, position)
            is_target = tag in _MEANT_AS_TARGETS
            if is_target or not self._latest_is_target or self._latest.start != offset:
                self._latest, self._latest_is_target = Mark(offset, id_), is_target

    def close(self, tag: str, offset: int, position: int) -> None:
        if tag == "section":
            if len(self._section_ids) > 1:
                self._section_ids.pop()
        elif (start := self._starts.pop(tag, offset)) < offset:
            name = one_line(self._text[start : min(offset, start + 2 * MAX_TITLE)], MAX_TITLE)
            if tag in _TERMS:
                self.terms.append(Mark(start, name))
            else:
                self.sections.append(Section(start, name, *self._anchor_and_level(int(tag[1]), position)))
                self._latest, self._container = Mark(-1, ""), ("", 0, 0)

    def _wrapper_id(self, offset: int, position: int) -> str:
        id_, start, opened = self._container
        is_near = id_ and offset - start <= _LONGEST_KICKER
        return id_ if is_near and _Scope(self._markup, opened + 1).depth_at(position) >= 0 else ""

    def _anchor_and_level(self, level: int, position: int) -> tuple[str, int]:
        """The heading of a box inside a section, such as a note, ranks below that section's whatever its tag."""
        wrappers = _END_TAGS.match(self._markup, position)  # those that hold nothing after the heading
        body = wrappers.end() if wrappers else position
        if anchor := self._own_anchor or self._outer_anchor:
            self._linked = (level, _Scope(self._markup, body))
            return anchor, level
        if self._linked and level > 1 and self._linked[1].depth_at(body) > 0:
            return "", min(max(level, self._linked[0] + 1), 6)
        return self._section_ids[-1], level

    def _new_id(self, found: re.Match[str] | None, offset: int) -> str:
        """An id that was used before leads to that earlier place."""
        id_ = unescape(found[1]) if found else ""
        if not id_ or id_ in self.ids or len(id_) > MAX_TITLE or not id_.isprintable():
            return ""
        self.ids[id_] = offset
        return id_
