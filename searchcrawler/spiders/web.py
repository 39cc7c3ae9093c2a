"""The `web` spider. A link becomes a Request only when the frontier leases it, perhaps to another worker."""

from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING, Any, Self, cast

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.link import Link
from scrapy.spiders import CrawlSpider, Rule
from scrapy.utils.misc import build_from_crawler, load_object
from twisted.python.failure import Failure

from searchcrawler.config.options import Options, parse_options
from searchcrawler.configuration import collection_from, limits_from
from searchcrawler.crawl.dispatcher import Job
from searchcrawler.crawl.outcome import Judge
from searchcrawler.crawl.worker import Worker
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.fetch.result import FetchError, FetchResult
from searchcrawler.frontier.records import Status
from searchcrawler.items import PageItem
from searchcrawler.linkextractors import PageLinkExtractor

if TYPE_CHECKING:
    from searchcrawler.dupefilter import FrontierDupeFilter


class WebSpider(CrawlSpider):
    name = "web"
    # `follow_links` follows, in place of CrawlSpider's one Request for each link.
    rules = (Rule(cast(Any, PageLinkExtractor()), "parse_page", errback="download_failed", follow=False),)

    worker: Worker
    dupefilter: "FrontierDupeFilter"
    judge: Judge

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        options: Options = kwargs.pop("options", None) or parse_options(kwargs)
        spider = crawler.spider = super().from_crawler(crawler, *args)
        settings = crawler.settings
        worker = spider.worker = Worker(
            collection_from(settings, options.collection), options, limits_from(settings)
        )
        spider.dupefilter = build_from_crawler(load_object(settings["DUPEFILTER_CLASS"]), crawler)
        spider.judge = Judge(
            worker.plan, worker.dispatcher, worker.gate, worker.leads, worker.writer, spider.dupefilter
        )
        crawler.signals.connect(spider._item_dropped, signals.item_dropped)
        for signal in (signals.item_error, signals.spider_error):
            crawler.signals.connect(spider._raised, signal)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        await self.worker.run()
        return
        yield

    async def closed(self, reason: str) -> None:
        await self.worker.close()

    def request_for(self, job: Job) -> Request:
        meta = {"rule": 0, "job": job, "verbatim_url": True}
        return Request(job.lease.url, self._callback, errback=self._errback, meta=meta)

    async def parse_page(self, response: Response) -> list[PageItem]:
        pairs = ((name, value) for name, values in response.headers.items() for value in values)
        answer = response.meta["answer"] = FetchResult.of(response.status, pairs)
        return (
            [PageItem(response, response.url)]
            if await self.judge.answer(response.meta["job"], answer)
            else []
        )

    def follow_links(self, response: Response) -> None:
        urls = []
        for rule in self._rules:
            process_links = cast(Callable[[list[Link]], list[Link]], rule.process_links)
            urls += [
                link.url for link in process_links(rule.link_extractor.extract_links(cast(Any, response)))
            ]
        self.dupefilter.admit(response.meta["job"], urls, gist=response.meta["gist"])

    def download_failed(self, failure: Failure) -> None:
        job: Job = cast(Any, failure).request.meta["job"]
        if isinstance(failure.value, FetchError):
            self.judge.fault(job, failure.value)
        elif isinstance(failure.value, IgnoreRequest):  # after the gate's own, the job is already finished
            self.judge.end(job, Status.SKIPPED, "dropped", str(failure.value))
        else:
            self._give_up(job, failure)

    # Whatever goes wrong with a page, its lease must end.

    def _item_dropped(self, response: Response, exception: Exception) -> None:
        self.judge.end(response.meta["job"], Status.SKIPPED, "dropped", str(exception)[:300])

    def _raised(self, failure: Failure, response: Response | Failure | None) -> None:
        if request := getattr(response, "request", None):
            self._give_up(request.meta["job"], failure)

    def _give_up(self, job: Job, failure: Failure) -> None:
        if isinstance(failure.value, SearchcrawlerError):
            self.worker.fail(failure.value)
        else:
            self.judge.end(job, Status.FAILED, "crash", repr(failure.value)[:300])


def spider_of(crawler: Crawler) -> WebSpider:
    return cast(WebSpider, crawler.spider)
