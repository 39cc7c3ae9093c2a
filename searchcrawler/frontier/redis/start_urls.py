"""The Redis list or set to which other programs push seeds, as they do for scrapy-redis."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from redis import ResponseError

from searchcrawler.errors import StoreError
from searchcrawler.frontier.redis.connection import Connection

_BATCH = 1000
_FIXES = {
    "list": "Set REDIS_START_URLS_AS_SET=False",
    "set": "Set REDIS_START_URLS_AS_SET=True",
}


class StartUrls:
    def __init__(self, connection: Connection, key: str, *, as_set: bool) -> None:
        self._connection, self._key, self._as_set = connection, key, as_set

    def peek(self) -> list[bytes]:
        key = self._key
        with self._client() as client:
            return list(
                client.srandmember(key, _BATCH) if self._as_set else client.lrange(key, 0, _BATCH - 1)
            )

    def remove(self, seeds: Sequence[bytes]) -> None:
        with self._client() as client:
            pipeline = client.pipeline(transaction=False)
            for seed in seeds:
                if self._as_set:
                    pipeline.srem(self._key, seed)
                else:
                    pipeline.lrem(self._key, 1, seed)
            pipeline.execute()

    @contextmanager
    def _client(self) -> Iterator[Any]:
        with self._connection.client() as client:
            try:
                yield client
            except ResponseError as error:
                if "WRONGTYPE" not in str(error):
                    raise
                found: Any = client.type(self._key)
                kind, expected = found.decode(), "set" if self._as_set else "list"
                raise StoreError(
                    f"The key {self._key} in Redis at {self._connection.location} holds a {kind}, and seeds "
                    f"are read from a {expected}. {_FIXES.get(kind, 'Delete it')}, "
                    "or name another key in REDIS_START_URLS_KEY."
                ) from None
