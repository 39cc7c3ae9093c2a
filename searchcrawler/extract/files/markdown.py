"""Reads Markdown, as the HTML that it stands for, and its front matter."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping

import pyromark
import yaml

from searchcrawler.extract.characters import one_line, paragraphs
from searchcrawler.extract.dates import parse_date
from searchcrawler.extract.files import File, first_line
from searchcrawler.extract.files.properties import NO_PROPERTIES, Properties, real_date
from searchcrawler.extract.formats import HTML
from searchcrawler.extract.html import read_html
from searchcrawler.extract.limits import MAX_FRONT_MATTER, MAX_MARKDOWN, MAX_TITLE
from searchcrawler.extract.markup import ANY_TAG, VOID_NAMES, unescape
from searchcrawler.extract.metadata import clean_description
from searchcrawler.extract.options import DEFAULTS
from searchcrawler.extract.page import Page
from searchcrawler.extract.withheld import shown_heading

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?\n)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_DATE_KEYS = (
    "date",
    "published",
    "publishdate",
    "pubdate",
    "lastmod",
    "last_modified_at",
    "updated",
    "modified",
)
_DESCRIPTION_KEYS = ("description", "summary", "excerpt")
_OWN_ID = re.compile(r"\s\{:? ?#([\w-]+) ?\}\Z")
_NOT_IN_SLUG = re.compile(r"[^\w -]")
_HEADING = re.compile(r"<h([1-6])>((?:[^<]++|<(?!/?h[1-6]))*+)</h\1>")
_START_TAG = re.compile(r"<([a-z][\w:-]*+)(?![^<>]*+(?<=/)>)", re.IGNORECASE)
_END_TAG = re.compile(r"</([a-z][\w:-]*+)")
_NEED_NO_END = frozenset(f"{VOID_NAMES}|a|p|li|dd|dt|td|th|tr|div|center|font".split("|"))
_HIDE_THEIR_TEXT = frozenset({"script", "style", "title", "template", "textarea"})
_EXTENSIONS = (
    pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH | pyromark.Options.ENABLE_FOOTNOTES
)


def read(file: File) -> Page:
    properties, source = _split(re.sub(r"\r\n?", "\n", file.decoded()))
    if len(source) > MAX_MARKDOWN:
        return file.page(Page(url=file.url, title=first_line(source), text=paragraphs(source)), properties)
    markup = f"<!doctype html><main>{_html(source)}</main>".encode(errors="replace")
    found = read_html(file.url, f"{HTML}; charset=utf-8", markup, HTML, DEFAULTS).page
    headings = (one for one in found.sections if one.level == 1 or one.start == 0)
    content = Page(
        url=file.url,
        title=shown_heading(headings, found.nosnippet),
        text=found.text,
        sections=found.sections,
        terms=found.terms,
        ids=found.ids,
        code=found.code,
        links=found.links,
        nosnippet=found.nosnippet,
    )
    return file.page(content, properties)


def _html(source: str) -> str:
    markup = pyromark.html(source, options=_EXTENSIONS)
    closed = _NEED_NO_END.union(_END_TAG.findall(markup.lower()))
    slugs: Counter[str] = Counter()

    def tag_or_text(tag: re.Match[str]) -> str:
        """A tag that is never closed is a placeholder or a type, as in `List<String>`."""
        name, is_in_prose = tag[1].lower(), markup[tag.start() - 1] != "\n" and tag.start() > 0
        return (
            tag[0] if name in closed and not (is_in_prose and name in _HIDE_THEIR_TEXT) else f"&lt;{tag[1]}"
        )

    return _HEADING.sub(
        lambda heading: _with_id(heading[1], heading[2], slugs), _START_TAG.sub(tag_or_text, markup)
    )


def _with_id(level: str, content: str, seen: Counter[str]) -> str:
    """The author's `{#id}`, or the one that GitHub gives."""
    if own := _OWN_ID.search(content):
        content, id_ = content[: own.start()], own[1]
    else:
        slug = _NOT_IN_SLUG.sub("", unescape(ANY_TAG.sub("", content)).lower()).replace(" ", "-")
        seen[slug] += 1
        id_ = slug if seen[slug] == 1 else f"{slug}-{seen[slug] - 1}"
    return f'<h{level} id="{id_}">{content}</h{level}>'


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

    dates = (parse_date(str(values.get(key, ""))) for key in _DATE_KEYS)
    return Properties(
        one_line(text("title"), MAX_TITLE),
        clean_description(text(*_DESCRIPTION_KEYS)),
        next(filter(None, map(real_date, dates)), ""),
    )
