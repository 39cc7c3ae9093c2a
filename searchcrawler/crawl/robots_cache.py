"""Each origin's robots.txt: fetched by one worker, and shared through the frontier."""

import asyncio
import time
from collections.abc import Callable

from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.state import RobotsNote, load_robots, save_robots
from searchcrawler.crawl.store_retry import StoreRetry
from searchcrawler.fetch.client import Fetcher, FetchOptions
from searchcrawler.fetch.result import FetchError
from searchcrawler.fetch.robots import MAX_ROBOTS_BYTES, Robots, decode_robots
from searchcrawler.frontier.interface import Frontier
from searchcrawler.urls.normalize import normalize

_LIFETIME = 86_400.0
_MOST_REDIRECTS = 5
_MOST_CACHED = 2000


class RobotsCache:
    def __init__(self, frontier: Frontier, plan: Plan, fetcher: Fetcher, patience: StoreRetry) -> None:
        self._frontier, self._plan, self._fetcher, self._patience = frontier, plan, fetcher, patience
        self._cached: dict[str, tuple[RobotsNote, Robots]] = {}

    async def known(self, origin: str) -> Robots | None:
        if origin in self._cached and self._is_fresh(self._cached[origin][0]):
            return self._cached[origin][1]
        note = await self._patience.call(
            load_robots, self._frontier, origin, inline=not self._frontier.remote
        )
        return self._keep(origin, note) if note and self._is_fresh(note) else None

    async def fetch(self, origin: str, delay: float, on_sent: Callable[[], None]) -> Robots:
        """Raises FetchError if the server cannot say, which means keep out."""
        note = RobotsNote(
            await self._download(f"{origin}/robots.txt", delay, on_sent), self._plan.run.epoch, time.time()
        )
        await self._patience.call(save_robots, self._frontier, origin, note)
        return self._keep(origin, note)

    async def _download(self, url: str, delay: float, on_sent: Callable[[], None]) -> str:
        wish = FetchOptions(lambda _: MAX_ROBOTS_BYTES, on_sent, truncate=True)
        for hop in range(_MOST_REDIRECTS + 1):
            try:
                answer = await self._fetcher.fetch(url, {"Accept": "text/plain,*/*"}, wish)
            except FetchError as fault:
                if fault.is_transient or (fault.reason == "private" and not hop):
                    raise
                raise FetchError("interrupted", f"robots.txt cannot be fetched: {fault.detail}") from None
            if answer.status >= 500 or answer.status == 429:
                raise FetchError(
                    "http", f"{answer.status_line} for robots.txt", answer.status, answer.retry_after
                )
            target = answer.location and normalize(answer.location, url)
            if not target:
                return decode_robots(answer.body)  # empty after a 4xx: no rules
            url = target
            await asyncio.sleep(delay)
        return ""

    def _is_fresh(self, note: RobotsNote) -> bool:
        return note.epoch == self._plan.run.epoch and time.time() - note.fetched_at < _LIFETIME

    def _keep(self, origin: str, note: RobotsNote) -> Robots:
        if len(self._cached) >= _MOST_CACHED:
            del self._cached[next(iter(self._cached))]
        self._cached[origin] = (note, Robots(note.text))
        return self._cached[origin][1]
