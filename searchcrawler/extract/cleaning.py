"""Small steps on a parsed page: finding elements, and dropping those that are never shown."""

from resiliparse.parse.html import ElementNode, HTMLTree

_NEVER_SHOWN = (
    "script,style,template,title,noembed,noframes,datalist,rp,desc,metadata,annotation,annotation-xml"
)
_FALLBACK_HOLDERS = "iframe,video,audio"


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


def length_of(element: ElementNode) -> int:
    """Of its text, without white space."""
    return len("".join((element.text or "").split()))


def drop_code(tree: HTMLTree, root: ElementNode) -> list[ElementNode]:
    """Drop scripts and the like, and return those that run. No element that is written back unescaped remains."""
    scripts = []
    for element in select(root, f"{_NEVER_SHOWN},{_FALLBACK_HOLDERS},xmp,plaintext"):
        if element.tag in ("xmp", "plaintext"):
            block = create(tree, "pre")
            block.text = element.text or ""
            for name in element.attribute_names:
                if name.startswith("data-") or name in ("class", "id", "hidden", "style"):
                    block.set_attribute(name, element[name])
            element.replace_with(block)
        elif element.tag in ("iframe", "video", "audio"):
            element.text = ""
        else:
            if element.tag == "script" and "json" not in (element.get_attribute("type") or "").lower():
                scripts.append(element)
            element.remove()
    return scripts
