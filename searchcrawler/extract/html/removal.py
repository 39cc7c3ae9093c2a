"""Takes parts out of a page, and remembers their links, which are still followed."""

from collections.abc import Iterable

from resiliparse.parse.html import ElementNode, HTMLTree

from searchcrawler.extract.cleaning import create, drop_code, outermost, select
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
            holder, place = create(self._tree, "span"), element
            if element == self._body:
                holder.append(*element.child_nodes.values())
            else:
                element.replace_with(place := create(self._tree, SOFT_GAP))
                holder.append_child(element)
            drop_code(self._tree, holder)
            self._parts.append(markup := serialize(holder))
            if BLOCK_TAG.search(markup):  # the lines on its two sides stay apart
                place.append_child(create(self._tree, "br"))
            for each in kept:
                place.append(each, create(self._tree, SOFT_GAP))
