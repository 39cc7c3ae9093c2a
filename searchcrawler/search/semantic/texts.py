"""The texts of a page that are embedded."""

from xxhash import xxh3_64_intdigest

from searchcrawler.analysis.passages import LENGTH, passages_of
from searchcrawler.extract.page import Page
from searchcrawler.index.vectors import EmbeddedPassage

MAX_PASSAGES = 256  # bounds a page's time, and the size of its request to a server
_MAX_CONTEXT = 150  # characters of the title, and of the heading


def texts_of(page: Page) -> list[tuple[EmbeddedPassage, str]]:
    """Each passage after its title and heading, which say what it is about."""
    title = page.title[:_MAX_CONTEXT]
    texts = []
    for passage in passages_of(page)[:MAX_PASSAGES]:
        text = passage.text_in(page)
        heading = "" if passage.heading in text or passage.heading in title else passage.heading
        texts.append(_text(passage.spans[0][0], passage.spans[-1][1], title, heading[:_MAX_CONTEXT], text))
    if page.metadata_text or (title and not texts):
        texts.insert(1, _text(0, 0, title, page.metadata_text[:LENGTH]))
    return texts[:MAX_PASSAGES]


def _text(start: int, end: int, *lines: str) -> tuple[EmbeddedPassage, str]:
    text = "\n".join(filter(None, lines))
    return EmbeddedPassage(xxh3_64_intdigest(text.encode()), start, end), text
