"""Which pages go to the browser, and what comes of it: a page, a redirect, a missing route or an error."""

import asyncio
import re
from collections.abc import Callable
from contextlib import AsyncExitStack
from html import escape
from pathlib import PurePosixPath

from searchcrawler.crawl.folder import Folder
from searchcrawler.crawl.outcome import has_content
from searchcrawler.crawl.pacing import Fleet
from searchcrawler.crawl.parser_pool import ParserPool
from searchcrawler.crawl.parser_process import Body, ParseResult, read_options
from searchcrawler.crawl.plan import RunOptions
from searchcrawler.crawl.subresources import KnownRobots, PageLoader, PageRequest, Subresources
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.extract.document import Document
from searchcrawler.extract.page import Page
from searchcrawler.fetch.browser import Browser, BrowserLost
from searchcrawler.fetch.client import Fetcher
from searchcrawler.fetch.result import FetchError, FetchResult
from searchcrawler.fetch.tab import Snapshot, Tab
from searchcrawler.frontier import reasons
from searchcrawler.urls.normalize import normalize, origin_of, path_of
from searchcrawler.urls.routes import route_of
from searchcrawler.urls.scope import Rules

_TABS = 4
_LITTLE_TEXT = 200  # characters of main text
_HTML = "text/html; charset=utf-8"
_SCRIPT = re.compile(rb"<script", re.IGNORECASE)
_APP_ID = rb"""\sid=["']?(?:root|app|__next|__nuxt)["'\s>]"""
_ENDS_EMPTY = rb"[^<>]*+>\s*+</"
_EMPTY_APP = re.compile(rb"<(?:main\b|app-root|div(?=[^<>]*?%b))%b" % (_APP_ID, _ENDS_EMPTY))
# An app's element, whatever it holds; or an empty one that has an id or is a custom element.
_PLACE_TO_FILL = re.compile(
    rb"%b|<(?:[a-z]++-|(?:div|section|article|ul|tbody)(?=[^<>]*?\sid=))%b" % (_APP_ID, _ENDS_EMPTY)
)
_LEAVES = re.compile(rb"\blocation(?:(?:\.href)?\s*=[^=]|\.(?:replace|assign)\()")
_SAYS_MISSING = re.compile(r"(?:error\W*)?(?:404\b.*|(?:page )?not found\W*)", re.IGNORECASE)
# The shell's validators say nothing of the text that its scripts fetch.
_OF_THE_SHELL = frozenset({"etag", "last-modified", "content-length", "content-encoding"})


def needs_browser(url: str, rules: Rules, result: FetchResult, parsed: ParseResult) -> bool:
    document = parsed.document
    if not rules.render or not document or document.page.type != "html" or document.refresh_to:
        return False
    return rules.render == "always" or _is_shell(url, result, document)


def _is_shell(url: str, result: FetchResult, document: Document) -> bool:
    """More pages than `needs_javascript`, as a wrong guess here only costs time."""
    text, markup = document.page.text, result.body
    if document.needs_javascript or not _SCRIPT.search(markup):
        return document.needs_javascript
    signs = (_PLACE_TO_FILL, _LEAVES) if len(text) < _LITTLE_TEXT else ()
    return not text or bool(route_of(url)) or any(sign.search(markup) for sign in (_EMPTY_APP, *signs))


async def _no_robots(origin: str) -> None:
    return None


