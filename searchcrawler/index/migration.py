"""The part of a migration that both back ends share: bringing one stored page up to date."""

from msgspec.structs import replace

from searchcrawler.extract.digests import with_digests
from searchcrawler.extract.media import type_of
from searchcrawler.extract.page import Page


def page_from_format_1(page: Page) -> Page:
    """It had no `type`. The digest covers that, and must equal what a refresh of the same file computes."""
    type_ = type_of(page.media_type, page.url)
    return page if type_ == page.type else with_digests(replace(page, type=type_))
