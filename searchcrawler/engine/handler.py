"""Scrapy's downloads, made by the guarded fetcher."""

import warnings
from dataclasses import replace
from functools import partial
from time import monotonic

from scrapy import Request, exceptions
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.responsetypes import responsetypes

from searchcrawler.crawl.job import Job
from searchcrawler.engine.context import CHECKS, DOWNLOADED, JOBS
from searchcrawler.extensions import extension_of
from searchcrawler.extract.media import HTML, is_readable_type, kind_of, served_type
from searchcrawler.fetch.client import FetchOptions
from searchcrawler.fetch.result import FetchError, FetchResult
from searchcrawler.frontier import reasons
from searchcrawler.urls.normalize import normalize

# Errbacks and middlewares expect Scrapy's own. The FetchError is the cause of each.
_ERRORS: dict[str, type[Exception]] = {
    "unreachable": exceptions.DownloadConnectionRefusedError,
    **dict.fromkeys(("timeout", "too_slow"), exceptions.DownloadTimeoutError),
    **dict.fromkeys(("too_large", "file_type", "private"), exceptions.DownloadCancelledError),
}
_UNSUPPORTED_META = {"bindaddress", "cookiejar", "dont_merge_cookies", "dont_obey_robotstxt"}


class GuardedDownloadHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        extension = extension_of(crawler)
        self._fetcher, self._limits, self._parts = extension.fetcher, extension.limits, extension.parts

    async def download_request(self, request: Request) -> Response:
        job, check, started = JOBS.get(request), CHECKS.get(request), monotonic()
        if not (url := job.lease.url if job else normalize(request.url)):
            raise exceptions.DownloadCancelledError("It is not a valid http or https URL.")
        for key in _UNSUPPORTED_META & request.meta.keys():
            warnings.warn(f'meta["{key}"] has no effect with searchcrawler.', stacklevel=1)
        if job:
            retries = 0 if request.meta.get("dont_retry") else request.meta.get("max_retry_times")
            job.max_tries = None if retries is None else retries + 1
        download: FetchResult | FetchError
        try:
            download = await self._fetcher.fetch(url, _headers_of(request), self._options_for(request, job))
        except FetchError as error:
            download = error
        request.meta["download_latency"] = monotonic() - started
        if job and self._parts:  # before a middleware can hide a Retry-After
            self._parts.worker.responses.downloaded(job, download)
        elif check:
            check.download = download
        if isinstance(download, FetchError):
            kind = _ERRORS.get(download.reason, exceptions.DownloadFailedError)
            raise kind(reasons.sentence(download.reason, download.detail)) from download
        return _response_of(request.url, download)

    async def close(self) -> None:
        await self._fetcher.close()

    def _options_for(self, request: Request, job: Job | None) -> FetchOptions:
        meta, sent = request.meta, self._parts.worker.dispatcher.sent if self._parts else None
        if check := CHECKS.get(request):
            options = check.options
        else:
            on_sent = partial(sent, job) if sent and job else lambda: None
            size_limit = partial(self._size_limit, job, int(meta.get("download_maxsize") or 0))
            options = FetchOptions(size_limit, on_sent, anonymous=bool(job and job.is_anonymous))
        return replace(
            options,
            time_limit=float(meta.get("download_timeout") or 0),
            proxy=meta["proxy"] or "" if "proxy" in meta else None,
            method=request.method,
            body=request.body,
        )

    def _size_limit(self, job: Job | None, asked: int, content_type: str) -> int:
        if not job:
            return asked or self._limits.file_bytes
        lease = job.lease
        kind = served_type(content_type, lease.url).lower()
        if is_readable_type(kind) and not lease.sitemap:
            return asked or (self._limits.file_bytes if "pdf" in kind else self._limits.page_bytes)
        might_list_urls = lease.depth == 0 and (
            "xml" in kind or "gzip" in kind or lease.url.endswith((".xml", ".gz"))
        )
        return (
            asked or self._limits.file_bytes if lease.sitemap or might_list_urls or job.wants_any_type else 0
        )


def _headers_of(request: Request) -> dict[str, str]:
    headers = {
        name.decode().title(): b", ".join(values).decode()
        for name, values in request.headers.items()
        if values
    }
    cookies = request.cookies
    pairs = cookies.items() if isinstance(cookies, dict) else ((one["name"], one["value"]) for one in cookies)
    if cookie := "; ".join(f"{name!s}={value!s}" for name, value in pairs):
        headers.setdefault("Cookie", cookie)
    return headers


def _response_of(url: str, result: FetchResult) -> Response:
    headers = Headers(result.headers, encoding="latin-1")
    headers.pop("Content-Encoding", None)  # the body is decoded
    content_type = result.header("content-type")
    is_html = kind_of(content_type, result.body) == HTML
    kind = HtmlResponse if is_html else responsetypes.from_args(headers, url, body=result.body)
    response = kind(url, result.status, headers, result.body)
    DOWNLOADED.add(response)
    return response
