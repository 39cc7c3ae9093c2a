"""Scrapy's pipeline manager, made to account for every page item whatever a pipeline does with it."""

from typing import Any

from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from searchcrawler.crawl.outcome import Ended
from searchcrawler.engine.context import ITEM_RESPONSE, job_of
from searchcrawler.extensions import extension_of
from searchcrawler.frontier.records import Status
from searchcrawler.items import PageItem


class PageItemProcessor(ItemPipelineManager):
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
