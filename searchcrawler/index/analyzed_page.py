"""A page's text as tokens and labels: the work that several of its fields share."""

from collections.abc import Callable, Iterable

from searchcrawler.analysis import labels
from searchcrawler.analysis.analyzer import Analyzer, Tokens, analyzer_for
from searchcrawler.analysis.language import language_of
from searchcrawler.extract.page import Page

FILLER = ","  # a token that no text is analyzed to


class AnalyzedPage:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.lang = language_of(page)
        self.analyzer = analyzer_for(self.lang)
        _, _, self.host, self.path = page.url.split("/", 3)
        self.title = self.analyzer.tokens(page.title)
        self.main, self.boilerplate, text = self._split_text()
        self.metadata = [
            token
            for line in page.metadata_text.splitlines()
            for token in ((FILLER, FILLER, ""), *self.analyzer.tokens(line))  # no phrase spans two lines
        ]
        self.everything = self.title + text + self.metadata
        # A heading that is a link, as on a blog's front page, names another page's subject.
        self.link_texts = {link.text for link in page.links} - {page.title}
        self.headings = [one.heading for one in page.sections if one.heading not in self.link_texts]
        self.heading_labels = self.labels_of(labels.of_heading, self.headings)
        self.ids = [mark.name for mark in page.ids if labels.is_in_main_text(page, mark.start)]

    def labels_of(self, labeller: Callable[[str, Analyzer], set[str]], texts: Iterable[str]) -> set[str]:
        return set().union(*(labeller(text, self.analyzer) for text in texts))

    def _split_text(self) -> tuple[list[Tokens], list[Tokens], list[Tokens]]:
        """The main text, the boilerplate, and both in reading order."""
        text, spans = self.page.text, self.page.main
        main: list[Tokens] = []
        boilerplate: list[Tokens] = []
        both: list[Tokens] = []
        done = 0
        for start, end in (*spans, (len(text), len(text))) if spans else [(0, len(text))]:
            before = self.analyzer.tokens(text[done:start])
            inside = self.analyzer.tokens(text[max(start, done) : end])
            boilerplate += before
            main += inside
            both += before
            both += inside
            done = max(done, end)
        return main, boilerplate, both
