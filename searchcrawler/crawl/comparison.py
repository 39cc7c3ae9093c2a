"""Keeps a body from the index while it may be a soft error: one that has little of the text that it would replace."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from searchcrawler import extract
from searchcrawler.crawl.job import Job
from searchcrawler.crawl.losses import lacks_credentials
from searchcrawler.crawl.outcome import LOGIN, Content, Ended
from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.similarity import Replacement, is_login, keeps_text
from searchcrawler.crawl.store_retry import StoreRetry
from searchcrawler.extract.page import Page
from searchcrawler.fetch.result import FetchResult
from searchcrawler.frontier.interface import Frontier
from searchcrawler.frontier.records import Status
from searchcrawler.index.interface import Index

_NO_TEASER = 0.9  # the share of a private page that a reader without credentials must be shown


class Comparison:
    def __init__(self, frontier: Frontier, index: Index, plan: Plan, retry: StoreRetry) -> None:
        self._frontier, self._index, self._plan, self._retry = frontier, index, plan, retry

    async def with_stored_copy(self, job: Job, content: Content) -> Content:
        page = content.page
        if not page or (job.stored and job.stored.digest == page.digest):
            return content
        if _is_read_anew(job):
            return content
        if job.stored or (job.lease.hops and self._plan.run.index_had_pages):
            return await self._retry.call(self._compare, job, content, page)
        return _compared(job, content, page, None)

    def _compare(self, job: Job, content: Content, page: Page) -> Content:
        old = self._stored_copy(job)
        is_private = job.stored and lacks_credentials(self._plan, job.lease.url, job.stored)
        if old and is_private and not keeps_text(page, old, share=_NO_TEASER):
            return replace(content, exclusion=LOGIN)
        if old and _is_cut_by_new_rules(job, page, old):
            return content
        return _compared(job, content, page, old, self._neighbours(old) if old else ())

    def _neighbours(self, old: Page) -> Iterator[Page]:
        """Stored pages that show which text is the whole site's: the one that links here, or some that it links to."""
        entry = self._frontier.entry(old.url)
        urls = [entry.found_on] if entry and entry.found_on else [link.url for link in old.links[:3]]
        yield from self._index.get(urls).values()

    def _stored_copy(self, job: Job) -> Page | None:
        """Of the URL itself, or else of the nearest one that redirects to it."""
        url = job.lease.url
        for _ in range(job.lease.hops + 1):
            if page := self._index.get([url]).get(url):
                return page
            if job.stored or not (entry := self._frontier.entry(url)) or not (url := entry.found_on):
                break
        return None


def _is_read_anew(job: Job) -> bool:
    """The site says that the body is the stored one. It was downloaded for another extractor or pipeline."""
    etag = job.download.validator("etag") if isinstance(job.download, FetchResult) else ""
    return bool(
        job.stored
        and etag
        and etag == job.stored.etag
        and job.stored.extractor_version != job.extractor_version
    )


def _is_cut_by_new_rules(job: Job, page: Page, old: Page) -> bool:
    """What new rules leave of a page was in its stored copy. A notice in the page's place was not."""
    rules = job.rules
    is_new = rules.content_digest not in old.extractor_version.split()
    return bool(rules.remove or rules.main) and is_new and keeps_text(new=old, old=page)


def _compared(
    job: Job, content: Content, page: Page, old: Page | None, neighbours: Iterable[Page] = ()
) -> Content:
    if old and keeps_text(page, old, neighbours):
        return content
    if (old or job.lease.hops) and is_login(page, old):  # even one that is marked noindex
        return replace(content, exclusion=LOGIN)
    if not old or content.exclusion:
        return content
    replacement = Replacement.of(page, old)
    if job.recheck and job.recheck.expects(replacement.sketch):
        return content
    if job.extractor_version != str(extract.VERSION):  # no pipeline has seen the text, and one may redact it
        replacement = replacement._replace(preview="")
    return replace(content, exclusion=Ended(Status.SKIPPED, "replaced", replacement.encode()))
