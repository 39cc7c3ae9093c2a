"""Lets a request out only when the crawl's rules, robots.txt and the host's health allow it."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

from searchcrawler.crawl.dispatcher import Job
from searchcrawler.crawl.worker import Worker
from searchcrawler.spiders.web import spider_of


class GateMiddleware:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler).worker)

    async def process_request(self, request: Request) -> None:
        job: Job = request.meta["job"]
        if self._worker.over or not await self._worker.gate.lets_pass(job):
            raise IgnoreRequest
        await self._worker.leads.borrow_cookies(job)
        if job.stored and job.stored.etag:
            request.headers["If-None-Match"] = job.stored.etag
        if job.stored and job.stored.last_modified:
            request.headers["If-Modified-Since"] = job.stored.last_modified
