"""Feeds Scrapy's engine with the URLs that the frontier has leased to this worker."""

from collections import deque
from typing import Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.misc import build_from_crawler

from searchcrawler.crawl.dispatcher import Dispatcher
from searchcrawler.crawl.job import Job
from searchcrawler.crawl.parser_pool import ParserPool
from searchcrawler.dupefilter import FrontierDupeFilter
from searchcrawler.engine.callbacks import Callbacks
from searchcrawler.engine.context import JOBS, PARENTS
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.extensions import parts_of
from searchcrawler.urls.scope import Refusal


class FrontierScheduler(BaseScheduler):
    """A new request goes to the frontier, through the dupefilter. It comes back when some worker leases it."""

    def __init__(
        self,
        crawler: Crawler,
        dupefilter: FrontierDupeFilter,
        dispatcher: Dispatcher,
        callbacks: Callbacks,
        parsers: ParserPool,
    ) -> None:
        self._crawler, self._dupefilter, self._dispatcher = crawler, dupefilter, dispatcher
        self._callbacks, self._parsers = callbacks, parsers
        self._most_unparsed = crawler.settings.getint("SCRAPER_SLOT_MAX_ACTIVE_SIZE")
        self._leased: deque[Request] = deque()
        self._offered: Request | None = None
        dispatcher.on_leased = self._offer

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        worker, callbacks = parts_of(crawler)
        dupefilter = build_from_crawler(FrontierDupeFilter, crawler)
        return cls(crawler, dupefilter, worker.dispatcher, callbacks, worker.parsers)

    def _offer(self, jobs: list[Job]) -> None:
        """Through the engine, as that wakes it."""
        for job in jobs if self._crawler.engine.spider else ():
            request = self._callbacks.request_for(job)
            if isinstance(request, Refusal):
                self._dispatcher.skip(job, *request)
                continue
            self._offered = request
            self._crawler.engine.crawl(request)
            if self._offered:
                self._dispatcher.skip(
                    job, "ignored", "it is outside allowed_domains, or a signal handler refused it"
                )

    def enqueue_request(self, request: Request) -> bool:
        if request is self._offered:
            self._offered = None
            self._leased.append(request)
            return True
        try:
            is_new = not self._dupefilter.request_seen(request)
        except SearchcrawlerError as error:
            self._callbacks.raised(PARENTS.get(request), error)
            return False
        self._crawler.stats.inc_value("scheduler/enqueued" if is_new else "dupefilter/filtered")
        return is_new

    def next_request(self) -> Request | None:
        while self._leased and self._parsers.waiting_bytes <= self._most_unparsed:
            request = self._leased.popleft()
            if self._dispatcher.holds(JOBS[request]):
                self._crawler.stats.inc_value("scheduler/dequeued")
                return request
        self._callbacks.finish_jobs()  # the engine asks again each time that it is done with a request
        return None

    def has_pending_requests(self) -> bool:
        """Other workers may yet find more, so CrawlExtension closes the spider, and never the engine."""
        return True

    def close(self, reason: str) -> None:
        self._dispatcher.leasing = False
        self._dispatcher.on_leased = self._hand_back
        self._callbacks.finish_jobs()
        self._hand_back([JOBS[request] for request in self._leased])

    def _hand_back(self, jobs: list[Job]) -> None:
        for job in jobs:
            self._dispatcher.hand_back(job)
