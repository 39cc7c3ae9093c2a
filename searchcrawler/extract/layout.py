"""Lays cleaned markup out as lines of text, and finds where in that text its named places fall."""

import re
from collections.abc import Iterable
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

from resiliparse.parse.html import ElementNode, HTMLTree

from searchcrawler.extract.characters import MARKERS, visible, without_markers
from searchcrawler.extract.cleaning import create
from searchcrawler.extract.limits import MAX_SPACES, check_text_size
from searchcrawler.extract.markup import ANY_TAG, BLOCK_TAG, GAP_TAG, SOFT_GAP, serialize, unescape
from searchcrawler.extract.outline import Outline
from searchcrawler.extract.page import Code, Mark, Section
from searchcrawler.extract.word_breaks import SPACED_LETTER

Spans = tuple[tuple[int, int], ...]


class Region(StrEnum):
    """A kind of part whose place in the text is wanted. `mark` puts empty elements at its ends."""

    LANDMARK = "landmark"
    MAIN = "main"
    ASIDE = "aside"  # never main text
    NOSNIPPET = "nosnippet"


_START, _END = "searchcrawler-start-", "searchcrawler-end-"
_PLACE, _BREAK = MARKERS
_PLACE_TAG = re.compile(
    rf"<(?=(/?+(?:h[1-6]|dt|dfn|section|pre)(?=[ >])|(?:{_START}|{_END})[a-z]++"
    r'|[a-z][^ >]*+(?=(?: [^=>]++="[^"]*+")*? (?:id|name)="))([^>]*+)>)'
)
_PREFORMATTED = re.compile(r"<(pre|textarea|listing)[ >].*?</\1>", re.DOTALL)
_CODE = re.compile(r"<(script|style|template|title|rt|rp)[ >].*?(?:</\1>|\Z)", re.DOTALL)
_GAP_IN_WORD = re.compile(rf"\x03(?<={SPACED_LETTER}\x03)[\x03{_PLACE}]*+(?={SPACED_LETTER})")
_EXTRA_SPACES = re.compile(r" (?<![^ \n] ) *")  # at the start of a line, or after another
_MARKUP_A_CHARACTER = 100


class Layout(NamedTuple):
    text: str
    sections: tuple[Section, ...]
    terms: tuple[Mark, ...]
    ids: tuple[Mark, ...]
    code: tuple[Code, ...]
    regions: dict[str, Spans]  # of each `Region` that has text


def mark(tree: HTMLTree, elements: Iterable[ElementNode], region: Region) -> None:
    for element in elements:
        element.prepend(create(tree, _START + region))
        element.append(create(tree, _END + region))


def text_of(element: ElementNode, limit: int) -> str:
    """The start of an element's text, laid out as a page's is."""
    markup = serialize(element)[: _MARKUP_A_CHARACTER * limit]
    return plain_text(markup[: markup.rfind("<")] if markup.rfind("<") > markup.rfind(">") else markup)


def plain_text(markup: str) -> str:
    return _flow(_CODE.sub("", without_markers(markup)).replace("</a><a ", "</a> <a "))[0]


def lay_out(markup: str) -> Layout:
    markup = without_markers(markup).replace("</span>", "")
    markup = markup.replace("</a><a ", "</a> <a ")  # links side by side are set apart by a style sheet
    markup = _PREFORMATTED.sub(_keep_line_ends, markup)
    parts = _PLACE_TAG.split(markup)
    pieces, names, attributes = parts[::3], parts[1::3], parts[2::3]
    text, offsets = _flow(f"{_PLACE}<".join(pieces))
    check_text_size(len(text))

    outline = Outline(text, markup)
    edges: list[tuple[str, int]] = []
    code: list[Code] = []
    position, opened = -1, None
    for before, name, written, offset in zip(pieces[:-1], names, attributes, offsets, strict=True):
        position += len(before) + 1  # of the tag's `<`, which the split took out
        if name == "pre":
            opened = offset, position
        elif name == "/pre" and opened:
            code += _code(text, (opened[0], offset), markup[opened[1] : position])
            opened = None
        if name[0] == "/":
            outline.close(name[1:], offset, position)
        elif name.startswith((_START, _END)):
            edges.append((name, offset))
        else:
            outline.open(name, written, offset, position)
    return Layout(
        text,
        tuple(sorted(outline.sections, key=attrgetter("start"))),
        tuple(sorted(outline.terms, key=attrgetter("start"))),
        tuple(map(Mark, outline.ids.values(), outline.ids)),
        tuple(code),
        {region: spans for region in Region if edges and (spans := _spans(text, edges, region))},
    )


