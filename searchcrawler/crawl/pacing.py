"""When the browser's requests may leave. They have no lease, so they take their turns here."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cachetools import LRUCache

from searchcrawler.crawl.plan import RunOptions
from searchcrawler.crawl.store_retry import StoreRetry
from searchcrawler.errors import StoreError
from searchcrawler.fetch.client import Fetcher, FetchOptions
from searchcrawler.fetch.result import FetchError, FetchResult
from searchcrawler.frontier import policy
from searchcrawler.frontier.interface import Frontier
from searchcrawler.urls.normalize import host_of

_MOST_HOSTS = 2000
_LONGEST_PAUSE = 60.0  # that a Retry-After holds up a page that is open


class Fleet(NamedTuple):
    """Through which all workers share each host's turns."""

    frontier: Frontier
    retry: StoreRetry


@dataclass
class _Host:
    slots: asyncio.Semaphore
    delay: float
    turns: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_sent: float = float("-inf")
    paused_until: float = 0.0
    waiting: int = 0  # requests, for their turn


class Pacer:
    def __init__(self, fetcher: Fetcher, run: RunOptions, fleet: Fleet | None) -> None:
        self._fetcher, self._run, self._fleet = fetcher, run, fleet
        self._hosts: LRUCache[str, _Host] = LRUCache(_MOST_HOSTS)

    def set_pace(self, url: str, delay: float, concurrency: int | None) -> None:
        """Of a crawled host, whose site may have options of its own."""
        self._host(url, concurrency).delay = delay

    def obey_crawl_delay(self, url: str, seconds: float) -> None:
        host = self._host(url)
        host.delay = max(host.delay, seconds)

    def is_waiting_for(self, url: str) -> bool:
        return self._host(url).waiting > 0

    def note_sent(self, url: str) -> None:
        self._host(url).last_sent = time.monotonic()

    async def wait_with_lease(self, url: str) -> None:
        """A browser may have taken a turn since the page was leased."""
        if self._host(url).delay:
            with suppress(FetchError):  # the lease is older than the pause
                await self._wait_for_turn(url)

    async def download(self, url: str, headers: Mapping[str, str], options: FetchOptions) -> FetchResult:
        """Raises FetchError."""
        host, reports = self._host(url), []

        def on_sent() -> None:
            self.note_sent(url)
            if host.delay:
                reports.append(asyncio.create_task(self._report(url, 0)))

        async with host.slots:
            await self._wait_for_turn(url)
            try:
                result = await self._fetcher.fetch(url, headers, replace(options, on_sent=on_sent))
            finally:
                await asyncio.gather(*reports)
        if result.transient_error() and (pause := min(result.retry_after, _LONGEST_PAUSE)):
            host.paused_until = time.monotonic() + pause
            await self._report(url, pause)
        return result

    async def _wait_for_turn(self, url: str) -> None:
        host = self._host(url)
        host.waiting += 1
        try:
            async with host.turns:
                while rest := await self._take_turn(url, host):
                    await asyncio.sleep(rest)
                self.note_sent(url)
        finally:
            host.waiting -= 1

    async def _take_turn(self, url: str, host: _Host) -> float:
        """0 if the turn is taken, else the seconds until it may be."""
        if (rest := max(host.last_sent + host.delay, host.paused_until) - time.monotonic()) > 0:
            return rest
        rest = await self._ask(lambda frontier: frontier.take_turn(host_of(url), host.delay)) or 0
        if rest > host.delay + _LONGEST_PAUSE:
            raise FetchError("interrupted", "its host has asked to be left alone")
        return rest

    async def _report(self, url: str, pause: float) -> None:
        await self._ask(lambda frontier: frontier.restart_delay(host_of(url), pause))

    async def _ask(self, call: Callable[[Frontier], float | None]) -> float | None:
        try:
            return await self._fleet.retry.call(call, self._fleet.frontier) if self._fleet else None
        except StoreError as error:
            raise FetchError("interrupted", str(error)) from None

    def _host(self, url: str, concurrency: int | None = None) -> _Host:
        if (name := host_of(url)) not in self._hosts:
            slots = asyncio.Semaphore(concurrency or self._run.concurrency or policy.DEFAULT_CONCURRENCY)
            self._hosts[name] = _Host(slots, policy.delay_for(url, self._run.delay, 0))
        return self._hosts[name]
