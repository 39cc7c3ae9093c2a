"""Scrapy's downloads, made by the guarded fetcher."""

from functools import partial

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from searchcrawler.crawl.dispatcher import Job
from searchcrawler.extract.media import is_readable_type, served_type
from searchcrawler.fetch.client import FetchOptions
from searchcrawler.spiders.web import spider_of


class GuardedDownloadHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._worker = spider_of(crawler).worker
        self._page_limit, self._file_limit = self._worker.limits.page_bytes, self._worker.limits.file_bytes

    async def download_request(self, request: Request) -> Response:
        job: Job = request.meta["job"]
        wish = FetchOptions(partial(self._size_limit, job), partial(self._worker.dispatcher.sent, job))
        asked = {name.decode(): values[-1].decode() for name, values in request.headers.items()}
        answer = await self._worker.fetcher.fetch(request.url, asked, wish)
        headers = {
            name: [value.encode("latin-1") for value in values] for name, values in answer.headers.items()
        }
        return Response(request.url, answer.status, headers, answer.body)

    def _size_limit(self, job: Job, content_type: str) -> int:
        url = job.lease.url
        kind = served_type(content_type, url).lower()
        if is_readable_type(kind) and not job.lease.sitemap:
            return self._file_limit if "pdf" in kind else self._page_limit
        might_list_urls = job.lease.depth == 0 and (
            "xml" in kind or "gzip" in kind or url.endswith((".xml", ".gz"))
        )
        return self._file_limit if job.lease.sitemap or might_list_urls else 0
