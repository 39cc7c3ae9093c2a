"""Feeds Scrapy's engine with the URLs that the frontier has leased to this worker."""

from typing import Self

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from searchcrawler.spiders.web import WebSpider, spider_of


class FrontierScheduler(BaseScheduler):
    def __init__(self, spider: WebSpider) -> None:
        self._spider = spider
        self._dispatcher = spider.worker.dispatcher

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler))

    def open(self, spider: Spider) -> None:
        self._dispatcher.on_ready = self._wake_engine

    def _wake_engine(self) -> None:
        """An idle engine would sleep for up to five seconds, and has no public way to be woken."""
        if slot := self._spider.crawler.engine._slot:
            slot.nextcall.schedule()

    def has_pending_requests(self) -> bool:
        return not self._spider.worker.over

    def next_request(self) -> Request | None:
        ready = self._dispatcher.ready
        return self._spider.request_for(ready.popleft()) if ready else None

    def enqueue_request(self, request: Request) -> bool:
        """For a request that an extension or a middleware made. Only its URL is kept."""
        return not self._spider.dupefilter.request_seen(request)
