"""Waits for another process. That one may be suspended, so a long wait is announced, and a stop ends it."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from searchcrawler.errors import StoreError

_LONG_SECONDS = 5.0
_POLL_SECONDS = 0.1

_is_stopping = False  # of the whole process, as a signal is


class WaitAbandoned(StoreError):
    """This process was stopped while it waited."""


def abandon_long_waits(wanted: bool = True) -> None:
    """Safe in a signal handler."""
    global _is_stopping
    _is_stopping = wanted


class Wait:
    def __init__(self, lock: Path) -> None:
        self._lock = lock
        self._began = time.monotonic()
        self._is_announced = False

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def go_on(self) -> None:
        """Call it between tries. Raises WaitAbandoned."""
        if self.seconds < _LONG_SECONDS:
            return
        if _is_stopping:
            raise WaitAbandoned(f"Stopped waiting for the process that has locked {self._lock}.")
        if not self._is_announced:
            self._is_announced = True
            logging.getLogger(__name__).warning(
                "Waiting for the process that has locked %s. If it is suspended, resume it or end it.",
                self._lock,
            )


@contextmanager
def locked(file: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout  # a search starts faster without

    lock, wait = FileLock(file), Wait(file)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=_POLL_SECONDS)
        except Timeout:
            wait.go_on()
    try:
        yield
    finally:
        lock.release()
