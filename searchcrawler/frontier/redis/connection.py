"""A connection to Redis, whose errors are in plain words and hold no password."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from redis import Redis, exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry
from scrapy_redis import get_redis

from searchcrawler.errors import StoreError, StoreUnavailable
from searchcrawler.utils.redaction import without_secrets

_TRANSIENT = ("OOM", "MISCONF", "READONLY", "BUSY", "LOADING", "NOREPLICAS", "MASTERDOWN")


class Connection:
    def __init__(self, url: str, params: Mapping[str, Any]) -> None:
        self.location = without_secrets(url)
        options = {"socket_timeout": 10, "socket_connect_timeout": 5, **params}
        # The caller retries: only it knows whether a step may run twice.
        options |= {"retry": Retry(NoBackoff(), 0), "decode_responses": False}
        try:
            self._client: Redis = get_redis(url=url, **options)
            self._client.connection_pool.connection_class(**self._client.connection_pool.connection_kwargs)
        except (ValueError, TypeError):  # the message could quote the password
            raise StoreError(
                f"Cannot use the Redis URL {self.location} with its parameters. Write it as "
                "redis://[user:password@]host:6379/0, or rediss:// for TLS, and check REDIS_PARAMS."
            ) from None

    @contextmanager
    def client(self) -> Iterator[Redis]:
        try:
            yield self._client
        except (exceptions.AuthenticationError, exceptions.NoPermissionError):
            raise StoreError(
                f"Redis at {self.location} refused the login. "
                "Set SEARCHQ_REDIS_URL to its URL with the password: redis://:password@host:6379."
            ) from None
        except exceptions.RedisError as error:
            raise self._translate(error) from None

    def _translate(self, error: exceptions.RedisError) -> StoreError:
        message = str(error).rstrip(".")
        if message.endswith("EMPTIED"):
            return StoreError(
                f"The crawl is gone from Redis at {self.location}: it was deleted, or Redis restarted without "
                "persistence (set `appendonly yes`). Stored pages are safe; run the crawl again with its seeds."
            )
        if isinstance(error, exceptions.OutOfMemoryError | exceptions.ReadOnlyError) or (
            isinstance(error, exceptions.ResponseError) and any(code in message for code in _TRANSIENT)
        ):
            return StoreUnavailable(
                f"Redis at {self.location} refuses work: {message}. Check its memory and disk."
            )
        if isinstance(error, exceptions.ResponseError):
            return StoreError(f"Redis at {self.location} answered: {message}.")
        return StoreUnavailable(
            f"Cannot reach Redis at {self.location}: {message}. Start it, or correct SEARCHQ_REDIS_URL."
        )

    def close(self) -> None:
        self._client.close()
