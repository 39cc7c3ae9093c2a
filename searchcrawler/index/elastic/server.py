"""A connection to Elasticsearch or OpenSearch through its own client, with errors in plain words."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any

import elastic_transport
import elasticsearch
import elasticsearch.helpers

from searchcrawler.errors import StoreError, StoreUnavailable
from searchcrawler.index.elastic.access import PRIVATE_CA, authorization, private_ca, with_port
from searchcrawler.index.elastic.errors import BUSY, RequestRejected, error_for
from searchcrawler.utils.redaction import without_secrets

Json = dict[str, Any]

_GREETING_SECONDS = 10
_REQUEST_SECONDS = 60
_BULK: Json = {
    "chunk_size": 200,
    "max_chunk_bytes": 8_000_000,
    "max_retries": 4,  # of what the server answered with 429
    "initial_backoff": 0.5,
    "raise_on_error": False,
    "require_alias": True,  # or a write would create an index that had been deleted
}
_SCAN_BATCH = 1_000
_FETCH_BATCH = 200

# Every failure reaches the caller as an error, so the clients' own reports would say it twice.
for _client_log in ("elastic_transport", "opensearch"):
    logging.getLogger(_client_log).setLevel(logging.ERROR)


class Server:
    def __init__(self, url: str) -> None:
        self.url = without_secrets(url).rstrip("/")
        self.bm25_factor = 1.0
        self._headers = authorization(url)
        self._ca = private_ca() if self.url.startswith("https:") else {}
        self._tls_errors: tuple[type[Exception], ...] = (elastic_transport.TlsError,)
        self._network_errors: tuple[type[Exception], ...] = (
            elastic_transport.ConnectionError,
            elastic_transport.ConnectionTimeout,
        )
        self._api_errors: tuple[type[Exception], ...] = (
            elasticsearch.ApiError,
            elastic_transport.TransportError,
        )
        self._bulk: Any = elasticsearch.helpers.streaming_bulk
        self._client: Any = elasticsearch.Elasticsearch(
            with_port(self.url),
            headers=self._headers,
            request_timeout=_REQUEST_SECONDS,
            max_retries=0,
            **self._ca,
        )
        version = self._greet()
        if version.get("distribution") == "opensearch":
            self._client.close()
            self._switch_to_opensearch(version["number"])

    def _greet(self) -> Json:
        """Asks beneath the client, which would refuse any server but Elasticsearch."""
        for path in ("/_security/_authenticate", "/"):  # on Elasticsearch, only the first needs no privilege
            with self._plain_errors():
                meta, body = self._client.transport.perform_request(
                    "GET", path, headers=self._headers, request_timeout=_GREETING_SECONDS
                )
            if "x-elastic-product" in meta.headers:
                return {}
        if meta.status in (401, 403, *BUSY):
            raise error_for(self.url, meta.status, body)
        if not isinstance(body, dict) or not isinstance(version := body.get("version"), dict):
            raise StoreError(
                f"{self.url} is not Elasticsearch or OpenSearch. Check SEARCHQ_ELASTICSEARCH_URL."
            )
        return version

    def _switch_to_opensearch(self, version: str) -> None:
        try:
            import opensearchpy
        except ImportError:
            raise StoreError(
                f"{self.url} is OpenSearch. Add its client: pip install 'searchcrawler[opensearch]'"
            ) from None
        self._tls_errors = (opensearchpy.SSLError,)
        self._network_errors = (opensearchpy.ConnectionError,)
        self._api_errors = (opensearchpy.OpenSearchException,)
        self._bulk = opensearchpy.helpers.streaming_bulk
        self._client = opensearchpy.OpenSearch(
            with_port(self.url),
            headers=self._headers,
            timeout=_REQUEST_SECONDS,
            max_retries=0,
            pool_maxsize=10,
            **self._ca,
        )
        if int(version.partition(".")[0]) >= 3:  # it dropped BM25's constant k1 + 1, which our weights assume
            self.bm25_factor = 2.2

    def call(self, method: str, **arguments: object) -> Any:
        """A method that both clients have, such as `indices.create`."""
        with self._plain_errors():
            return reduce(getattr, method.split("."), self._client)(**arguments)

    def search(self, index: str, body: Json) -> Any:
        # One preference keeps a reader on one replica, where ties fall the same way on every page.
        return self.call(
            "search", index=index, body=body, preference=index, allow_partial_search_results=False
        )

    def scan(self, index: str, query: Json, what: Json, batch: int = _SCAN_BATCH) -> Iterator[Json]:
        """Every hit, in the order of its key."""
        body = {"query": query, "sort": ["store.key"], "size": batch, "track_total_hits": False, **what}
        while hits := self.search(index, body)["hits"]["hits"]:
            yield from hits
            body["search_after"] = hits[-1]["sort"]

    def documents(self, index: str, ids: Sequence[str], fields: Sequence[str]) -> dict[str, Json]:
        """Those that exist, as last written, whether or not searches see that yet."""
        found = {}
        for start in range(0, len(ids), _FETCH_BATCH):
            wanted = [{"_id": id_, "_source": list(fields)} for id_ in ids[start : start + _FETCH_BATCH]]
            for document in self.call("mget", index=index, body={"docs": wanted})["docs"]:
                if "error" in document:  # its shard is away, or the whole index
                    raise error_for(self.url, 503, document)
                if document["found"]:
                    found[document["_id"]] = document
        return found

    def bulk(self, alias: str, actions: Iterable[Json]) -> dict[str, RequestRejected]:
        """Why each document that failed alone did so, by its id."""
        errors = {}
        with self._plain_errors():
            for _, result in self._bulk(self._client, actions, index=alias, **_BULK):
                (item,) = result.values()
                if "error" in item:
                    error = error_for(self.url, item["status"], item)
                    if not isinstance(error, RequestRejected) or item["status"] >= 500:
                        raise error
                    errors[item["_id"]] = error
        return errors

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except self._tls_errors:
            raise StoreError(
                f"Cannot make a trusted TLS connection to {self.url}. "
                f"If it has a private CA, set {PRIVATE_CA} to that CA's certificate file."
            ) from None
        except self._network_errors:
            raise StoreUnavailable(
                f"The search server at {self.url} does not answer. "
                "Start it, or check SEARCHQ_ELASTICSEARCH_URL."
            ) from None
        except self._api_errors as error:
            raise error_for(
                self.url, getattr(error, "status_code", 0), getattr(error, "info", None)
            ) from None
