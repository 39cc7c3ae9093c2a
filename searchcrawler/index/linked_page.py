"""A page's analyzed text together with its signals: the work that its link fields share."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

from msgspec import Struct

from searchcrawler.analysis.analyzer import TERMS, Analyzer, analyzer_named
from searchcrawler.analysis.passages import opening_of
from searchcrawler.index.analyzed_page import AnalyzedPage
from searchcrawler.index.interface import Signals
from searchcrawler.index.own_text import learned_for


class TextParts(Struct, frozen=True, array_like=True):
    digest: str
    title: str
    outside_main: str  # the text, with its main lines empty
    # Terms
    passages: list[str]
    metadata: str
    opening: str
    boilerplate: str


def parts_of(analyzed: AnalyzedPage) -> TextParts:
    page, pieces, done = analyzed.page, [], 0
    for start, end in page.main or [(0, len(page.text))]:
        pieces += [page.text[done:start], "\n" * page.text.count("\n", start, end)]
        done = end
    return TextParts(
        page.digest,
        page.title,
        "".join(pieces) + page.text[done:],
        analyzed.passages,
        " ".join(map(TERMS, analyzed.metadata)),
        analyzed.analyzer.terms(f"{page.description} {opening_of(page)}"),
        " ".join(map(TERMS, analyzed.boilerplate)),
    )


class LinkedPage:
    def __init__(self, parts: TextParts, signals: Signals, analyzer: Analyzer) -> None:
        self.parts, self.signals, self.analyzer = parts, signals, analyzer
        self._learned = learned_for(parts.digest, signals)
        self.title = (self._learned and self._learned.title) or parts.title
        self.title_tokens = analyzer.tokens(self.title)
        self.title_terms = " ".join(map(TERMS, self.title_tokens))
        self.main = " ".join([self.title_terms, *parts.passages, parts.metadata])
        self.anchors = voted(signals.anchors + signals.menu_anchors, analyzer.terms)
        lost = set(analyzer.terms(parts.title).split()) - set(self.title_terms.split())
        self.boilerplate = " ".join([parts.boilerplate, *sorted(lost)])

    @property
    def is_listing(self) -> bool:
        return self._learned is not None and self._learned.is_listing

    def only_in_excerpts(self) -> set[str]:
        if not self._learned or not self._learned.excerpts:
            return set()
        lines = self.parts.outside_main.split("\n")
        excerpts = " ".join(line for first, stop in self._learned.excerpts for line in lines[first:stop])
        return self.only_repeated.intersection(self.analyzer.terms(excerpts).split())

    @cached_property
    def only_repeated(self) -> set[str]:
        """The terms that the page has in repeated text, and neither in its own nor in a link to it."""
        if not (learned := self._learned):
            return set()
        lines = self.parts.outside_main.split("\n")
        repeated = set(_terms_in(learned.site_name, self.analyzer.stemmer))
        for first, stop in learned.repeated:
            repeated.update(*(_terms_in(line, self.analyzer.stemmer) for line in lines[first:stop]))
            lines[first:stop] = [""] * (stop - first)
        for number in (number for span in learned.numbered for number in range(*span)):
            repeated.update(_terms_in(lines[number], self.analyzer.stemmer))
            lines[number] = " ".join(word for word in lines[number].split() if any(map(str.isdigit, word)))
        own = self.analyzer.terms(" ".join(lines))
        return repeated.difference(f"{self.main} {own} {self.anchors}".split())


@lru_cache(maxsize=5_000)
def _terms_in(line: str, stemmer: str) -> list[str]:
    return analyzer_named(stemmer).terms(line).split()


def voted(anchors: Iterable[tuple[str, int]], tokens_of: Callable[[str], str]) -> str:
    """Each link text's tokens, once for each of its votes."""
    return "".join(f"{tokens_of(text)} " * votes for text, votes in anchors)
