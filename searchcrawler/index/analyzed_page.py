"""A page's text as tokens and labels: the work that several of its fields share."""

from collections.abc import Callable, Iterable

from searchcrawler.analysis import labels
from searchcrawler.analysis.analyzer import FORMS, TERMS, Analyzer, Tokens, analyzer_for
from searchcrawler.analysis.language import language_of
from searchcrawler.analysis.passages import passages_of
from searchcrawler.extract.page import Page

FILLER = ","  # a token that no text is analyzed to


class AnalyzedPage:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.lang = language_of(page)
        self.analyzer = analyzer_for(self.lang)
        _, _, self.host, self.path = page.url.split("/", 3)
        self.title = self.analyzer.tokens(page.title)
        passages, self.boilerplate, text = self._split_text()
        self.main_length = sum(map(len, passages))
        self.passages = [" ".join(map(TERMS, passage)) for passage in passages]
        self.metadata = [
            token
            for line in page.metadata_text.splitlines()
            for token in (
                (FILLER, FILLER, "", FILLER, ""),
                *self.analyzer.tokens(line),
            )  # no phrase spans two lines
        ]
        self.everything = self.title + text + self.metadata
        self.forms = " ".join(map(FORMS, self.everything))
        # A heading that is a link, as on a blog's front page, names another page's subject.
        self.link_texts = {link.text for link in page.links} - {page.title}
        self.headings = [one.heading for one in page.sections if one.heading not in self.link_texts]
        self.heading_labels = self.labels_of(labels.of_heading, self.headings)
        self.ids = [mark.name for mark in page.ids if labels.is_in_main_text(page, mark.start)]

    def labels_of(self, labeller: Callable[[str, Analyzer], set[str]], texts: Iterable[str]) -> set[str]:
        return set().union(*(labeller(text, self.analyzer) for text in texts))

    def _split_text(self) -> tuple[list[list[Tokens]], list[Tokens], list[Tokens]]:
        """Each passage of the main text, the boilerplate, and all in reading order."""
        text, tokens_of = self.page.text, self.analyzer.tokens
        passages: list[list[Tokens]] = []
        boilerplate: list[Tokens] = []
        both: list[Tokens] = []
        done = 0
        for passage in passages_of(self.page):
            passages.append([])
            for start, end in passage.spans:
                before = tokens_of(text[done:start]) if start > done else []
                inside = tokens_of(text[max(start, done) : end])
                boilerplate += before
                passages[-1] += inside
                both += before
                both += inside
                done = max(done, end)
        after = tokens_of(text[done:])
        return passages, boilerplate + after, both + after
