"""The scripts and data that rendered pages ask for: which are fetched, and with which credentials."""

import asyncio
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from weakref import WeakValueDictionary

from cachetools import TTLCache
from msgspec import DecodeError, Struct, json

from searchcrawler.crawl.folder import Folder
from searchcrawler.crawl.pacing import Fleet, Pacer
from searchcrawler.crawl.plan import RunOptions
from searchcrawler.crawl.robots_cache import download_robots
from searchcrawler.fetch.client import Fetcher, FetchOptions
from searchcrawler.fetch.result import FetchError, FetchResult
from searchcrawler.fetch.robots import Robots
from searchcrawler.fetch.tab import Subrequest
from searchcrawler.urls.normalize import hostname_of, origin_of
from searchcrawler.urls.scope import domain_of

_MOST_SCRIPTS = 500  # for one page
_MOST_DATA_REQUESTS = 100
_MOST_PAGE_BYTES = 128 * 1024 * 1024
_CACHE_BYTES = 64 * 1024 * 1024
_CACHE_SECONDS = 3600
_ENTRY_BYTES = 1024
_MOST_HOSTS = 2000
_NEVER_LOADED = re.compile(r"\s*(?:image/|audio/|video/|font/|text/event-stream)", re.IGNORECASE)
_CHANGES_DATA = re.compile(r"\b(?:mutation|subscription)\b")
_GRAPHQL_QUERY = re.compile(r"\s*(?:#.*\s*)*+(?:query\b|fragment\b|\{)")
_BROWSERS_OWN = ("User-Agent", "Accept-Encoding", "Accept-Language", "Sec-Ch-", "If-", "Proxy-")
_NO_SECRETS = ("User-Agent", "Accept", "Accept-Language")


KnownRobots = Callable[[str], Awaitable[Robots | None]]  # by origin, if the crawl has read it


@dataclass(frozen=True)
class PageRequest:
    """How a page was downloaded. Its own requests are made in the same way."""

    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    proxy: str | None = None
    anonymous: bool = False
    folder: Folder | None = None  # that answers in place of every server
    is_repeated: bool = False  # as a retry or a recheck, which must not get the same cached answers


class _Operation(Struct):
    query: str


class Subresources:
    """What the pages of one run share: each host's pace and robots.txt, and a cache."""

    def __init__(
        self,
        fetcher: Fetcher,
        run: RunOptions,
        known_robots: KnownRobots,
        size_limit: int,
        fleet: Fleet | None,
    ) -> None:
        self.fetcher, self.run, self._size_limit = fetcher, run, size_limit
        self._known_robots = known_robots
        self.pacer = Pacer(fetcher, run, fleet)
        self._robots: TTLCache[str, Robots] = TTLCache(_MOST_HOSTS, _CACHE_SECONDS)
        self._cache: TTLCache[Hashable, FetchResult] = TTLCache(
            _CACHE_BYTES, _CACHE_SECONDS, getsizeof=lambda result: len(result.body) + _ENTRY_BYTES
        )
        # Of the pages that want the same at the same time, one fetches it and the rest find it cached.
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    def size_limit(self, content_type: str) -> int:
        return 0 if _NEVER_LOADED.match(content_type) else self._size_limit

    async def fetch(self, request: Subrequest, page: PageRequest, *, anonymous: bool) -> FetchResult:
        """Raises FetchError. It follows no redirect: the browser asks for each hop."""
        origin, proxy = origin_of(request.url), page.proxy
        async with self._locks.setdefault(origin, asyncio.Lock()):
            if not (robots := self._robots.get(origin)):
                robots = await self._known_robots(origin) or await self._read_robots(origin, proxy)
                self._robots[origin] = robots
                self.pacer.obey_crawl_delay(request.url, robots.crawl_delay)
        if line := robots.refusal(request.url):
            raise FetchError("robots", line)
        options = FetchOptions(
            self.size_limit,
            lambda: None,
            proxy=proxy,
            method=request.method,
            body=request.body,
            anonymous=anonymous,
        )
        telling = frozenset(header for header in request.headers.items() if header[0] != "Referer")
        key = (request.url, request.method, request.body, telling, anonymous)
        async with self._locks.setdefault(key, asyncio.Lock()):
            result = self._cache.get(key)
            if result and (not page.is_repeated or (request.is_script and result.status == 200)):
                return result
            result = await self.pacer.download(request.url, request.headers, options)
            is_lasting = request.is_script or "no-store" not in result.header("cache-control")
            if is_lasting and not result.transient_error() and len(result.body) < _CACHE_BYTES // 2:
                self._cache[key] = result
            return result

    async def _read_robots(self, origin: str, proxy: str | None) -> Robots:
        def download(url: str, headers: Mapping[str, str], options: FetchOptions) -> Awaitable[FetchResult]:
            headers = {**_emptied_defaults(self.fetcher), **headers}
            return self.pacer.download(url, headers, replace(options, proxy=proxy))

        return Robots(await download_robots(origin, download))


