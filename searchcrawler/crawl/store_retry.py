"""Calls to the stores: off the event loop, and tried again while a server is away."""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_fixed

from searchcrawler.errors import StoreUnavailable

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_PAUSE = 0.5


class StoreRetry:
    def __init__(self, seconds: float, say: Callable[[str], None]) -> None:
        self.seconds = seconds
        self._say = say
        self._failed_at = -math.inf
        self._threads = ThreadPoolExecutor(16, "store")

    @property
    def is_waiting(self) -> bool:
        return time.monotonic() - self._failed_at < 2 * _PAUSE

    async def call(
        self, function: Callable[[*Arguments], Result], *args: *Arguments, inline: bool = False
    ) -> Result:
        """`inline` is for a call that is quicker than handing it to a thread."""

        async def attempt() -> Result:
            if inline:
                return function(*args)
            return await asyncio.get_running_loop().run_in_executor(self._threads, function, *args)

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(StoreUnavailable),
            wait=wait_fixed(_PAUSE),
            stop=lambda call: (call.seconds_since_start or 0) >= self.seconds,
            before_sleep=self._announce,
            reraise=True,
        )
        return await retrying(attempt)

    def _announce(self, call: RetryCallState) -> None:
        if call.attempt_number == 1 and call.outcome and not self.is_waiting:
            self._say(f"{call.outcome.exception()} Waiting up to {self.seconds:g} s for it.")
        self._failed_at = time.monotonic()

    def close(self) -> None:
        """Return once no call is under way."""
        self._threads.shutdown(cancel_futures=True)
