"""Writes and expires the query log in a thread of its own, so that no request waits for the disk."""

import logging
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from search_cli.site.config import Config
from searchcrawler.admin.query_log import Event, QueryLog, today
from searchcrawler.errors import StoreError
from searchcrawler.utils.terminal import printable

_INTERVAL_SECONDS = 1
_RETRY_SECONDS = 10
_MAX_PENDING = 10_000


def start_query_log(config: Config) -> None:
    """Saves the limits, and states them. A log that cannot be used does not keep the server from starting."""
    log = config.query_log()
    with suppress(StoreError):  # the writer reports it
        if config.log_queries or log.exists():
            log.create()
        if config.log_queries:
            click.echo(printable(f"Queries are logged in {log.folder}, {log.retention()}."))


class LogWriter:
    def __init__(self, log: QueryLog) -> None:
        self._log = log
        self._pending: Counter[Event] = Counter()
        self._lock = threading.Lock()
        self._problem = ""

    def add(self, event: Event, count: int = 1) -> None:
        with self._lock:
            if len(self._pending) < _MAX_PENDING:
                self._pending[event] += count

    @contextmanager
    def running(self) -> Iterator[None]:
        stop = threading.Event()

        def run() -> None:
            while not stop.wait(_RETRY_SECONDS if self._problem else _INTERVAL_SECONDS):
                self._write()
            self._write()

        thread = threading.Thread(target=run, name="query-log", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def _write(self) -> None:
        with self._lock:
            batch, self._pending = self._pending, Counter()
        try:
            try:
                if batch:
                    self._log.add(batch.items(), today())
                    batch.clear()
            finally:
                self._log.expire()
            self._problem = ""
        except StoreError as error:
            if str(error) != self._problem:
                logging.getLogger("uvicorn.error").warning("The query log: %s", printable(str(error)))
            self._problem = str(error)
            for event, count in batch.items():  # for the next try
                self.add(event, count)
