"""All that relies on details of Scrapy which its docs do not promise."""

import logging
from collections.abc import Set
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import Crawler

from searchcrawler.crawl.watchdog import Stalled, Watchdog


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


def watch_item_signals(crawler: Crawler, watchdog: Watchdog) -> None:
    """Scrapy awaits their handlers before it is done with a request, and offers no hook around that."""
    send = crawler.signals.send_catch_log_async

    async def send_watched(signal: Any, **arguments: Any) -> list[tuple[Any, Any]]:
        if "item" not in arguments:
            return await send(signal, **arguments)
        try:
            async with watchdog.watching("A signal handler"):
                return await send(signal, **arguments)
        except Stalled as error:
            if not watchdog.is_closed:
                logging.getLogger(__name__).error("%s", error)
            return []

    crawler.signals.send_catch_log_async = send_watched  # type: ignore[method-assign]


def is_run_by_debugging_command(spider: Spider) -> bool:
    """`scrapy fetch`, `view`, `parse` and `check` put a `start` of their own on the spider's class."""
    return type(spider).start.__module__.startswith("scrapy.commands.")
