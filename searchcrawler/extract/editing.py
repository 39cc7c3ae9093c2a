"""Gives a page an edited text. Its sections move with the text, and no name repeats what was taken out."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from msgspec.structs import replace
from rapidfuzz.distance import Indel

from searchcrawler.extract.characters import one_line
from searchcrawler.extract.layout import Spans, merged, spans_of
from searchcrawler.extract.limits import MAX_TITLE
from searchcrawler.extract.page import Code, Mark, Page, Section
from searchcrawler.extract.withheld import Withheld, split, whole

_LINE = re.compile(r".+\n?|\n")
_TOKEN = re.compile(r"\S+\s*|\s+")
_WORD = re.compile(r"[^\W_]+")
_SAYS_NOTHING = re.compile(r"[a-zA-Z0-9]{1,2}")  # as the ids `a` and `step-2` have, by chance
_MOST_COMPARISONS = 10**10  # about a second; a larger rewrite counts as one change


class _Block(NamedTuple):
    """A run of the old text, and what it became."""

    start: int
    end: int
    new_start: int
    new_end: int


def with_text(page: Page, text: str) -> Page:
    """`text` has one paragraph a line, like the page's own. The digests are left to the caller."""
    moves, removed = _Moves(page.text, text), RemovedWords(page.text, text)

    def edited(start: int, name: str) -> str:
        end = start + len(name)
        if not name or page.text[start:end].replace("\n", " ") != name:
            return "" if removed.are_in(name) else name
        moved = text[moves.start(start) : moves.end(end)]
        return one_line(moved if "\n" in page.text[start:end] else moved.partition("\n")[0], MAX_TITLE)

    ends = [*(section.start for section in page.sections), len(page.text)][1:]
    sections = [
        Section(
            moves.start(s.start),
            edited(s.start, s.heading),
            "" if removed.are_in(s.anchor) else s.anchor,
            s.level,
        )
        for s, end in zip(page.sections, ends, strict=True)
        if moves.start(s.start) < moves.start(end)
    ]
    terms = (Mark(moves.start(term.start), edited(term.start, term.name)) for term in page.terms)
    return replace(
        page,
        text=text,
        main=_main(page, text, moves),
        nosnippet=_nosnippet(page, text, moves),
        sections=tuple(sections),
        terms=tuple(term for term in terms if term.name),
        ids=tuple(
            Mark(moves.start(mark.start), mark.name) for mark in page.ids if not removed.are_in(mark.name)
        ),
        code=tuple(_code(page, text, moves)),
        breadcrumbs=tuple(name for name in page.breadcrumbs if not removed.are_in(name)),
        links=tuple(link for link in page.links if not removed.are_in(link.text)),
    )


def _main(page: Page, text: str, moves: "_Moves") -> tuple[tuple[int, int], ...]:
    """A line is main text unless all of it was boilerplate, so what an edit adds is main text."""
    edges = [0, *(edge for span in page.main for edge in span), len(page.text)]
    gaps = [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if end - start > 1]
    starts, ends = [moves.start(start) for start, _ in gaps], [moves.end(end) for _, end in gaps]
    lines = text.split("\n")
    is_main = (
        not (gap := bisect_right(starts, start)) or end - 1 > ends[gap - 1]
        for start, end in pairwise(accumulate((len(line) + 1 for line in lines), initial=0))
    )
    return spans_of(0, lines, is_main) or (((0, len(text)),) if text else ())


def _code(page: Page, text: str, moves: "_Moves") -> Iterator[Code]:
    for block in page.code:
        start, end = moves.start(block.start), moves.end(block.end)
        if start < end:
            yield Code(
                start, end, block.spaces if text[start:end] == page.text[block.start : block.end] else ()
            )


