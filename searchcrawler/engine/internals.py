"""All that relies on details of Scrapy which its docs do not promise."""

from collections.abc import Set

from scrapy import Request, Spider
from scrapy.crawler import Crawler


def requests_in_spider(crawler: Crawler) -> Set[Request]:
    """Those whose response or error is with a spider middleware, a callback or a pipeline."""
    slot = crawler.engine.scraper.slot
    return slot.active if slot else frozenset()


def is_closing(crawler: Crawler) -> bool:
    """Scrapy's signal for this comes only after every download has ended."""
    engine = crawler.engine
    is_full = engine.downloader.needs_backout() or (
        engine.scraper.slot and engine.scraper.slot.needs_backout()
    )
    return engine.needs_backout() and not is_full


def is_run_by_debugging_command(spider: Spider) -> bool:
    """`scrapy fetch`, `view`, `parse` and `check` put a `start` of their own on the spider's class."""
    return type(spider).start.__module__.startswith("scrapy.commands.")
