"""Whether two pages whose texts differ are near duplicates.

A wrong merge loses a page, and a similarity score cannot tell a changed time stamp from a changed
product number. So these tests look at what differs, not only at how much.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from searchcrawler.extract.digests import packed_metadata
from searchcrawler.extract.page import Page

_WORD = re.compile(r"\w+")
_IDENTIFIER = re.compile(r"[\d_]|[a-z][A-Z]")
_NAME_WITHIN_SENTENCE = re.compile(r"[^.!?] +\W?(\w)")
_TIMESTAMP_CUE = re.compile(
    r"\b(?:updated|modified|generated|rendered|served|printed|retrieved|cached|built|views|visitors?|visits)\b"
    r"|\d:\d\d:\d\d",
    re.IGNORECASE,
)
_TIMESTAMP_VALUE = re.compile(
    r"\d{4}-\d\d-\d\d(?:T[\d:.+-]+Z?)?|\d\d?[./]\d\d?[./]\d{4}|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?"
    r"|\b(?:\d\d? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?,? (?:\d\d?,? )?\d{4}"
    r"|\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b"
    r"|\b\d[\d.,]* ?(?:ms|s|sec|seconds?|minutes?|hours?|days?|views|visitors|visits)\b"
    r"|\b(?:views|visitors?|visits)\W{1,3}(?:number )?\d[\d.,]*",
    re.IGNORECASE,
)
_MAX_TIMESTAMP_LINE = 120  # characters
_MIN_CONTENT = 80  # characters that two pages must share before any difference is ignored
_MAX_REMARK = 200
_FEW_WORDS = 3  # as in a name


class PageText(NamedTuple):
    title: str
    content: frozenset[str]  # the lines of the main text, and top headings
    boilerplate: frozenset[str]  # the other lines
    link_texts: str
    metadata: bytes


def page_text(page: Page) -> PageText:
    lines = frozenset(page.text.split("\n"))
    top_headings = (section.heading for section in page.sections if section.level == 1)
    content = frozenset(page.main_text.split("\n") if page.main else ()).union(top_headings)
    if _size(content) < _MIN_CONTENT:  # the extractor found too little to be trusted
        content = lines
    link_texts = " ".join([link.text for link in page.links])
    return PageText(page.title, content, lines - content, link_texts, packed_metadata(page))


def mostly_same_words(one: PageText, other: PageText) -> bool:
    """For two forms of one URL, where a rotating notice or a token is the likely difference."""
    ours, theirs = (
        _words(map(_without_timestamps, one.content)),
        _words(map(_without_timestamps, other.content)),
    )
    return one.title == other.title and 5 * len(ours ^ theirs) <= len(ours & theirs)


def same_content(one: PageText, other: PageText) -> bool:
    """They differ only in time stamps and in their menus."""
    return (
        one.title == other.title
        and _differs_by_remarks(one, other, share=0)
        and _boilerplate_agrees(one, other)
    )


def adds_a_remark(one: PageText, other: PageText) -> bool:
    """One also has a line or two that name nothing, such as "Printed copy"."""
    return (
        one.title == other.title
        and _differs_by_remarks(one, other, share=0.1)
        and _boilerplate_agrees(one, other)
    )


def confirms_canonical(page: PageText, target: PageText) -> bool:
    """The site names the target itself, so a title may gain a word and a printable page may lose its boilerplate."""
    ours, theirs = _words([page.title.casefold()]), _words([target.title.casefold()])
    return (
        (ours <= theirs or theirs <= ours)
        and not _identifiers(ours - theirs)
        and _differs_by_remarks(page, target, share=0.25)
        and (
            not _difference(page.boilerplate, target.boilerplate | target.content)[0]
            or _boilerplate_agrees(page, target)
        )
    )


def _differs_by_remarks(one: PageText, other: PageText, share: float) -> bool:
    shared = _size(one.content & other.content)
    if shared < _MIN_CONTENT:
        return False
    ours, theirs = _difference(one.content - other.boilerplate, other.content - one.boilerplate)
    if ours and theirs:
        return False
    added = ours or theirs
    return _size(added) <= min(share * shared, _MAX_REMARK) and not any(map(_names_something, added))


def _boilerplate_agrees(one: PageText, other: PageText) -> bool:
    """The extractor may have taken a page's one distinguishing line for a menu, so look there too."""
    our_lines, their_lines = _difference(one.boilerplate - other.content, other.boilerplate - one.content)
    if 2 * max(_size(our_lines), _size(their_lines)) > _size(one.content):
        return False
    our_words, their_words = _words(our_lines), _words(their_lines)
    ours, theirs = our_words - their_words, their_words - our_words
    if _identifiers(ours | theirs):
        return False
    if not our_lines or not their_lines:
        return not any(map(_names_something, _unlinked(our_lines, one) | _unlinked(their_lines, other)))
    only_menus_differ = ours <= _words([one.link_texts]) and theirs <= _words([other.link_texts])
    return only_menus_differ and min(len(ours), len(theirs)) > _FEW_WORDS


def _unlinked(lines: set[str], page: PageText) -> set[str]:
    linked = _words([page.link_texts]) if lines else set()
    return {line for line in lines if not _words([line]) <= linked}


def _difference(one: frozenset[str], other: frozenset[str]) -> tuple[set[str], set[str]]:
    """The lines that each has alone, apart from their dates, times and counters."""
    ours, theirs = set(map(_without_timestamps, one - other)), set(map(_without_timestamps, other - one))
    return ours - theirs, theirs - ours


def _without_timestamps(line: str) -> str:
    return (
        _TIMESTAMP_VALUE.sub("", line)
        if len(line) <= _MAX_TIMESTAMP_LINE and _TIMESTAMP_CUE.search(line)
        else line
    )


def _names_something(line: str) -> bool:
    words = _WORD.findall(line)
    return (
        len(words) == 1
        or ":" in line.rstrip(": ")
        or bool(_identifiers(words))
        or any(letter.isupper() for letter in _NAME_WITHIN_SENTENCE.findall(line))
    )


def _identifiers(words: Iterable[str]) -> list[str]:
    return [word for word in words if _IDENTIFIER.search(word)]


def _words(lines: Iterable[str]) -> set[str]:
    return set(_WORD.findall(" ".join(lines)))


def _size(lines: Iterable[str]) -> int:
    return sum(map(len, lines))
