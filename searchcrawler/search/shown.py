"""A stored page as results may show it."""

from collections.abc import Sequence

from msgspec.structs import replace

from searchcrawler.extract.page import Page
from searchcrawler.extract.withheld import shown_breadcrumbs, shown_description, shown_fields
from searchcrawler.index.interface import Signals
from searchcrawler.index.own_text import own_title, with_own_main_text


def shown_page(page: Page, signals: Signals) -> Page:
    """With its own title and main text, and without the text that it withholds from snippets."""
    page = replace(with_own_main_text(page, signals), title=own_title(page, signals))
    if not page.nosnippet:
        return page
    blank = blanked(page, page.nosnippet)

    def is_shown(start: int) -> bool:
        return blank.text[start : start + 1] == page.text[start : start + 1]

    # An id is often made of the words that it stands at.
    return replace(
        blank,
        description=shown_description(page) if blank.text.strip() else "",
        fields=shown_fields(page),
        breadcrumbs=shown_breadcrumbs(page),
        sections=tuple(
            one if one == stored and is_shown(one.start) else replace(one, anchor="")
            for one, stored in zip(blank.sections, page.sections, strict=True)
        ),
        ids=tuple(one for one in page.ids if is_shown(one.start)),
    )


def blanked(page: Page, spans: Sequence[tuple[int, int]]) -> Page:
    """With empty lines in place of these spans, so that every offset still holds."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        start, end = max(start, done), min(end, len(page.text))
        pieces += [page.text[done:start], "\n" * (end - start)]
        done = max(start, end)
    text = "".join(pieces) + page.text[done:]

    def is_whole(start: int, name: str) -> bool:
        return text[start : start + len(name)] == page.text[start : start + len(name)]

    return replace(
        page,
        text=text,
        sections=tuple(
            one if is_whole(one.start, one.heading) else replace(one, heading="") for one in page.sections
        ),
        terms=tuple(one for one in page.terms if is_whole(one.start, one.name)),
    )
