"""Scrapy's pipeline manager, made to account for every page item whatever a pipeline does with it."""

import asyncio
from collections.abc import Awaitable
from typing import Any

from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from searchcrawler.crawl.outcome import Ended
from searchcrawler.crawl.watchdog import Stalled
from searchcrawler.engine.context import ITEM_RESPONSE, job_of
from searchcrawler.extensions import CLOSE_FAILED, extension_of
from searchcrawler.frontier.records import Status
from searchcrawler.items import PageItem

_OPEN_AND_CLOSE = 10  # times COMPONENT_TIMEOUT, as a pipeline may load or upload much


class PageItemProcessor(ItemPipelineManager):
    async def open_spider_async(self) -> None:
        await self._within_limit("open_spider", super().open_spider_async())

    async def close_spider_async(self) -> None:
        assert self.crawler
        try:
            await self._within_limit("close_spider", super().close_spider_async())
        except Exception:
            self.crawler.stats.set_value(CLOSE_FAILED, True)
            raise

    async def _within_limit(self, method: str, call: Awaitable[None]) -> None:
        assert self.crawler
        seconds = _OPEN_AND_CLOSE * extension_of(self.crawler).limits.component_seconds
        try:
            async with asyncio.timeout(seconds) as limit:
                await call
        except TimeoutError:
            if not limit.expired():
                raise
            raise Stalled(
                f"A pipeline's {method} did not return in {seconds:g} s. Raise COMPONENT_TIMEOUT"
            ) from None

    async def process_item_async(self, item: Any) -> Any:
        assert self.crawler
        response = item.response if isinstance(item, PageItem) else None
        ITEM_RESPONSE.set(response)
        if not (parts := extension_of(self.crawler).parts):
            return await super().process_item_async(item)
        worker, callbacks = parts
        job = job_of(response)
        try:
            async with worker.watchdog.watching("A pipeline"):
                return await super().process_item_async(item)
        except DropItem as drop:
            if job and job.takes_page and not job.page:
                worker.responses.reject(job, Ended(Status.SKIPPED, "dropped", f"a pipeline said '{drop}'"))
            raise
        except Exception as error:
            if job and not worker.dispatcher.holds(job):
                raise DropItem("The crawl has stopped.") from None
            callbacks.raised(job, error, in_pipeline=True)
            raise
