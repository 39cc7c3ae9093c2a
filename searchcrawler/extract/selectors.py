"""The owner's CSS selectors: `remove`, `main` and `fields`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, zip_longest
from typing import NamedTuple

from resiliparse.parse.html import ElementNode, HTMLTree, TextNode

from searchcrawler.extract.characters import one_line
from searchcrawler.extract.cleaning import select
from searchcrawler.extract.layout import text_of
from searchcrawler.extract.metadata import MAX_FIELDS, MAX_VALUE, MAX_VALUES

_TOKEN = re.compile(r"""\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|.""", re.DOTALL)
_CLOSERS = {"(": ")", "[": "]"}
_SUFFIX = re.compile(r"""(\s?)::(?:(text)|attr\(\s*(["']?)([^\s"'()]+)\3\s*\))\Z""")
_MOST_MATCHES = 10 * MAX_VALUES  # that are read for one selector
# What a selector that does not parse may look like, and the advice. The first that fits is given.
_MISTAKES = (
    (r"\A\(?\.{0,2}/|\[@|/@|/text\(\)", "it looks like XPath. Write CSS, such as div.note for //div[@class='note']"),
    (r"\A<", "it looks like HTML. Write CSS, such as div.note for <div class=\"note\">"),
    (r"\A(?:class|id)\s*=", "write .name for a class, and #name for an id"),
    (r"[{};]", "give the selector alone, and separate several with commas"),
    (r"::(?:text|attr)", "only a field's selector can end in ::text or ::attr(name)"),
    (r"::|:(?:before|after)\b", "a pseudo-element is no part of the page's markup. Select the element itself"),
    (r"@[\w-]+\Z", "write ::attr(name) to read an attribute"),
    (r":(?:contains|has-text)\(", "CSS cannot select by text. Use a class, an id or an attribute"),
    (r":(?:first|last|eq|even|odd)(?![\w-])", "that is jQuery's. Use :first-child, :last-child or :nth-child(2)"),
    (r"""=\s*[^\s"'\]]*[^\w\s"'\]-]""", 'put the attribute\'s value in quotes, as in a[href="/news"]'),
    (r"\A[>+~]|[>+~]\Z", "name an element on both sides of >, + and ~"),
    (r"[.#][\w-]+[:/]", r"a pseudo-class is unknown, or a name needs a backslash, as in .md\:flex"),
    (r"\.\d", 'a class that starts with a digit needs the form [class~="2col"]'),
)  # fmt: skip


class _Source(NamedTuple):
    """One selector of a field's list, and what to read of each match."""

    selector: str
    attribute: str = ""
    own_text: bool = False


def check_selector(selector: str, *, is_field: bool = False) -> None:
    """Raises ValueError with the cause, and the likely fix if there is one."""
    body = HTMLTree.parse("<p>").body
    assert body is not None
    for part in [source.selector for source in _sources(selector)] if is_field else _split(selector):
        if not part:
            raise ValueError("a selector is empty. Write one such as .sidebar, with commas only between two")
        try:
            body.query_selector(part)
        except ValueError as error:
            if is_field and re.search("::(?:text|attr)", part):
                raise ValueError("end it in ::text or ::attr(name), such as a::attr(href)") from None
            cause = str(error).rpartition("Selectors. ")[2].strip().replace("END-OF-FILE", "its end")
            advice = (advice for pattern, advice in _MISTAKES if re.search(pattern, part))
            raise ValueError(next(advice, f"{cause[:1].lower()}{cause[1:]}")) from None


def read_fields(root: ElementNode, fields: tuple[tuple[str, str], ...]) -> dict[str, tuple[str, ...]]:
    """Long values are cut. Past the limit on their number, the fields that have the most lose their last."""
    found = {name: dict.fromkeys(_values(root, selector)) for name, selector in sorted(fields)[:MAX_FIELDS]}
    in_turn = (
        pair for row in zip_longest(*found.values()) for pair in zip(found, row, strict=True) if pair[1]
    )
    kept: dict[str, list[str]] = {}
    for name, value in islice(in_turn, MAX_VALUES):
        kept.setdefault(name, []).append(value)
    return {name: tuple(values) for name, values in kept.items()}


def _values(root: ElementNode, selector: str) -> Iterator[str]:
    for source in _sources(selector):
        for element in matches(root, source.selector)[:_MOST_MATCHES]:
            if value := one_line(_read(element, source), MAX_VALUE):
                yield value


def matches(root: ElementNode, selector: str) -> list[ElementNode]:
    """The root can match too."""
    found = select(root, selector)
    return [root, *found] if root.matches(selector) and root not in found[:1] else found


def _read(element: ElementNode, source: _Source) -> str:
    if source.attribute or element.tag == "meta":
        return element.get_attribute(source.attribute or "content") or ""
    if element.first_element_child is None:
        return element.text or ""
    if source.own_text:
        own = " ".join(node.text or "" for node in element.child_nodes.values() if isinstance(node, TextNode))
        if own.strip():
            return own
    return text_of(element, MAX_VALUE)


@lru_cache(maxsize=1_000)
def _sources(selector: str) -> tuple[_Source, ...]:
    sources = []
    for part in _split(selector):
        if suffix := _SUFFIX.search(part):
            is_own_text = bool(suffix[2]) and not suffix[1]  # as in Scrapy, `p ::text` takes in the children
            sources.append(_Source(part[: suffix.start()].strip(), (suffix[4] or "").lower(), is_own_text))
        else:
            sources.append(_Source(part))
    return tuple(sources)


def _split(selectors: str) -> list[str]:
    """The parser lets a bracket stay open, which would swallow the next selector of a list."""
    parts, awaited = [""], []
    for token in _TOKEN.findall(selectors):
        if token in _CLOSERS:
            awaited.append(_CLOSERS[token])
        elif awaited and token == awaited[-1]:
            awaited.pop()
        elif token in ("'", '"'):
            raise ValueError(f"a quote is never closed. Add {token}")
        if token == "," and not awaited:
            parts.append("")
        else:
            parts[-1] += token
    if awaited:
        raise ValueError(f"a bracket is never closed. Add {awaited[-1]}")
    return [part.strip() for part in parts]
