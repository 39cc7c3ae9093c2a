"""Lays cleaned markup out as lines of text, and finds its headings, terms and ids in that text."""

import re
from bisect import bisect_left
from typing import NamedTuple

from searchcrawler.extract.characters import one_line, printable
from searchcrawler.extract.limits import MAX_TITLE, check_text_size
from searchcrawler.extract.markup import ANY_TAG, BLOCK_TAG, GAP_TAG, attribute, unescape
from searchcrawler.page import Mark, Section

# Empty elements that the caller puts around the page's main landmark.
MAIN_START, MAIN_END = "searchcrawler-start", "searchcrawler-end"

_PLACE, _BREAK = "\x01", "\x02"  # free for use once control characters are gone
_PLACE_TAG = re.compile(
    rf"<(?=(/?(?:h[1-6]|dt|dfn)(?=[ >])|{MAIN_START}|{MAIN_END}"
    rf'|a(?= [^>]*?(?<= )name=")|[a-z][^ >]*+(?= [^>]*?(?<= )id="))([^>]*+)>)'
)
_ID = re.compile(attribute("id"))
_NAME = re.compile(attribute("name"))
_PREFORMATTED = re.compile(r"<(pre|textarea|listing)[ >].*?</\1>", re.DOTALL)
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_TERMS = frozenset({"dt", "dfn"})
_LONGEST_NAME = 4 * MAX_TITLE


class Layout(NamedTuple):
    text: str
    sections: tuple[Section, ...]
    terms: tuple[Mark, ...]
    ids: tuple[Mark, ...]
    landmark: tuple[int, int]  # the whole text, if the page marks no main part


def lay_out(markup: str) -> Layout:
    parts = _PLACE_TAG.split(_PREFORMATTED.sub(_keep_line_ends, printable(markup)))
    names, attributes = parts[1::3], parts[2::3]
    text, offsets = _flow(f"{_PLACE}<".join(parts[::3]))
    check_text_size(len(text))

    ids: dict[str, int] = {}
    opened: dict[str, int] = {}
    headings: list[tuple[int, int, int]] = []
    terms: list[Mark] = []
    own_ids: dict[int, str] = {}
    for name, written, offset in zip(names, attributes, offsets, strict=True):
        if name[0] != "/":
            opened[name] = offset
            for found in (_ID.match(written), name == "a" and _NAME.match(written)):
                if found and (id_ := unescape(found[1])) and id_ not in ids and _is_usable(id_):
                    ids[id_] = offset  # a browser goes to the first
                    if name in _HEADINGS:
                        own_ids[offset] = id_
        elif (start := opened.pop(name[1:], offset)) < offset:
            if name[1:] in _TERMS:
                terms.append(Mark(start, _name_at(text, start, offset)))
            else:
                headings.append((start, offset, int(name[2])))
    marks = tuple(Mark(offset, id_) for id_, offset in ids.items())
    starts = list(ids.values())
    sections = tuple(
        Section(
            start, _name_at(text, start, end), own_ids.get(start) or _anchor(marks, starts, start, end), level
        )
        for start, end, level in sorted(headings)
    )
    terms.sort(key=lambda term: term.start)
    landmark = opened.get(MAIN_START, 0), opened.get(MAIN_END, len(text))
    return Layout(text, sections, tuple(terms), marks, landmark)


def _keep_line_ends(preformatted: re.Match[str]) -> str:
    return preformatted[0].replace("\n", _BREAK)


def _flow(markup: str) -> tuple[str, list[int]]:
    """The text, and for each place marker the offset of the first character after it."""
    bare = ANY_TAG.sub("", GAP_TAG.sub(" ", BLOCK_TAG.sub(_BREAK, markup.replace("</span>", ""))))
    spaced = " ".join(unescape(bare).split())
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


def _is_usable(id_: str) -> bool:
    return len(id_) <= MAX_TITLE and id_.isprintable()


def _name_at(text: str, start: int, end: int) -> str:
    return one_line(text[start : min(end, start + _LONGEST_NAME)], MAX_TITLE)


def _anchor(ids: tuple[Mark, ...], starts: list[int], start: int, end: int) -> str:
    """The first id with no text between it and the heading, or else inside the heading."""
    first = bisect_left(starts, start)
    return ids[first].name if first < len(ids) and starts[first] < end else ""
