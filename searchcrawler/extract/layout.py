"""Lays cleaned markup out as lines of text, and finds where in that text its named places fall."""

import re
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from searchcrawler.extract.characters import MARKERS, visible, without_markers
from searchcrawler.extract.limits import check_text_size
from searchcrawler.extract.markup import ANY_TAG, BLOCK_TAG, GAP_TAG, unescape
from searchcrawler.extract.outline import Outline
from searchcrawler.extract.page import Mark, Section

# Empty elements that the caller puts around the page's main landmark.
MAIN_START, MAIN_END = "searchcrawler-start", "searchcrawler-end"

_PLACE, _BREAK = MARKERS
_PLACE_TAG = re.compile(
    rf"<(?=(/?+(?:h[1-6]|dt|dfn|section)(?=[ >])|{MAIN_START}|{MAIN_END}"
    r'|[a-z][^ >]*+(?=(?: [^=>]++="[^"]*+")*? (?:id|name)="))([^>]*+)>)'
)
_PREFORMATTED = re.compile(r"<(pre|textarea|listing)[ >].*?</\1>", re.DOTALL)


class Layout(NamedTuple):
    text: str
    sections: tuple[Section, ...]
    terms: tuple[Mark, ...]
    ids: tuple[Mark, ...]
    landmark: tuple[int, int]  # the whole text, if the page marks no main part


def lay_out(markup: str) -> Layout:
    markup = without_markers(markup).replace("</span>", "")
    markup = markup.replace("</a><a ", "</a> <a ")  # links side by side are set apart by a style sheet
    markup = _PREFORMATTED.sub(_keep_line_ends, markup)
    parts = _PLACE_TAG.split(markup)
    pieces, names, attributes = parts[::3], parts[1::3], parts[2::3]
    text, offsets = _flow(f"{_PLACE}<".join(pieces))
    check_text_size(len(text))

    outline = Outline(text, markup)
    landmark = {MAIN_START: 0, MAIN_END: len(text)}
    position = -1
    for before, name, written, offset in zip(pieces[:-1], names, attributes, offsets, strict=True):
        position += len(before) + 1  # of the tag's `<`, which the split took out
        if name[0] == "/":
            outline.close(name[1:], offset, position)
        elif name in landmark:
            landmark[name] = offset
        else:
            outline.open(name, written, offset, position)
    return Layout(
        text,
        tuple(sorted(outline.sections, key=attrgetter("start"))),
        tuple(sorted(outline.terms, key=attrgetter("start"))),
        tuple(map(Mark, outline.ids.values(), outline.ids)),
        (landmark[MAIN_START], landmark[MAIN_END]),
    )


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
    bare = ANY_TAG.sub("", GAP_TAG.sub(" ", BLOCK_TAG.sub(_BREAK, markup)))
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