def _nosnippet(page: Page, text: str, moves: "_Moves") -> Spans:
    """An edit may also move or copy withheld text, so any other line that quotes it is withheld too."""
    if not page.nosnippet:
        return ()
    if page.nosnippet == whole(page.text):
        return whole(text)
    spans = list(merged(text, ((moves.start(start), moves.end(end)) for start, end in page.nosnippet)))
    withheld, shown = split(page)
    quotations = Withheld(withheld, shown)
    words = set(_WORD.findall(withheld.casefold())) - set(_WORD.findall(shown.casefold()))
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for line in _LINE.finditer(text, start, end):
            if quotations.is_quoted_in(line[0]) or not words.isdisjoint(_WORD.findall(line[0].casefold())):
                spans.append(line.span())
    return merged(text, spans)


class _Moves:
    """Where each offset of the old text lies in the new one. Lines are compared first, then words."""

    def __init__(self, old: str, new: str) -> None:
        self._length = len(new)
        self._blocks: list[_Block] = []
        for block, is_same in _diff(old, new, _Block(0, len(old), 0, len(new)), _LINE):
            self._blocks += [block] if is_same else [part for part, _ in _diff(old, new, block, _TOKEN)]
        self._blocks = [block for block in self._blocks if block.start < block.end]
        self._starts = [block.start for block in self._blocks]

    def start(self, offset: int) -> int:
        """For the start of a span."""
        if not self._blocks:
            return self._length
        block = self._blocks[bisect_right(self._starts, offset) - 1]
        is_as_long = block.end - block.start == block.new_end - block.new_start
        return (
            block.new_start + offset - block.start if is_as_long or offset == block.start else block.new_end
        )

    def end(self, offset: int) -> int:
        """For the end of a span, which takes in all that its last character became."""
        block = self._blocks[bisect_right(self._starts, offset - 1) - 1]
        is_as_long = block.end - block.start == block.new_end - block.new_start
        return block.new_start + offset - block.start if is_as_long else block.new_end


def _diff(old: str, new: str, within: _Block, unit: re.Pattern[str]) -> Iterator[tuple[_Block, bool]]:
    """The runs that are the same, and the changes between them. Lines that changed one for one stay apart."""
    ours, theirs = (
        unit.findall(old, within.start, within.end),
        unit.findall(new, within.new_start, within.new_end),
    )
    starts = list(accumulate(map(len, ours), initial=within.start))
    new_starts = list(accumulate(map(len, theirs), initial=within.new_start))

    def block(first: int, last: int, new_first: int, new_last: int) -> _Block:
        return _Block(starts[first], starts[last], new_starts[new_first], new_starts[new_last])

    done = new_done = 0
    for first, new_first, size in _matches(ours, theirs):
        if unit is _LINE and first - done == new_first - new_done:
            for line, new_line in enumerate(range(new_done, new_first), done):
                yield block(line, line + 1, new_line, new_line + 1), False
        else:
            yield block(done, first, new_done, new_first), False
        done, new_done = first + size, new_first + size
        for index, new_index in enumerate(range(new_first, new_done), first):
            yield block(index, index + 1, new_index, new_index + 1), True


def _matches(ours: Sequence[str], theirs: Sequence[str]) -> list[tuple[int, int, int]]:
    """Ends with an empty match at the end of both."""
    if len(ours) * len(theirs) > _MOST_COMPARISONS:
        return [(len(ours), len(theirs), 0)]
    keys = ([part.strip().casefold() for part in parts] for parts in (ours, theirs))
    return [(match.a, match.b, match.size) for match in Indel.editops(*keys).as_matching_blocks()]


class RemovedWords:
    def __init__(self, old: str, new: str) -> None:
        before, after = _WORD.findall(old.casefold()), _WORD.findall(new.casefold())
        self._gone = {word for word in set(before) - set(after) if not _SAYS_NOTHING.fullmatch(word)}
        self._fewer = (Counter(before) - Counter(after)).keys()
        self._old, self._new = f" {' '.join(before)} ", f" {' '.join(after)} "

    def are_in(self, name: str) -> bool:
        """Whether it has a word that the text has lost, or is a phrase that the text has lost."""
        words = _WORD.findall(name.casefold())
        if self._fewer.isdisjoint(words) or _SAYS_NOTHING.fullmatch(name):
            return False
        phrase = f" {' '.join(words)} "
        return not self._gone.isdisjoint(words) or (phrase in self._old and phrase not in self._new)