class Renderer:
    def __init__(
        self,
        fetcher: Fetcher,
        parsers: ParserPool,
        run: Callable[[], RunOptions] = RunOptions,
        known_robots: KnownRobots = _no_robots,
        seconds: float = 30,
        size_limit: int = 16 * 1024 * 1024,
        fleet: Fleet | None = None,
    ) -> None:
        self.browser = Browser()
        self._waiting = 0  # pages, for the browser or for their turn
        self._fetcher, self._parsers, self._run, self._known_robots = fetcher, parsers, run, known_robots
        self._seconds, self._size_limit, self._fleet = seconds, size_limit, fleet
        self._subresources = Subresources(fetcher, run(), known_robots, size_limit, fleet)
        self._tabs = asyncio.Semaphore(_TABS)
        self._retrying = asyncio.Lock()

    @property
    def subresources(self) -> Subresources:
        """A new run starts with nothing cached."""
        if self._subresources.run != self._run():
            self._subresources = Subresources(
                self._fetcher, self._run(), self._known_robots, self._size_limit, self._fleet
            )
        return self._subresources

    @property
    def is_busy(self) -> bool:
        return self._waiting > 0

    async def wait_for_turn(self, url: str, delay: float, concurrency: int | None) -> None:
        """Before a page is downloaded."""
        self.subresources.pacer.set_pace(url, delay, concurrency)
        self._waiting += 1
        try:
            await self.subresources.pacer.wait_with_lease(url)
        finally:
            self._waiting -= 1

    async def render(
        self, request: PageRequest, rules: Rules, result: FetchResult, shell: Document, *, is_seed: bool
    ) -> FetchResult:
        """What a server would answer that ran the scripts itself.

        Raises FetchError, or SearchcrawlerError if there is no browser.
        """
        url = request.url
        self.subresources.pacer.note_sent(url)
        self._waiting += 1
        try:
            snapshot, loader = await self._snapshot(request, result)
        finally:
            self._waiting -= 1
        # A seed keeps its page, as the address that an app gives itself may be one that its server lacks.
        if snapshot.html is None or (not is_seed and _has_moved(url, snapshot.url)):
            return FetchResult(302, {"location": [snapshot.url]})
        headers = {name: values for name, values in result.headers.items() if name not in _OF_THE_SHELL}
        rendered = FetchResult(result.status, headers | {"content-type": [_HTML]}, snapshot.html.encode())
        document = (await _parse(self._parsers, url, rules, rendered)).document
        if not document or document.refresh_to:
            return rendered
        if (
            _is_shell(url, result, shell)
            and len(document.page.main_text or document.page.text) < _LITTLE_TEXT
        ):
            if _is_missing(url, document.page, loader):
                return FetchResult(404, rendered.headers, rendered.body)
            for failed, error in loader.errors:
                is_needed = (
                    loader.is_own_site(failed) if error.status else origin_of(failed) == origin_of(url)
                )
                if error.is_transient and is_needed:
                    raise FetchError("interrupted", _failure(failed, error))
        if document.needs_javascript:
            cause = _likely_cause(snapshot, loader, has_changed=document.page.text != shell.page.text)
            if cause or await self._is_placeholder(document.page):
                raise FetchError("render", f"it stayed empty, and {cause}" if cause else "it stayed empty")
        return rendered

    async def close(self) -> None:
        await self.browser.close()

    async def _is_placeholder(self, page: Page) -> bool:
        """By its text alone, as a short page may have an application's element that it never fills."""
        text = FetchResult(200, {"content-type": [_HTML]}, f"<script></script>{escape(page.text)}".encode())
        document = (await _parse(self._parsers, page.url, Rules(), text)).document
        return not document or document.needs_javascript

    async def _snapshot(self, request: PageRequest, result: FetchResult) -> tuple[Snapshot, PageLoader]:
        async with self._tabs:
            try:
                return await self._run_tab(request, result)
            except BrowserLost:
                pass
        # Alone, so that the page which is to blame takes no other with it again.
        async with self._retrying, AsyncExitStack() as all_tabs:
            for _ in range(_TABS):
                await all_tabs.enter_async_context(self._tabs)
            try:
                return await self._run_tab(request, result)
            except BrowserLost:
                raise FetchError("render", "the browser crashed on it") from None

    async def _run_tab(self, request: PageRequest, result: FetchResult) -> tuple[Snapshot, PageLoader]:
        loader = PageLoader(self.subresources, request)
        try:
            async with self.browser.page() as page:
                return await Tab(request.url, result, loader, self._seconds, self._size_limit).run(
                    page
                ), loader
        except (BrowserLost, FetchError, SearchcrawlerError):
            raise
        except Exception as error:
            raise FetchError("render", str(error).partition("\n")[0] or "it did not answer") from error


async def render_once(
    fetcher: Fetcher,
    parsers: ParserPool,
    url: str,
    result: FetchResult,
    rules: Rules,
    folder: Folder | None = None,
) -> FetchResult:
    """With a browser of its own. It is `result` itself if that needs none."""
    if not rules.render or not has_content(result):
        return result
    parsed = await _parse(parsers, url, rules, result)
    if not parsed.document or not needs_browser(url, rules, result, parsed):
        return result
    renderer = Renderer(fetcher, parsers)
    try:
        return await renderer.render(
            PageRequest(url, folder=folder), rules, result, parsed.document, is_seed=True
        )
    finally:
        await renderer.close()


async def _parse(parsers: ParserPool, url: str, rules: Rules, result: FetchResult) -> ParseResult:
    return await parsers.parse(
        Body(url, result.header("content-type"), result.body, False, read_options(rules, result))
    )


def _has_moved(url: str, final: str) -> bool:
    """Apps keep their state in the query, so a parameter that one adds makes no other page."""
    target = normalize(final, keeps_route=True) or url
    if (path_of(url).rstrip("/"), _route_path(url)) != (path_of(target).rstrip("/"), _route_path(target)):
        return True
    return len(route_of(target)) < len(route_of(url))


def _route_path(url: str) -> str:
    return route_of(url).partition("?")[0].lstrip("!/")


def _is_missing(url: str, page: Page, loader: PageLoader) -> bool:
    """An app answers 200 at any address. It shows that there is no such page, or the page's own data is not found."""
    said = (page.title, page.main_text or page.text, *(section.heading for section in page.sections))
    if any(map(_SAYS_MISSING.fullmatch, said)):
        return True
    name = PurePosixPath(_route_path(url) or path_of(url)).stem
    statuses = {
        status
        for asked, status in loader.data_statuses.items()
        if name and name == PurePosixPath(path_of(asked)).stem
    }
    return bool(statuses) and statuses <= {404, 410}


def _likely_cause(snapshot: Snapshot, loader: PageLoader, *, has_changed: bool) -> str:
    """Of an empty application, or "". Once scripts have shown text, only the site's own requests count."""
    for failed, error in sorted(loader.errors, key=lambda failure: not loader.is_own_site(failure[0])):
        if not has_changed or loader.is_own_site(failed):
            return _failure(failed, error)
    return f"a script raised {snapshot.script_error!r}" if snapshot.script_error and not has_changed else ""


def _failure(url: str, error: FetchError) -> str:
    return f"it could not load {url.partition('?')[0][:100]}. {reasons.sentence(error.reason, error.detail)}"
