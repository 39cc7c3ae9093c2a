"""A worker's part in embedding: pages' openings while the crawl leaves it time, and the rest at the end."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from searchcrawler.crawl.coordinator import Coordinator, Stopped
from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.run_end import Ending
from searchcrawler.crawl.store_retry import StoreRetry
from searchcrawler.errors import StoreUnavailable
from searchcrawler.frontier.interface import Frontier
from searchcrawler.search.semantic.embedder import Embedder, Share

_PAUSE = 1.0  # seconds
_BUSY = 0.2  # the share of its time that the event loop works, above which embedding would slow the crawl


class _Resumed(Exception):
    """A waiting worker has new seeds."""


def share_of(frontier: Frontier, worker: str) -> Share:
    names = sorted({worker, *(other.name for other in frontier.workers())})
    return Share(names.index(worker), len(names))


class BackgroundEmbedding:
    def __init__(
        self,
        embedder: Embedder,
        plan: Plan,
        coordinator: Coordinator,
        retry: StoreRetry,
        on_done: Callable[[], None],
    ) -> None:
        """`on_done` is for a worker that waits for new seeds, and so has already given its summary."""
        self._on_done = on_done
        self._embedder, self._plan, self._coordinator, self._retry = embedder, plan, coordinator, retry
        self._settled_at: object = None  # the moment at which it was off, or all was embedded
        self._turn = asyncio.Lock()

    async def embed_forever(self) -> None:
        while True:
            began, worked = time.monotonic(), time.thread_time()
            await asyncio.sleep(_PAUSE)
            while _is_idle(began, worked) and self._settled_at != self._moment():
                began, worked = time.monotonic(), time.thread_time()
                async with self._turn:
                    if self._coordinator.is_finishing or not await self._retry.call(self._step):
                        break

    async def finish(self) -> None:
        """Returns when every page is embedded, or the worker is stopped."""
        self._coordinator.is_finishing = True
        async with self._turn:
            try:
                await self._retry.call(self._embedder.embed_all, self._coordinator.show_stage)
            except Stopped:
                self._coordinator.ending = Ending.STOPPED

    def _step(self) -> bool:
        """Whether there may be more to do at once. A server that is away is the crawl's to wait for."""
        moment, before = self._moment(), self._embedder.embedded
        with suppress(Stopped, _Resumed, StoreUnavailable):
            if self._coordinator.is_waiting:
                self._embedder.embed_all(self._show_while_waiting)
            elif self._embedder.is_on():
                return self._embedder.embed_some(self._coordinator.raise_if_stopped)
            self._settled_at = moment
            if self._embedder.embedded > before:
                self._on_done()
        return False

    def _moment(self) -> object:
        """A worker that brings seeds, or switches search by meaning on, changes the plan."""
        return self._plan.version, self._coordinator.ended_at

    def _show_while_waiting(self, stage: str, done: int, total: int) -> None:
        if not self._coordinator.is_waiting:
            raise _Resumed
        self._coordinator.show_stage(stage, done, total)


def _is_idle(since: float, worked: float) -> bool:
    return time.thread_time() - worked < _BUSY * (time.monotonic() - since)
