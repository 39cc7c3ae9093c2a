"""Interrupts a user's component that never returns."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Stalled(Exception):
    pass


class Watchdog:
    """The limit is on the time since any step last moved, so a page that queues behind others is not blamed."""

    def __init__(self, seconds: float) -> None:
        self.is_closed = False
        self._seconds = seconds
        self._steps: set[asyncio.Timeout] = set()
        self._moved_at = time.monotonic()

    @asynccontextmanager
    async def watching(self, what: str) -> AsyncIterator[None]:
        """Raises Stalled."""
        step = asyncio.timeout(None)
        try:
            async with step:
                self._steps.add(step)
                self._moved_at = time.monotonic()
                yield
        except TimeoutError:
            if not step.expired():
                raise
            raise Stalled(f"{what} did not return in {self._seconds:g} s (COMPONENT_TIMEOUT)") from None
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise Stalled(f"{what} was cancelled") from None  # Scrapy would wait for it for ever
        finally:
            self._steps.discard(step)
            self._moved_at = time.monotonic()

    def check(self, *, is_busy: bool) -> None:
        """`is_busy`: the steps may be waiting for a download, a parser or a store, which have limits of their own."""
        if is_busy:
            self._moved_at = time.monotonic()
        elif time.monotonic() - self._moved_at > self._seconds:
            self._interrupt()

    def close(self) -> None:
        """The crawl has ended, so whatever still runs is interrupted, and not to blame."""
        self.is_closed = True
        self._interrupt()

    def _interrupt(self) -> None:
        for step in self._steps:
            if not step.expired():
                step.reschedule(0)
