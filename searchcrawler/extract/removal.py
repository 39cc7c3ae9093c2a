"""Takes parts out of a page, and remembers their links, which are still followed."""

from collections.abc import Iterable

from resiliparse.parse.html import ElementNode, HTMLTree

from searchcrawler.extract.cleaning import create, outermost, select
from searchcrawler.extract.markup import BLOCK_TAG, SOFT_GAP, serialize


class Removal:
    def __init__(self, tree: HTMLTree, root: ElementNode, body: ElementNode) -> None:
        self._tree, self._root, self._body = tree, root, body
        self._parts: list[str] = []

    @property
    def markup(self) -> str:
        """Of all that was taken out."""
        return "<br>".join(self._parts)

    def remove(self, elements: Iterable[ElementNode], *, but: str = "") -> None:
        """`elements` are in document order. What matches `but` within one takes its place."""
        for element in elements:
            if not self._root.contains(element):
                continue
            if element == self._root:
                element = self._body
            kept = outermost(select(element, but)) if but else []
            for each in kept:
                each.remove()
            markup = serialize(element)
            self._parts.append(markup)
            if element == self._body:
                element.text = ""
                place = element
            else:  # the words on its two sides stay apart
                place = create(self._tree, "div" if BLOCK_TAG.search(markup) else SOFT_GAP)
                element.replace_with(place)
            for each in kept:
                place.append_child(each)
                place.append_child(create(self._tree, SOFT_GAP))
