"""Admission control: a few searches run at once, some more wait, and the rest are refused."""

from collections.abc import AsyncIterator, Callable

import anyio
from fastapi import Request

MAX_WAITING = 50
MAX_WAIT = 5.0  # seconds
RUNNING_EMBEDDED = 1  # more would take turns at Python's lock, which costs time and makes each of them late
RUNNING_ON_A_SERVER = 16  # these spend their time waiting


class Overloaded(Exception):
    pass


class ClientGone(Exception):
    pass


class Admission:
    """A dependency of the routes that search. There is one in each process."""

    def __init__(self, has_search_server: Callable[[], bool]) -> None:
        self._has_search_server = has_search_server
        self._running = anyio.CapacityLimiter(RUNNING_EMBEDDED)

    async def __call__(self, request: Request) -> AsyncIterator[None]:
        if not {"q", "url"} & request.query_params.keys():  # such as /health, which a load balancer needs
            yield
            return
        self._running.total_tokens = RUNNING_ON_A_SERVER if self._has_search_server() else RUNNING_EMBEDDED
        if self._running.statistics().tasks_waiting >= MAX_WAITING:
            raise Overloaded
        try:
            with anyio.fail_after(MAX_WAIT):
                await self._running.acquire()
        except TimeoutError:
            raise Overloaded from None
        try:
            if request.method == "GET" and await request.is_disconnected():  # the reader has typed on
                raise ClientGone
            yield
        finally:
            self._running.release()
