"""Takes out of a parsed page what a reader cannot see."""

import re

from resiliparse.parse.html import ElementNode, HTMLTree

_NEVER_SHOWN = (
    "script,style,template,title,noembed,noframes,datalist,rp,desc,metadata,annotation,annotation-xml"
)
_FALLBACK_HOLDERS = "iframe,video,audio"
_MAYBE_HIDDEN = "dialog:not([open]),[hidden],[style*=none i],[style*=hidden i]"
_HIDING_STYLE = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)\b", re.IGNORECASE)


def select(root: ElementNode, selectors: str) -> list[ElementNode]:
    # Iterating over the library's list runs the query again for each element.
    return root.query_selector_all(selectors).values()


def outermost(elements: list[ElementNode]) -> list[ElementNode]:
    """Of elements in document order, those that lie in no other."""
    found: list[ElementNode] = []
    for element in elements:
        if not found or not found[-1].contains(element):
            found.append(element)
    return found


def create(tree: HTMLTree, tag: str) -> ElementNode:
    element = tree.create_element(tag)
    assert isinstance(element, ElementNode)
    return element


def drop_code(tree: HTMLTree, root: ElementNode) -> None:
    """Drop scripts and the like. No element whose content is written back unescaped remains."""
    for element in select(root, f"{_NEVER_SHOWN},{_FALLBACK_HOLDERS},xmp,plaintext"):
        if element.tag in ("xmp", "plaintext"):
            block = create(tree, "pre")
            block.text = element.text or ""
            element.replace_with(block)
        elif element.tag in ("iframe", "video", "audio"):
            element.text = ""
        else:
            element.remove()


def hidden_in(body: ElementNode) -> list[ElementNode]:
    return [element for element in select(body, _MAYBE_HIDDEN) if _is_hidden(element)]


def drop_hidden(body: ElementNode, hidden: list[ElementNode]) -> None:
    """Drop these elements, but not those that a reader can open."""
    controls = select(body, "[aria-controls]")
    controlled = {id_ for control in controls for id_ in control["aria-controls"].split()}
    for element in hidden:
        if (
            element.id in controlled
            or "tabpanel" in (element.get_attribute("role") or "").lower().split()
            or (element.get_attribute("hidden") or "").lower() == "until-found"
        ):
            element.remove_attribute("hidden")  # so that it can be main text too
            element.remove_attribute("style")
            element.remove_attribute("aria-hidden")
        else:
            element.remove()


def _is_hidden(element: ElementNode) -> bool:
    if element.tag == "dialog" and not element.has_attribute("open"):
        return True
    return element.has_attribute("hidden") or bool(_HIDING_STYLE.search(element.get_attribute("style") or ""))
