"""Turns what a server said into what becomes of the URL."""

import time
from collections.abc import Sequence
from typing import Protocol

from msgspec.structs import replace

from searchcrawler.crawl.discovery import USUAL_SITEMAP, Leads
from searchcrawler.crawl.dispatcher import Dispatcher, Job
from searchcrawler.crawl.parser_process import ParseResult
from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.prefetch import Gate
from searchcrawler.crawl.soft_errors import SoftErrorDetector
from searchcrawler.crawl.writer import Writer
from searchcrawler.extract.digests import with_digests
from searchcrawler.extract.document import Document
from searchcrawler.extract.page import Page
from searchcrawler.fetch.result import FetchError, FetchResult
from searchcrawler.fetch.robots import header_directives
from searchcrawler.frontier import policy
from searchcrawler.frontier.records import Health, Outcome, Status
from searchcrawler.urls.normalize import path_of
from searchcrawler.urls.traps import Fingerprint

_FILE_FAULTS = ("broken_file", "encrypted")  # the other reasons of a reading are limits
_NOINDEX_HEADER = "an X-Robots-Tag header"


class Admitter(Protocol):
    def admit(
        self, job: Job, urls: Sequence[str], *, gist: Fingerprint | None = None, listed: bool = False
    ) -> None: ...


class Judge:
    def __init__(
        self, plan: Plan, dispatcher: Dispatcher, gate: Gate, leads: Leads, writer: Writer, links: Admitter
    ) -> None:
        self._plan, self._dispatcher, self._gate = plan, dispatcher, gate
        self._leads, self._writer, self._links = leads, writer, links
        self._notices = SoftErrorDetector()

    def end(self, job: Job, status: Status, reason: str, detail: str = "") -> None:
        self._dispatcher.finish(
            job, Outcome(job.lease.id, status, reason, detail, fetched=not job.lease.sitemap)
        )

    def fault(self, job: Job, fault: FetchError) -> None:
        if fault.is_transient:
            self._dispatcher.release(job, policy.health_after(job.lease, fault))
            outcome = policy.retry_or_fail(job.lease, fault)
            if outcome.status == Status.FAILED and self._is_guess(job):
                self.end(job, Status.SKIPPED, "no_sitemap", fault.detail)
            self._dispatcher.finish(job, outcome)
        else:
            self._dispatcher.release(job, Health())
            self.end(job, Status.SKIPPED, fault.reason, fault.detail)

    async def answer(self, job: Job, answer: FetchResult) -> bool:
        """Whether the body is to be read. If not, the job is finished."""
        if fault := answer.transient_error():
            self.fault(job, fault)
            return False
        self._dispatcher.release(job, Health())
        if answer.status in (200, 203) or (answer.status == 304 and job.stored):
            self._gate.saw_working(job.lease.url)
            await self._leads.land(job)
            if answer.status != 304:
                return True
            self._not_modified(job, answer)
        elif answer.location:
            self._dispatcher.finish(job, await self._leads.follow_http_redirect(job, answer))
        elif self._is_guess(job):
            self.end(job, Status.SKIPPED, "no_sitemap", f"the server answered {answer.status_line}")
        elif answer.status in (404, 410):
            self.end(job, Status.GONE, "missing", answer.status_line)
        else:
            self.end(
                job, Status.FAILED, "denied" if answer.status in (401, 403) else "http", answer.status_line
            )
        return False

    async def reading(self, job: Job, answer: FetchResult, reading: ParseResult) -> Document | None:
        """The document, if the body is a page. If not, the job is finished."""
        document = reading.document
        if sitemap := reading.sitemap:
            self._leads.add_sitemaps(job, sitemap.sitemaps)
            self._links.admit(job, sitemap.pages, listed=True)
            listed = f"{len(sitemap.pages) + len(sitemap.sitemaps):,}"
            self._dispatcher.finish(job, Outcome(job.lease.id, Status.SKIPPED, "sitemap", listed))
        elif job.lease.sitemap and (not document or not self._is_also_a_page(job)):
            self.end(job, Status.SKIPPED, "no_sitemap", reading.detail or "it lists no URLs")
        elif not document:
            self.end(
                job,
                Status.FAILED if reading.reason in _FILE_FAULTS else Status.SKIPPED,
                reading.reason,
                reading.detail,
            )
        elif document.refresh_to:
            self._dispatcher.finish(
                job, await self._leads.follow_redirect(job, document.refresh_to, permanent=True)
            )
        else:
            return _with_headers(document, answer)
        return None

    async def document(self, job: Job, answer: FetchResult, document: Document) -> bool:
        """Whether the page is to be in the index; if so, it is stored. Its links must have been admitted."""
        page, stored = document.page, job.stored
        if refusal := await self._refusal(job, answer, document):
            self.end(job, Status.SKIPPED, *refusal)
        elif not stored or stored.digest != page.digest:
            await self._writer.add(job, page, "changed" if stored else "new")
        elif (stored.etag, stored.last_modified) != (page.etag, page.last_modified):
            await self._writer.add(job, page, "unchanged")
        else:
            self._keep(job)
        return refusal is None

    async def _refusal(self, job: Job, answer: FetchResult, document: Document) -> tuple[str, str] | None:
        page, stored = document.page, job.stored
        changed = stored is not None and stored.digest != page.digest
        if document.login_form and (changed or job.lease.hops):
            return "login", "at its own address"
        if (
            stored
            and changed
            and not self._plan.run.confirm_removal
            and await self._notices.is_notice(page, stored, job.delay)
        ):
            return "notice", page.text[:60].replace("\n", " ")
        if document.noindex:
            return "noindex", _NOINDEX_HEADER if _directives(answer)[0] else "a robots meta tag"
        if document.needs_javascript:
            return "javascript", ""
        return None if page.text or page.title or page.links else ("no_text", "it is empty")

    def _not_modified(self, job: Job, answer: FetchResult) -> None:
        noindex, nofollow = _directives(answer)
        if job.stored and not nofollow:
            self._links.admit(job, job.stored.links)
        if noindex:
            self.end(job, Status.SKIPPED, "noindex", _NOINDEX_HEADER)
        else:
            self._keep(job)

    def _keep(self, job: Job) -> None:
        self._dispatcher.finish(job, Outcome(job.lease.id, Status.INDEXED, counter="unchanged", fetched=True))

    def _is_guess(self, job: Job) -> bool:
        return job.lease.sitemap and path_of(job.lease.url) == USUAL_SITEMAP

    def _is_also_a_page(self, job: Job) -> bool:
        """An HTML "sitemap", or a page that a missing one redirects to, is not lost to the crawl."""
        return not self._is_guess(job) and not self._plan.seeds[job.lease.seed].refusal(job.lease.url, 1)


def _directives(answer: FetchResult) -> tuple[bool, bool]:
    return header_directives(answer.headers.get("x-robots-tag", ()))


def _with_headers(document: Document, answer: FetchResult) -> Document:
    noindex, nofollow = _directives(answer)
    page: Page = replace(
        document.page,
        etag=answer.validator("etag"),
        last_modified=answer.validator("last-modified"),
        fetched_at=time.time(),
    )
    if nofollow:
        page = with_digests(replace(page, links=()))
    return replace(document, page=page, noindex=document.noindex or noindex)
