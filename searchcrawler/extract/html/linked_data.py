"""What a page's JSON-LD says of the page itself, and not of what it lists, cites or is part of."""

import json
import re
from collections.abc import Iterable, Iterator
from html import unescape
from typing import Any

Node = dict[str, Any]

_ARTICLE = re.compile(r"Article|Posting|Report|Recipe|HowTo|Question|Dataset|APIReference")
_LISTING = re.compile(r"CollectionPage|SearchResultsPage")
_PAGE = re.compile(r"Page\b")
_SUBJECT = re.compile(
    r"Product|Event|Course|Software|WebApplication|Video|Episode|Review|Book|Movie|CreativeWork"
)
_WRAPPER = re.compile(r"\A\s*(?:<!--|(?://|/\*)?\s*<!\[CDATA\[(?:\s*\*/)?)")
_DECODER = json.JSONDecoder(strict=False)  # sites leave line ends in strings


class LinkedData:
    def __init__(self, scripts: Iterable[str], addresses: set[str]) -> None:
        """`addresses` are the page's own."""
        self._addresses = {_bare(address) for address in addresses if address}
        self._nodes = [node for script in scripts for node in _nodes(_decoded(script))]
        articles = self._of_type(_ARTICLE)
        own = self._own(articles)
        self.is_article = bool(own)
        self.is_listing = not own and bool(len(articles) > 1 or self._of_type(_LISTING))
        self._about = [*own, *self._own(self._of_type(_PAGE)), *self._own(self._of_type(_SUBJECT))]

    def values(self, key: str) -> list[str]:
        """The best first."""
        return [text for node in self._about if (text := _text(node.get(key)))]

    @property
    def site_name(self) -> str:
        parts = (part for node in self._nodes if isinstance(part := node.get("isPartOf"), dict))
        sites = (node for node in (*self._nodes, *parts) if "WebSite" in _types(node))
        return next(filter(None, (_text(site.get("name")) for site in sites)), "")

    @property
    def breadcrumbs(self) -> list[tuple[str, str]]:
        """The name and address of each step of the first trail."""
        inner = (trail for node in self._nodes if isinstance(trail := node.get("breadcrumb"), dict))
        trails = (
            node.get("itemListElement") for node in (*self._nodes, *inner) if "BreadcrumbList" in _types(node)
        )
        steps = _nodes(next(filter(None, trails), None))
        return [_step(step) for step in sorted(steps, key=_position)]

    def _of_type(self, pattern: re.Pattern[str]) -> list[Node]:
        return [node for node in self._nodes if pattern.search(_types(node))]

    def _own(self, nodes: list[Node]) -> list[Node]:
        """Several are the page's own if they give its address, or all describe one thing."""
        if len(nodes) < 2:
            return nodes
        if named := [node for node in nodes if not self._addresses.isdisjoint(_addresses(node))]:
            return named
        names = {_text(node.get("headline")) or _text(node.get("name")) for node in nodes} - {""}
        days = {_text(node.get("datePublished"))[:10] for node in nodes} - {""}
        return nodes if len(names) <= 1 and len(days) <= 1 else []


def _decoded(script: str) -> Any:
    try:
        return _DECODER.raw_decode(_WRAPPER.sub("", script).lstrip())[0]
    except (ValueError, RecursionError):
        return None


def _nodes(data: Any) -> Iterator[Node]:
    waiting = [data]
    for each in waiting:
        if isinstance(each, list):
            waiting += each
        elif isinstance(each, dict):
            yield each
            waiting.append(each.get("@graph"))
            if isinstance(subject := each.get("mainEntity"), dict):
                waiting.append(subject)


def _types(node: Node) -> str:
    given = node.get("@type")
    return " ".join(map(_text, given)) if isinstance(given, list) else _text(given)


def _step(step: Node) -> tuple[str, str]:
    item = step["item"] if isinstance(step.get("item"), dict) else {}
    return _text(step.get("name") or item.get("name")), _text(item.get("url") or step.get("item"))


def _position(step: Node) -> tuple[int, str]:
    """A number, which sites write as a string too."""
    digits = str(step.get("position", ""))
    return len(digits), digits


def _addresses(node: Node) -> set[str]:
    return {_bare(_text(node.get(key))) for key in ("url", "@id", "mainEntityOfPage")}


def _bare(address: str) -> str:
    return address.partition("#")[0].rpartition("://")[2].rstrip("/")


def _text(value: Any) -> str:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("@value") or value.get("@id")
    return unescape(value) if isinstance(value, str) else ""
