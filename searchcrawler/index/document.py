"""The searchable fields of a page: the same on every back end."""

from collections.abc import Callable, Iterable
from itertools import chain
from urllib.parse import unquote

from searchcrawler.index import labels
from searchcrawler.index.analysis import FORMS, IDENTIFIERS, STEMS, Analyzer, Tokens, analyzer_for
from searchcrawler.index.interface import Signals
from searchcrawler.page import Page

POPULARITY_BITS = 4
MAX_POPULARITY = 2**POPULARITY_BITS - 1

# Tokens separated by spaces, and how much a back end must record of each.
WITH_POSITIONS = (
    "forms",  # the title and all text, unstemmed
    "title",  # stems, as are the fields below unless they say otherwise
)
WITH_COUNTS = (
    "main",
    "margins",  # menus, footers and the like
    "headings",
    "address",
    "anchors",
    "identifiers",  # unstemmed, with their punctuation
    "anchor_labels",
)
WITH_PRESENCE = (
    "title_labels",
    "heading_labels",
    "term_labels",
    "id_labels",
    "domains",  # all that `site:` may call the host
    "popularity",  # the bits that are set, so that flat scores add up to the number
)
# One token each.
KEYWORDS = ("url", "host", "lang", "stemmer")


def fields_of(page: Page, signals: Signals) -> dict[str, str]:
    analyzer = analyzer_for(page.lang)
    _, _, host, path = page.url.split("/", 3)
    title = analyzer.tokens(page.title)
    main, margins, everything = _split_text(page, analyzer)
    everything = title + everything
    headings = [section.heading for section in page.sections]

    def labelled(labels_of: Callable[[str, Analyzer], set[str]], texts: Iterable[str]) -> str:
        return " ".join(set(chain.from_iterable(labels_of(text, analyzer) for text in set(texts))))

    return {
        "forms": " ".join(map(FORMS, everything)),
        "title": " ".join(map(STEMS, title)),
        "main": " ".join(map(STEMS, title + main)),
        "margins": " ".join(map(STEMS, margins)),
        "headings": analyzer.stems(" ".join(headings)),
        "address": analyzer.stems(unquote(path)),
        "anchors": "".join(f"{analyzer.stems(text)} " * votes for text, votes in signals.anchors),
        "identifiers": " ".join(filter(None, map(IDENTIFIERS, everything))),
        "anchor_labels": "".join(
            f"{label} " * votes
            for text, votes in signals.anchors
            for label in labels.of_heading(text, analyzer)
        ),
        "title_labels": labelled(labels.of_heading, [page.title]),
        "heading_labels": labelled(labels.of_heading, headings),
        "term_labels": labelled(labels.of_term, (term.name for term in page.terms)),
        "id_labels": labelled(labels.of_id, (mark.name for mark in page.ids)),
        "domains": " ".join(_domains(host)),
        "popularity": " ".join(str(bit) for bit in range(POPULARITY_BITS) if signals.popularity >> bit & 1),
        "url": page.url,
        "host": host,
        "lang": page.lang,
        "stemmer": analyzer.stemmer,
    }


def _split_text(page: Page, analyzer: Analyzer) -> tuple[list[Tokens], list[Tokens], list[Tokens]]:
    """The main text, the rest, and both in reading order."""
    main: list[Tokens] = []
    margins: list[Tokens] = []
    everything: list[Tokens] = []
    done = 0
    end_of_text = (len(page.text), len(page.text))
    for start, end in (*page.main, end_of_text) if page.main else [(0, len(page.text))]:
        before = analyzer.tokens(page.text[done:start])
        inside = analyzer.tokens(page.text[max(start, done) : end])
        margins += before
        main += inside
        everything += before
        everything += inside
        done = max(done, end)
    return main, margins, everything


def _domains(host: str) -> set[str]:
    name = host if host.endswith("]") else host.rsplit(":", 1)[0]
    parts = name.split(".")
    parents = [] if parts[-1].isdigit() else [".".join(parts[start:]) for start in range(len(parts))]
    return {host, name, *parents}