def _code(text: str, span: tuple[int, int], markup: str) -> list[Code]:
    """The text has single spaces and no indentation, so the others are read from the markup."""
    start, code = span[0], text[span[0] : span[1]].rstrip()
    bare = unescape(ANY_TAG.sub("", BLOCK_TAG.sub(_BREAK, markup))).replace("\xa0", " ")
    written = "\n".join(filter(None, (line.rstrip().expandtabs(4) for line in bare.split(_BREAK))))
    spaces, dropped = [], 0
    if written != code and _EXTRA_SPACES.sub("", written) == code:
        for run in _EXTRA_SPACES.finditer(written):
            spaces.append((run.start() - dropped, min(len(run[0]), MAX_SPACES)))
            dropped += len(run[0])
    return [Code(start, start + len(code), tuple(spaces))] if code else []


def _spans(text: str, edges: list[tuple[str, int]], region: Region) -> Spans:
    spans, starts = [], []
    for name, offset in edges:
        if name == _START + region:
            starts.append(offset)
        elif name == _END + region and starts:
            spans.append((starts.pop(), offset))
    return merged(text, spans)


def merged(text: str, spans: Iterable[tuple[int, int]]) -> Spans:
    """In order, none empty, none ending in a space, and joined where at most a space lies between."""
    out: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        end -= text[end - 1 : end].isspace()
        if start >= end:
            continue
        if out and start <= out[-1][1] + text[start - 1].isspace():
            start, last_end = out.pop()
            end = max(end, last_end)
        out.append((start, end))
    return tuple(out)


def spans_of(start: int, lines: list[str], kept: Iterable[bool]) -> tuple[tuple[int, int], ...]:
    """The runs of kept lines, in a text whose first line is at `start`."""
    spans: list[tuple[int, int]] = []
    for line, keep in zip(lines, kept, strict=True):
        end = start + len(line)
        if keep and line:
            spans.append((spans.pop()[0] if spans and spans[-1][1] == start - 1 else start, end))
        start = end + 1
    return tuple(spans)


def _keep_line_ends(preformatted: re.Match[str]) -> str:
    return preformatted[0].replace("\n", _BREAK)


def _flow(markup: str) -> tuple[str, list[int]]:
    """The text, and for each place marker the offset of the first character after it."""
    gapped = markup.replace(f"</{SOFT_GAP}>", "\x03")  # `visible` takes out those that stay
    bare = ANY_TAG.sub("", GAP_TAG.sub(" ", BLOCK_TAG.sub(_BREAK, gapped)))
    if len(gapped) != len(markup):
        bare = _GAP_IN_WORD.sub(r" \g<0>", bare)
    spaced = " ".join(visible(unescape(bare), sparing_markers=True).split())
    pieces = "\n".join(filter(None, map(str.strip, spaced.split(_BREAK)))).split(_PLACE)
    out: list[str] = []
    offsets: list[int] = []
    length, gap = 0, ""
    for number, piece in enumerate(pieces):
        core = piece.strip()
        if not core:
            gap += piece
            continue
        gap += piece[: piece.index(core[0])]
        separator = "" if not gap or not length else "\n" if "\n" in gap else " "
        length += len(separator)
        offsets += [length] * (number - len(offsets))
        out += (separator, core)
        length += len(core)
        gap = piece[len(piece.rstrip()) :]
    offsets += [length] * (len(pieces) - 1 - len(offsets))
    return "".join(out), offsets
