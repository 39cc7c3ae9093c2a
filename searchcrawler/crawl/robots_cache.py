"""Each origin's robots.txt: fetched by one worker, and shared through the frontier."""

import asyncio
import time
from collections.abc import Callable

from cachetools import LRUCache

from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.state import RobotsFile, load_robots, save_robots
from searchcrawler.crawl.store_retry import StoreRetry
from searchcrawler.fetch.client import Download, FetchOptions
from searchcrawler.fetch.result import FetchError
from searchcrawler.fetch.robots import MAX_ROBOTS_BYTES, Robots, decode_robots
from searchcrawler.frontier.interface import Frontier
from searchcrawler.urls.normalize import normalize

_LIFETIME = 86_400.0
_CLOCK_SKEW = 300.0
_MOST_REDIRECTS = 5
_MOST_CACHED = 2000


class RobotsCache:
    def __init__(self, frontier: Frontier, plan: Plan, retry: StoreRetry) -> None:
        self._frontier, self._plan, self._retry = frontier, plan, retry
        self._cached: LRUCache[str, tuple[RobotsFile, Robots]] = LRUCache(_MOST_CACHED)

    async def known(self, origin: str) -> Robots | None:
        if (cached := self._cached.get(origin)) and self._is_fresh(cached[0]):
            return cached[1]
        file = await self._retry.call(load_robots, self._frontier, origin, inline=not self._frontier.remote)
        return self._keep(origin, file) if file and self._is_fresh(file) else None

    async def fetch(
        self, origin: str, download: Download, delay: float, on_sent: Callable[[], None]
    ) -> Robots:
        text = await download_robots(origin, download, delay, on_sent)
        file = RobotsFile(text, self._plan.run.epoch, time.time())
        await self._retry.call(save_robots, self._frontier, origin, file)
        return self._keep(origin, file)

    def _is_fresh(self, file: RobotsFile) -> bool:
        """A time in the future comes from a worker whose clock differs, and says nothing of the file's age."""
        return file.epoch == self._plan.run.epoch and -_CLOCK_SKEW < time.time() - file.fetched_at < _LIFETIME

    def _keep(self, origin: str, file: RobotsFile) -> Robots:
        robots = Robots(file.text)
        self._cached[origin] = (file, robots)
        return robots


async def download_robots(
    origin: str, download: Download, delay: float = 0, on_sent: Callable[[], None] = lambda: None
) -> str:
    """Raises FetchError if the server cannot say, which means keep out."""
    url, options = f"{origin}/robots.txt", FetchOptions(lambda _: MAX_ROBOTS_BYTES, on_sent, truncate=True)
    for hop in range(_MOST_REDIRECTS + 1):
        try:
            result = await download(url, {"Accept": "text/plain,*/*"}, options)
        except FetchError as error:
            if error.is_transient or (error.reason in ("private", "ignored") and not hop):
                raise
            raise FetchError("interrupted", f"robots.txt cannot be fetched: {error.detail}") from None
        if result.status >= 500 or result.status == 429:
            raise FetchError(
                "http", f"{result.status_line} for robots.txt", result.status, result.retry_after
            )
        target = result.location and normalize(result.location, url)
        if not target:
            return decode_robots(result.body) if result.status < 300 else ""  # a 4xx means no rules
        url = target
        await asyncio.sleep(delay)
    return ""
