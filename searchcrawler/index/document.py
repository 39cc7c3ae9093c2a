"""The searchable fields of a page: the same on every back end."""

from bisect import bisect
from collections.abc import Callable, Iterable
from urllib.parse import unquote

from searchcrawler.analysis import labels
from searchcrawler.analysis.analyzer import FORMS, IDENTIFIERS, STEMS, Analyzer, Tokens, analyzer_for
from searchcrawler.analysis.language import language_of
from searchcrawler.extract.page import Page
from searchcrawler.index.interface import Signals

# Small numbers, indexed as the bits that are set, so that a flat score for each bit adds up to them.
BITS = {"popularity": 4, "prose": 2}
MAX_POPULARITY = 2 ** BITS["popularity"] - 1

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
    "exact_anchors",
)
WITH_PRESENCE = (
    "title_labels",
    "heading_labels",
    "term_labels",
    "id_labels",
    "entry_labels",
    "domains",  # all that `site:` may call the host
    *BITS,
)
# One token each.
KEYWORDS = ("url", "host", "lang", "stemmer")

_FILLER = " ,"  # no text is analysed to this
# BM25 favours short fields so much that a mention on a stub beats a reference page. Shorter fields
# are filled up to these lengths. The rest get one filler if empty: Lucene weighs a word's rarity
# among the pages that have the field and Tantivy among all, and then the two agree.
_SHORTEST = {"main": 1_000, "forms": 300, "identifiers": 200}


def fields_of(page: Page, signals: Signals) -> dict[str, str]:
    return with_link_fields(own_fields(page), signals)


def with_link_fields(own: dict[str, str], signals: Signals) -> dict[str, str]:
    analyzer = analyzer_for(own["lang"])
    named = [(label, votes) for text, votes in signals.anchors for label in labels.of_heading(text, analyzer)]
    stemmed = [(analyzer.stems(text), votes) for text, votes in signals.anchors + signals.menu_anchors]
    fields = own | {
        "anchors": _repeated(stemmed),
        "anchor_labels": _repeated(named),
        "exact_anchors": _repeated((labels.verbatim(text), votes) for text, votes in signals.anchors),
        "popularity": _bits(signals.popularity),
    }
    for name in WITH_POSITIONS + WITH_COUNTS:
        tokens = fields[name].strip()
        length = tokens.count(" ") + 1 if tokens else 0
        fields[name] = tokens + _FILLER * (_SHORTEST.get(name, 1) - length)
    return fields


def _repeated(voted: Iterable[tuple[str, int]]) -> str:
    return "".join(f"{tokens} " * votes for tokens, votes in voted)


def own_fields(page: Page) -> dict[str, str]:
    """Those that the link pass does not change."""
    lang = language_of(page)
    analyzer = analyzer_for(lang)
    _, _, host, path = page.url.split("/", 3)
    title = analyzer.tokens(page.title)
    main, margins, everything = _split_text(page, analyzer)
    everything = title + everything
    # A heading that links away, as on a blog's front page, announces another page's subject.
    link_texts = {link.text for link in page.links} - {page.title}
    headings = [section.heading for section in page.sections if section.heading not in link_texts]

    def labelled(labels_of: Callable[[str, Analyzer], set[str]], texts: Iterable[str]) -> set[str]:
        return set().union(*(labels_of(text, analyzer) for text in texts))

    ids = [mark.name for mark in page.ids if labels.is_in_main_text(page, mark.start)]  # not the template's
    heading_labels = labelled(labels.of_heading, headings)
    # Site generators make an id of each heading, which says nothing that the heading does not.
    id_labels = labelled(labels.of_id, ids) - heading_labels

    return {
        "forms": " ".join(map(FORMS, everything)),
        "title": " ".join(map(STEMS, title)),
        "main": " ".join(map(STEMS, title + main)),
        "margins": " ".join(map(STEMS, margins)),
        "headings": analyzer.stems(" ".join(headings)),
        "address": analyzer.stems(unquote(path)),
        "identifiers": " ".join(filter(None, map(IDENTIFIERS, everything))),
        "title_labels": " ".join(labels.of_heading(page.title, analyzer)),
        "heading_labels": " ".join(heading_labels),
        "term_labels": " ".join(labelled(labels.of_term, labels.defined_terms(page))),
        "id_labels": " ".join(id_labels),
        "entry_labels": " ".join(set(map(analyzer.label, labels.entries(page, ids) - link_texts))),
        "domains": " ".join(_domains(host)),
        "prose": _bits(_prose(len(main), len({link.url for link in page.links}))),
        "url": page.url,
        "host": host,
        "lang": lang,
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


def _prose(words: int, links: int) -> int:
    """From 0 for a bare list of links to 3. A handful of links says nothing, however short the page."""
    return bisect((20, 45, 100), (words + 1_000) / (links + 5))


def _bits(number: int) -> str:
    return " ".join(str(bit) for bit in range(number.bit_length()) if number >> bit & 1)


def _domains(host: str) -> set[str]:
    name = host if host.endswith("]") else host.rsplit(":", 1)[0]
    parts = name.split(".")
    parents = [] if parts[-1].isdigit() else [".".join(parts[start:]) for start in range(len(parts))]
    return {host, name, *parents}
