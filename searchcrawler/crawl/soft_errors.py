"""Tells a changed page from a notice, such as "back soon", that a site serves with 200 in place of every page."""

import asyncio
from collections import defaultdict

from searchcrawler.extract.page import Page
from searchcrawler.index.interface import Visit

_LONGEST_NOTICE = 2000  # characters
_PAGES = 4  # distinct pages that turn into one text
_LONGEST_WAIT = 3.0
_MOST_REMEMBERED = 50_000


class SoftErrorDetector:
    def __init__(self) -> None:
        self._replaced: dict[str, set[str]] = defaultdict(set)  # by the new text's digest

    async def is_notice(self, page: Page, stored: Visit, delay: float) -> bool:
        """A short page waits for the next few of its host, so that the first to show a notice is kept too."""
        if len(page.text) > _LONGEST_NOTICE:
            return False
        if len(self._replaced) > _MOST_REMEMBERED:
            self._replaced.clear()
        replaced = self._replaced[page.text_digest]
        if len(replaced) < _PAGES:
            replaced.add(stored.duplicate_of or page.url)  # copies of one page change together
        if len(replaced) < _PAGES:
            await asyncio.sleep(min(_LONGEST_WAIT, 0.5 + _PAGES * delay))
        return len(replaced) >= _PAGES
