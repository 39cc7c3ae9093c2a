"""Calls to the stores: off the event loop, and tried again while a server is away."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from searchcrawler.errors import StoreUnavailable

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class StoreRetry:
    def __init__(self, seconds: float, say: Callable[[str], None]) -> None:
        self.seconds = seconds
        self._say = say
        self._waiting = 0
        self._threads = ThreadPoolExecutor(16, "store")

    async def call(
        self, function: Callable[[*Arguments], Result], *args: *Arguments, inline: bool = False
    ) -> Result:
        """`inline` is for a call that is quicker than handing it to a thread."""
        since = None
        try:
            while True:
                try:
                    if inline:
                        return function(*args)
                    return await asyncio.get_running_loop().run_in_executor(self._threads, function, *args)
                except StoreUnavailable as error:
                    if since is None:
                        since = time.monotonic()
                        self._waiting += 1
                        if self._waiting == 1 and self.seconds:
                            self._say(f"{error} Waiting up to {self.seconds:g} s for it.")
                    if time.monotonic() - since >= self.seconds:
                        raise
                    await asyncio.sleep(0.5)
        finally:
            self._waiting -= since is not None

    def close(self) -> None:
        """Return once no call is under way."""
        self._threads.shutdown(cancel_futures=True)
