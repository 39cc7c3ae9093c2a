"""The marks by which a page tells search engines what to leave out, what is main, and what not to show."""

import re

from resiliparse.parse.html import CommentNode, ElementNode, HTMLTree, Node, TextNode

from searchcrawler.extract.cleaning import create, select
from searchcrawler.extract.html.removal import Removal
from searchcrawler.extract.html.signs import Sign

NOSNIPPET = "[data-nosnippet]"
MAIN = "[data-pagefind-body],[data-swiftype-index=true i]:not([data-swiftype-index=false i] *)"

_EXCLUDED = (
    "[data-pagefind-ignore],[data-elastic-exclude],[data-swiftype-index=false i],[data-algolia-exclude],"
    "[data-search-exclude],[data-docsearch-exclude],[data-addsearch=exclude i],[data-sj-ignore],"
    "noindex,:is(.robots-nocontent,.robots-noindex,.noindex):not(html,body)"
)
_INCLUDED_AGAIN = "[data-elastic-include],[data-swiftype-index=true i]"
_COMMENT = re.compile(r"<!--([^<>]{1,40})-->")
# Each comment with what it turns off or on.
_SWITCHES = {
    **{f"googleoff:{what}": ("index", True) for what in ("index", "all")},
    **{f"googleon:{what}": (what, False) for what in ("index", "all", "snippet")},
    "googleoff:snippet": ("snippet", True),
    **dict.fromkeys(("noindex", "htdig_noindex", "sphider_noindex", "udmcomment", "zoomstop"), ("index", True)),
    **dict.fromkeys(("/noindex", "/htdig_noindex", "/sphider_noindex", "/udmcomment", "zoomrestart"), ("index", False)),
}  # fmt: skip


def apply_marks(
    tree: HTMLTree, root: ElementNode, body: ElementNode, removal: Removal, signs: set[Sign]
) -> None:
    if Sign.SWITCH in signs and _has_switch(root):
        _mark_switched_off(tree, root, body)
    excluded = select(root, _EXCLUDED)
    removal.remove([root] if root.matches(_EXCLUDED) else excluded, but=_INCLUDED_AGAIN)


def _has_switch(root: ElementNode) -> bool:
    """Far quicker than the walk, which a robots meta tag would otherwise set off."""
    return any(_switch(comment)[1] for comment in _COMMENT.findall(root.html))


def _switch(comment: str) -> tuple[str, bool]:
    return _SWITCHES.get("".join(comment.lower().split()), ("", False))


def _mark_switched_off(tree: HTMLTree, root: ElementNode, body: ElementNode) -> None:
    """A pair of comments need not follow the tree, so each whole node between them gets a mark of its own."""
    off: set[str] = set()
    waiting: list[Node] = [root]
    while waiting:
        node = waiting.pop()
        if isinstance(node, CommentNode):
            what, is_off = _switch(node.text or "")
            off = off | {what} if is_off else set() if what == "all" else off - {what}
        elif isinstance(node, ElementNode):
            if off and node.tag == "a" and "<!--" not in node.html:  # with its labels
                _give_mark(node, off)
                continue
            if "index" in off:
                node.remove_attribute("id")
            waiting += node.child_nodes.values()[::-1]
        elif off and isinstance(node, TextNode) and (node.text or "").strip() and body.contains(node):
            wrapper = create(tree, "span")
            node.replace_with(wrapper)
            wrapper.append_child(node)
            _give_mark(wrapper, off)


def _give_mark(element: ElementNode, off: set[str]) -> None:
    element.set_attribute("data-search-exclude" if "index" in off else "data-nosnippet", "")
