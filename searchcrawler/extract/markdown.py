"""Reads Markdown, as the HTML that it stands for, and its front matter."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from searchcrawler.extract.characters import one_line, paragraphs
from searchcrawler.extract.files import File, first_line
from searchcrawler.extract.formats import HTML
from searchcrawler.extract.html import read_html
from searchcrawler.extract.limits import MAX_FRONT_MATTER, MAX_MARKDOWN, MAX_TITLE
from searchcrawler.extract.metadata import clean_description
from searchcrawler.extract.options import DEFAULTS
from searchcrawler.extract.page import Page
from searchcrawler.extract.properties import NO_PROPERTIES, Properties, real_date

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?\n)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_DATE_KEYS = ("date", "published", "pubdate", "lastmod", "last_modified_at", "updated", "modified")
_DESCRIPTION_KEYS = ("description", "summary", "excerpt")
_OWN_ID = re.compile(r"\s\{:? ?#([\w-]+) ?\}\Z")
_NOT_IN_SLUG = re.compile(r"[^\w -]")
# In prose, any other tag is a placeholder or a type, as in `List<String>`.
_INLINE_TAG = re.compile(
    r"<(?:!--|/?(?:a|abbr|b|big|br|center|cite|code|del|details|div|em|font|h[1-6]|i|img|ins|kbd|li|mark|ol|p"
    r"|picture|pre|q|s|samp|small|source|span|strong|sub|summary|sup|table|td|th|tr|tt|u|ul|var|wbr)[\s/>])",
    re.IGNORECASE,
)

_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def read(file: File) -> Page:
    properties, source = _split(re.sub(r"\r\n?", "\n", file.decoded()))
    if len(source) > MAX_MARKDOWN:
        return file.page(Page(url=file.url, title=first_line(source), text=paragraphs(source)), properties)
    markup = f"<!doctype html><main>{_html(source)}</main>".encode(errors="replace")
    found = read_html(file.url, f"{HTML}; charset=utf-8", markup, HTML, DEFAULTS).page
    headings = (one.heading for one in found.sections if one.level == 1 or one.start == 0)
    content = Page(
        url=file.url,
        title=next(headings, ""),
        text=found.text,
        sections=found.sections,
        terms=found.terms,
        ids=found.ids,
        links=found.links,
    )
    return file.page(content, properties)


def _html(source: str) -> str:
    references: dict[str, Any] = {}
    tokens = _PARSER.parse(source, references)
    slugs: Counter[str] = Counter()
    for number, token in enumerate(tokens):
        for child in token.children or ():
            if child.type == "html_inline" and not _INLINE_TAG.match(child.content):
                child.content = escape(child.content)
        if token.type == "heading_open":
            token.attrSet("id", _heading_id(tokens[number + 1].children or (), slugs))
    return str(_PARSER.renderer.render(tokens, _PARSER.options, references))


def _heading_id(parts: Sequence[Token], seen: Counter[str]) -> str:
    """The author's `{#id}`, or the one that GitHub gives."""
    if parts and (own := _OWN_ID.search(parts[-1].content)):
        parts[-1].content = parts[-1].content[: own.start()]
        return own[1]
    text = "".join(part.content for part in parts if part.type in ("text", "code_inline"))
    slug = _NOT_IN_SLUG.sub("", text.lower()).replace(" ", "-")
    seen[slug] += 1
    return slug if seen[slug] == 1 else f"{slug}-{seen[slug] - 1}"


def _split(source: str) -> tuple[Properties, str]:
    """What is no valid front matter stays text."""
    if not (found := _FRONT_MATTER.match(source, 0, MAX_FRONT_MATTER)):
        return NO_PROPERTIES, source
    try:
        # The base loader makes only strings, lists and mappings.
        values = tomllib.loads(found[2]) if found[1] == "+++" else yaml.load(found[2], yaml.BaseLoader)
    except (tomllib.TOMLDecodeError, yaml.YAMLError, RecursionError):
        values = None
    if not isinstance(values, dict):
        return NO_PROPERTIES, source
    return _properties({key.lower(): value for key, value in values.items()}), source[found.end() :]


def _properties(values: Mapping[str, object]) -> Properties:
    def text(*keys: str) -> str:
        return next((value for value in map(values.get, keys) if value and isinstance(value, str)), "")

    dates = (values[key] for key in _DATE_KEYS if key in values and not isinstance(values[key], list | dict))
    return Properties(
        one_line(text("title"), MAX_TITLE),
        clean_description(text(*_DESCRIPTION_KEYS)),
        next(filter(None, map(real_date, dates)), ""),
    )
