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


class Outline:
    """Is told of tags in document order, each with the offset of the first character after it."""

    def __init__(self, text: str) -> None:
        self.sections: list[Section] = []
        self.terms: list[Mark] = []
        self.ids: dict[str, int] = {}
        self._text = text
        self._starts: dict[str, int] = {}
        self._section_ids = [""]
        self._latest = Mark(-1, "")  # the best id of the last place that had one
        self._latest_is_target = False
        self._own_anchor = ""  # of the open heading
        self._outer_anchor = ""

    def open(self, tag: str, attributes: str, offset: int) -> None:
        id_ = self._new_id(_ID.match(attributes), offset)
        if tag == "a":
            id_ = self._new_id(_NAME.match(attributes), offset) or id_
        if tag in _HEADINGS:
            self._starts[tag] = offset
            self._own_anchor = id_
            self._outer_anchor = self._latest.name if self._latest.start == offset else self._section_ids[-1]
            return
        if tag in _TERMS:
            self._starts[tag] = offset
        elif tag == "section":
            self._section_ids.append(id_ or self._section_ids[-1])
        if id_:
            self._own_anchor = self._own_anchor or id_
            is_target = tag in _MEANT_AS_TARGETS
            if is_target or not self._latest_is_target or self._latest.start != offset:
                self._latest, self._latest_is_target = Mark(offset, id_), is_target

    def close(self, tag: str, offset: int) -> None:
        if tag == "section":
            if len(self._section_ids) > 1:
                self._section_ids.pop()
        elif (start := self._starts.pop(tag, offset)) < offset:
            name = one_line(self._text[start : min(offset, start + 2 * MAX_TITLE)], MAX_TITLE)
            if tag in _TERMS:
                self.terms.append(Mark(start, name))
            else:
                self.sections.append(
                    Section(start, name, self._own_anchor or self._outer_anchor, int(tag[1]))
                )
                self._latest = Mark(-1, "")

    def _new_id(self, found: re.Match[str] | None, offset: int) -> str:
        """An id that was used before leads to that earlier place."""
        id_ = unescape(found[1]) if found else ""
        if not id_ or id_ in self.ids or len(id_) > MAX_TITLE or not id_.isprintable():
            return ""
        self.ids[id_] = offset
        return id_
