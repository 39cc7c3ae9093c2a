"""Puts together what a browser would: declarative shadow roots, and the parts of a streamed React page."""

import re
from collections import defaultdict

from resiliparse.parse.html import CommentNode, ElementNode, HTMLTree, Node

from searchcrawler.extract.cleaning import create, select

_SHADOW_ROOT = "template[shadowrootmode],template[shadowroot]"
_DEEPEST_SHADOW = 20  # roots within roots; each level is parsed again
# React's calls name a boundary and then its content, or a segment and then its place.
_REACT_CALL = re.compile(r"""\$R([CRS])\(\s*["']([^"']++)["']\s*,\s*["']([^"']++)["']""")


def assemble(tree: HTMLTree, body: ElementNode, source: str) -> None:
    for _ in range(_DEEPEST_SHADOW):
        if not (templates := select(body, _SHADOW_ROOT)):
            break
        for template in templates:
            _attach_shadow_root(tree, template)
    if calls := _REACT_CALL.findall(source):
        by_id = {element.id: element for element in select(body, "[id]")}
        for kind, first, second in calls:
            place, part = (second, first) if kind == "S" else (first, second)
            if place in by_id and part in by_id:
                _fill(by_id.pop(place), by_id.pop(part, None), has_fallback=kind != "S")


def _attach_shadow_root(tree: HTMLTree, template: ElementNode) -> None:
    """The host shows the template's content, and its own children only where a slot takes them."""
    if (host := template.parent_element) is None:
        return  # the second of one host, which no slot took
    shadow = create(tree, "div")
    markup = template.html
    shadow.inner_html = markup[markup.index(">") + 1 : markup.rindex("<")]
    template.remove()
    assigned: defaultdict[str, list[Node]] = defaultdict(list)
    for child in host.child_nodes.values():
        name = child.get_attribute("slot") if isinstance(child, ElementNode) else ""
        assigned[name or ""].append(child)
        host.remove_child(child)
    for slot in select(shadow, "slot"):
        children = assigned.pop(slot.get_attribute("name") or "", [])
        if any(isinstance(child, ElementNode) or (child.text or "").strip() for child in children):
            slot.replace_children(*children)
    host.append_child(shadow)


def _fill(place: ElementNode, part: ElementNode | None, *, has_fallback: bool) -> None:
    if part is None or (parent := place.parent_element) is None or part.contains(place):
        return
    depth = 0  # a fallback runs to the comment that ends its boundary, and may hold other boundaries
    fallback: list[Node] = []
    node = place.next_sibling if has_fallback else None
    while node is not None:
        if isinstance(node, CommentNode):
            depth += {"/$": -1, "$": 1, "$?": 1, "$!": 1}.get(node.text or "", 0)
        if depth < 0:
            for each in fallback:
                parent.remove_child(each)
            break
        fallback.append(node)
        node = node.next_sibling
    for child in part.child_nodes.values():
        parent.insert_before(child, place)
    part.remove()