class PageLoader:
    """Answers the requests of one page, and keeps what came of them."""

    def __init__(self, shared: Subresources, page: PageRequest) -> None:
        self.errors: list[tuple[str, FetchError]] = []
        self.data_statuses: dict[str, int] = {}  # by URL
        self._shared, self._page = shared, page
        self._open: Counter[str] = Counter()  # by URL
        self._left = {True: _MOST_SCRIPTS, False: _MOST_DATA_REQUESTS}
        self._bytes_left = _MOST_PAGE_BYTES

    @property
    def is_waiting(self) -> bool:
        return any(map(self._shared.pacer.is_waiting_for, +self._open))

    def is_own_site(self, url: str) -> bool:
        return domain_of(hostname_of(url)) == domain_of(hostname_of(self._page.url))

    async def load(self, request: Subrequest) -> FetchResult | None:
        url = request.url
        self._open[url] += 1
        try:
            result = await self._fetch(request)
        except FetchError as error:
            self.errors.append((url, error))
            return None
        finally:
            self._open[url] -= 1
        self._bytes_left -= len(result.body)
        if result.status >= 400:
            self.errors.append((url, result.transient_error() or FetchError("missing", result.status_line)))
        if not request.is_script:
            self.data_statuses[url] = result.status
        return result

    async def _fetch(self, request: Subrequest) -> FetchResult:
        if not _only_reads(request):
            raise FetchError("", f"A {request.method} request is not sent, as it might change data.")
        self._left[request.is_script] -= 1
        if self._left[request.is_script] < 0 or self._bytes_left < 0:
            raise FetchError("", "The page had asked for too much by then.")
        page, is_own_site = self._page, self.is_own_site(request.url)
        if page.folder:
            return await page.folder.fetch(
                request.url, {}, FetchOptions(self._shared.size_limit, lambda: None)
            )
        headers = {
            name: value for name, value in request.headers.items() if not name.startswith(_BROWSERS_OWN)
        }
        if origin_of(request.url) == origin_of(page.url):
            headers = {**page.headers, **headers}
        else:
            headers.pop("Cookie", None)  # a browser shares them between ports and subdomains
            agent = {name: value for name, value in page.headers.items() if name == "User-Agent"}
            headers = {**_emptied_defaults(self._shared.fetcher), **agent, **headers}
        request = replace(request, headers=headers)
        return await self._shared.fetch(request, page, anonymous=page.anonymous or not is_own_site)


def _emptied_defaults(fetcher: Fetcher) -> dict[str, str]:
    """The user meant the default headers for the crawled sites alone."""
    return {name: "" for name in fetcher.headers if name not in _NO_SECRETS}


def _only_reads(request: Subrequest) -> bool:
    """A GraphQL query is the one POST that says so."""
    if request.method != "POST":
        return request.method in ("GET", "HEAD", "OPTIONS")
    try:
        sent = json.decode(request.body, type=_Operation | list[_Operation])
    except (DecodeError, ValueError):
        return False
    queries = [operation.query for operation in (sent if isinstance(sent, list) else [sent])]
    return bool(queries) and all(
        _GRAPHQL_QUERY.match(one) and not _CHANGES_DATA.search(one) for one in queries
    )
