"""The Redis back end behind the frontier interface. The Lua files beside this one do the work."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import convert, msgpack
from redis import Redis, ResponseError

from searchcrawler.errors import NothingCrawled, StoreError, check_format
from searchcrawler.frontier.interface import MAX_TRIES, PLAN, SILENCE_LIMIT
from searchcrawler.frontier.policy import LONGEST_WAIT
from searchcrawler.frontier.records import (
    Discovery,
    Entry,
    Grant,
    Report,
    Status,
    Tally,
    UnhealthyHost,
    WorkerInfo,
)
from searchcrawler.frontier.redis.connection import Connection
from searchcrawler.frontier.redis.start_urls import StartUrls
from searchcrawler.utils.batching import batches

FORMAT = 2
_SCRIPT = "\n".join(
    Path(__file__).with_name(f"{part}.lua").read_text(encoding="utf-8")
    for part in ("rows", "hosts", "steps", "operations")
)


class RedisFrontier:
    remote = True

    def __init__(
        self,
        url: str,
        params: Mapping[str, Any],
        collection: str,
        *,
        create: bool = False,
        silence_limit: float = SILENCE_LIMIT,
        start_urls_key: str = "web:start_urls",
        start_urls_as_set: bool = False,
    ) -> None:
        self._connection = Connection(url, params)
        self.location = self._connection.location
        self._prefix = f"searchcrawler:{collection}:"
        self._silence_limit = silence_limit
        self._start_urls = StartUrls(self._connection, start_urls_key, as_set=start_urls_as_set)
        self._steps: dict[str, int] = {}
        with self._connection.client() as client:
            self._script = client.register_script(_SCRIPT)
            found: Any = client.hget(f"{self._prefix}meta", "format")
            if found:
                check_format(f"The frontier in {self.location}", int(found), FORMAT)
            elif not create:
                raise NothingCrawled(collection)
            if create:
                self._refuse_eviction(client)
            if int(found or 0) < FORMAT:  # rows of format 1 only lack `request`, which is optional
                client.hset(f"{self._prefix}meta", "format", str(FORMAT))

    def _refuse_eviction(self, client: Redis) -> None:
        with suppress(ResponseError):  # a hosted Redis may forbid INFO
            memory: Any = client.info("memory")
            if memory.get("maxmemory") and memory.get("maxmemory_policy", "").startswith("allkeys"):
                raise StoreError(
                    f"Redis at {self.location} evicts keys when it is full, which would lose pages. "
                    "Set `maxmemory-policy noeviction`."
                )

    def _run(self, operation: str, *args: object) -> Any:
        with self._connection.client():
            return msgpack.decode(self._script([self._prefix], [operation, msgpack.encode(args)]))

    def _hash(self, name: str) -> dict[str, int]:
        with self._connection.client() as client:
            return {
                field.decode(): int(count)
                for field, count in client.hscan_iter(self._prefix + name, count=2000)
            }

    def join(self, worker: str) -> int:
        self._steps[worker] = 0
        return int(self._run("join", worker, self._silence_limit, LONGEST_WAIT))

    def exchange(self, worker: str, report: Report, want: int, page_limit: int | None = None) -> Grant:
        tick, step = time.monotonic(), self._steps[worker] + 1
        sent = [(news.lease, tick - news.at) for news in report.sent]
        news = (report.found, sent, report.released, report.outcomes)
        fields = self._run(
            "exchange", worker, step, self._silence_limit, MAX_TRIES, PLAN, news, want, page_limit
        )
        self._steps[worker] = step
        return convert([*fields[:4], None if fields[4] is False else fields[4], *fields[5:]], Grant)

    def leave(self, worker: str) -> None:
        self._run("leave", worker)

    def lead(self, worker: str) -> bool:
        return bool(self._run("lead", worker, self._silence_limit))

    def step_down(self, worker: str) -> None:
        self._run("step_down", worker)

    def workers(self) -> list[WorkerInfo]:
        return convert(sorted(self._run("workers", self._silence_limit)), list[WorkerInfo])

    def counters(self) -> dict[str, int]:
        return self._hash("counters")

    def reset_counters(self) -> None:
        self._run("reset_counters")

    def admit(self, found: Sequence[Discovery]) -> None:
        self._run("admit", found, MAX_TRIES)

    def activate(self, seeds: Collection[int]) -> None:
        while self._run("activate", list(seeds)):
            pass

    def revisit(self, seeds: Collection[int], but: str) -> None:
        after = 0
        while after := self._run("revisit", after, list(seeds), but):
            pass

    def forget(self, urls: Sequence[str]) -> None:
        self._run("forget", urls)

    def entry(self, url: str) -> Entry | None:
        return next(iter(convert(self._run("entry", url), list[Entry])), None)

    def entries(self, statuses: Collection[Status]) -> Iterator[Entry]:
        after = None
        while after != 0:
            after, rows = self._run("entries", after or 0, list(statuses))
            yield from convert(rows, list[Entry])

    def tally(self, *, by_host: bool = False) -> list[Tally]:
        counts = self._hash("tally" if by_host else "totals")
        return convert(
            sorted([*field.split(" "), count] for field, count in counts.items() if count), list[Tally]
        )

    def unhealthy_hosts(self) -> list[UnhealthyHost]:
        return convert(sorted(self._run("unhealthy_hosts")), list[UnhealthyHost])

    def get_state(self, section: str, key: str) -> str:
        with self._connection.client() as client:
            value: Any = client.hget(f"{self._prefix}notes:{section}", key)
        return value.decode() if value else ""

    def read_state(self, section: str, since: int = 0) -> tuple[dict[str, str], int]:
        pairs, version = self._run("read_state", section, since)
        return dict(pairs), version

    def write_state(self, section: str, values: Mapping[str, str]) -> None:
        self._run("write_state", section, dict(values))

    def clear_state(self, section: str) -> None:
        with self._connection.client() as client:
            client.unlink(f"{self._prefix}notes:{section}", f"{self._prefix}versions:{section}")

    def pushed_seeds(self) -> list[bytes]:
        return self._start_urls.peek()

    def drop_pushed(self, seeds: Sequence[bytes]) -> None:
        self._start_urls.remove(seeds)

    def destroy(self) -> None:
        meta = f"{self._prefix}meta".encode()  # goes last, so that a broken deletion can be run again
        with self._connection.client() as client:
            keys = (key for key in client.scan_iter(f"{self._prefix}*", count=1000) if key != meta)
            for batch in batches(keys, 1000):
                client.unlink(*batch)
            client.unlink(meta)

    def close(self) -> None:
        self._connection.close()
