"""A worker's part in embedding: pages' openings while the crawl leaves it time, and the rest at the end."""

import asyncio
import time
from contextlib import suppress

from searchcrawler.crawl.coordinator import Coordinator, Stopped
from searchcrawler.crawl.store_retry import StoreRetry
from searchcrawler.crawl.summary import Ending
from searchcrawler.frontier.interface import Frontier
from searchcrawler.index.interface import Index
from searchcrawler.index.vectors import Model
from searchcrawler.search.semantic.embedder import Embedder, Share
from searchcrawler.utils.terminal import Console

_PAUSE, _PAUSE_WHILE_OFF = 1.0, 5.0  # seconds
_BUSY = 0.2  # the share of its time that the event loop works, above which embedding would slow the crawl


class _Resumed(Exception):
    """A waiting worker has new seeds."""


class BackgroundEmbedding:
    def __init__(
        self,
        frontier: Frontier,
        index: Index,
        worker: str,
        coordinator: Coordinator,
        retry: StoreRetry,
        console: Console,
        model: Model | None,
    ) -> None:
        self._frontier, self._index, self._worker = frontier, index, worker
        self._coordinator, self._retry, self._console = coordinator, retry, console
        self._embedder = Embedder(index, console.say, model, self._share)
        self._is_on = model is not None
        self._turn = asyncio.Lock()

    @property
    def embedded(self) -> int:
        """How many passages this worker gave the model."""
        return self._embedder.embedded

    async def embed_forever(self) -> None:
        has_more = False
        while True:
            began, worked = time.monotonic(), time.thread_time()
            if not has_more:
                await asyncio.sleep(_PAUSE if self._is_on else _PAUSE_WHILE_OFF)
            with suppress(Stopped, _Resumed):
                was_idle, has_more = has_more or _is_idle(began, worked), False
                if was_idle:
                    began, worked = time.monotonic(), time.thread_time()
                    has_more = await self._step() and _is_idle(began, worked)

    async def finish(self) -> None:
        """Returns when every page is embedded, or the worker is stopped."""
        self._coordinator.is_finishing = True
        async with self._turn:
            if await self._retry.call(self._index.vectors.model):
                try:
                    await self._retry.call(self._embedder.embed_all, self._coordinator.show_stage)
                except Stopped:
                    self._coordinator.ending = Ending.STOPPED

    async def _step(self) -> bool:
        async with self._turn:
            self._is_on = await self._retry.call(self._index.vectors.model) is not None
            if self._coordinator.is_finishing or not self._is_on:
                return False
            if self._coordinator.is_waiting:
                await self._retry.call(self._embedder.embed_all, self._show_while_waiting)
                return False
            return await self._retry.call(self._embedder.embed_some, self._coordinator.raise_if_stopped)

    def _show_while_waiting(self, stage: str, done: int, total: int) -> None:
        if not self._coordinator.is_waiting:
            raise _Resumed
        self._coordinator.show_stage(stage, done, total)

    def _share(self) -> Share:
        names = sorted({self._worker, *(worker.name for worker in self._frontier.workers())})
        return Share(names.index(self._worker), len(names))


def _is_idle(since: float, worked: float) -> bool:
    return time.thread_time() - worked < _BUSY * (time.monotonic() - since)
