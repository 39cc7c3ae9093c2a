"""The way of a page: cleaned, its links queued, then stored. Pipelines of your own go between 200 and 1000."""

from typing import Self

from itemadapter import ItemAdapter
from msgspec.structs import replace
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from searchcrawler.crawl.parser_process import Body
from searchcrawler.extract.digests import with_digests
from searchcrawler.items import PageItem
from searchcrawler.spiders.web import WebSpider, spider_of


class _Pipeline:
    def __init__(self, spider: WebSpider) -> None:
        self.spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler))


class CleanPipeline(_Pipeline):
    """Leaves what a reader can see: no scripts, styles, comments, templates or hidden elements."""

    async def process_item(self, item: PageItem) -> PageItem:
        meta = item.response.meta
        job, answer = meta["job"], meta["answer"]
        may_be_sitemap = job.lease.sitemap or job.lease.depth == 0
        body = Body(item.url, answer.header("content-type"), item.response.body, may_be_sitemap)
        reading = await self.spider.worker.readers.read(body)
        document = await self.spider.judge.reading(job, answer, reading)
        if not document:
            raise DropItem("not a page")
        meta["document"] = document
        meta["gist"] = None if job.stored and job.stored.digest == document.page.digest else reading.gist
        item.title, item.lang, item.text = document.page.title, document.page.lang, document.page.text
        return item


class FollowPipeline(_Pipeline):
    """Applies the spider's rules. Links are queued even if a later pipeline drops the page."""

    def process_item(self, item: PageItem) -> PageItem:
        self.spider.follow_links(item.response)
        return item


class IndexPipeline(_Pipeline):
    """Hands the page to the batch writer, and waits while that is full."""

    async def process_item(self, item: PageItem) -> PageItem:
        meta, fields = item.response.meta, ItemAdapter(item)
        document = meta["document"]
        page = document.page
        if (fields["title"], fields["lang"]) != (page.title, page.lang):
            page = with_digests(replace(page, title=fields["title"], lang=fields["lang"]))
        if not await self.spider.judge.document(meta["job"], meta["answer"], replace(document, page=page)):
            raise DropItem("not to be indexed")
        return item
