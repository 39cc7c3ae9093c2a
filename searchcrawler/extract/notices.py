"""Finds cookie and consent notices, which read like prose and so can pass for a page's content."""

import re

from resiliparse.parse.html import ElementNode

from searchcrawler.extract.cleaning import outermost, select

_NAMED = ",".join(f"[{name}*={word} i]" for name in ("class", "id") for word in ("cookie", "consent", "gdpr"))
_BUTTON = "button,input[type=button],input[type=submit],[role=button],a[href='#'],a[onclick],a[class*=btn]"
_OVERLAY = re.compile(r"banner|\bbar\b|notice|popup|dialog|modal|overlay|cookie.?(?:consent|law|bar)", re.I)
_CONTENT = "h1,main,article,pre,textarea,input[type=text],[role=main]"
_LONGEST = 2_000  # characters
_SHORTEST = 40
_LEVELS_TO_BUTTON = 3


def notices_in(body: ElementNode, lowered: bytes) -> list[ElementNode]:
    """A box is one if it asks a question: a recipe for cookies, or a policy on them, does not."""
    if not (b"cookie" in lowered or b"consent" in lowered or b"gdpr" in lowered):
        return []
    named = [
        box
        for box in select(body, _NAMED)
        if _could_be_notice(box)
        and (_OVERLAY.search(f"{box.class_name} {box.id}") or box.query_selector(_BUTTON) is not None)
    ]
    return (
        outermost(named) or [box for button in select(body, _BUTTON) if (box := _notice_around(button))][:1]
    )


def _could_be_notice(box: ElementNode) -> bool:
    return (
        box.closest("main,article,[role=main]") is None
        and box.query_selector(_CONTENT) is None
        and _SHORTEST <= len(" ".join((box.text or "").split())) <= _LONGEST
    )


def _notice_around(button: ElementNode) -> ElementNode | None:
    box = button.parent_element
    for _ in range(_LEVELS_TO_BUTTON):
        if box is None or box.tag == "body":
            break
        if _could_be_notice(box):
            return box if "cookies" in (box.text or "").lower() else None
        box = box.parent_element
    return None
