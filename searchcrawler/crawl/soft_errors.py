"""Detects soft errors: one text, such as "back soon", that a site serves with 200 in place of every page."""

import asyncio

from cachetools import LRUCache

from searchcrawler.extract.page import Page
from searchcrawler.index.interface import Visit

_LONGEST_TEXT = 2000  # characters
_PAGES = 4  # distinct pages that turn into one text
_LONGEST_WAIT = 3.0
_MOST_REMEMBERED = 50_000


class SoftErrorDetector:
    def __init__(self) -> None:
        self._replaced: LRUCache[str, set[str]] = LRUCache(_MOST_REMEMBERED)  # by the new text's digest

    async def is_soft_error(self, page: Page, stored: Visit, delay: float) -> bool:
        """A short page waits for the next few of its host, so that the first to show the error is kept too."""
        if len(page.text) > _LONGEST_TEXT:
            return False
        replaced = self._replaced.setdefault(page.text_digest, set())
        if len(replaced) < _PAGES:
            replaced.add(stored.duplicate_of or page.url)  # duplicates of one page change together
        if len(replaced) < _PAGES:
            await asyncio.sleep(min(_LONGEST_WAIT, 0.5 + _PAGES * delay))
        return len(replaced) >= _PAGES
