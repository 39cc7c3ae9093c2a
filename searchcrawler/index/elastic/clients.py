"""Finds out whether a server is Elasticsearch or OpenSearch, and connects with its own client."""

import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import elastic_transport
import elasticsearch
import elasticsearch.helpers

from searchcrawler.errors import StoreError
from searchcrawler.index.elastic.access import URL, private_ca, with_port
from searchcrawler.index.elastic.errors import BUSY, error_for, root_cause
from searchcrawler.index.elastic.network_errors import network_error, tls_expected

_IDENTIFY_SECONDS = 10
_REQUEST_SECONDS = 60
_ELASTICSEARCH_ERRORS = (elasticsearch.ApiError, elastic_transport.TransportError)

# Every failure reaches the caller as an error, so the clients' own reports would say it twice.
for _client_log in ("elastic_transport", "opensearch"):
    logging.getLogger(_client_log).setLevel(logging.ERROR)


class Client(NamedTuple):
    api: Any
    streaming_bulk: Any
    errors: tuple[type[Exception], ...]
    bm25_factor: float = 1.0
    is_opensearch: bool = False


def connect(url: str, headers: dict[str, str]) -> Client:
    options = {"headers": headers, "max_retries": 0, **(private_ca() if url.startswith("https:") else {})}
    with ExitStack() as unless_kept:
        api = elasticsearch.Elasticsearch(with_port(url), request_timeout=_REQUEST_SECONDS, **options)
        unless_kept.callback(api.close)
        if (version := _opensearch_version(url, api.transport, headers)) is None:
            unless_kept.pop_all()
            return Client(api, elasticsearch.helpers.streaming_bulk, _ELASTICSEARCH_ERRORS)
    try:
        import opensearchpy
    except ImportError:
        raise StoreError(
            f"{url} is OpenSearch. Add its client: pip install 'searchcrawler[opensearch]'"
        ) from None
    return Client(
        opensearchpy.OpenSearch(with_port(url), timeout=_REQUEST_SECONDS, pool_maxsize=10, **options),
        opensearchpy.helpers.streaming_bulk,
        (opensearchpy.OpenSearchException,),
        2.2 if version >= 3 else 1.0,  # 3 dropped BM25's constant k1 + 1, which our weights assume
        is_opensearch=True,
    )


@contextmanager
def store_errors(url: str, client_errors: tuple[type[Exception], ...]) -> Iterator[None]:
    """Raises our errors in place of a client's."""
    try:
        yield
    except client_errors as error:
        if isinstance(status := getattr(error, "status_code", None), int):
            raise error_for(url, status, getattr(error, "info", None)) from None
        raise network_error(url, error) from None


def _opensearch_version(
    url: str, transport: elastic_transport.Transport, headers: dict[str, str]
) -> int | None:
    """The major version, or None for Elasticsearch. The client would refuse OpenSearch, so its transport asks.

    `GET /` needs a cluster privilege, and Elasticsearch leaves its product header out of a 403.
    So the first request is one that it allows to everyone who can log in.
    """
    for path in ("/_security/_authenticate", "/"):
        with store_errors(url, _ELASTICSEARCH_ERRORS):
            try:
                meta, body = transport.perform_request(
                    "GET", path, headers=headers, request_timeout=_IDENTIFY_SECONDS
                )
            except elastic_transport.SerializationError:  # neither JSON nor text
                if path != "/":  # a proxy's own page for a path that it does not pass on
                    continue
                raise _not_a_search_server(url) from None
        if "x-elastic-product" in meta.headers:
            return None
        # OpenSearch 3 names itself in every response, and 2 in none.
        if named := re.match(r"OpenSearch/(\d+)", meta.headers.get("x-opensearch-version") or ""):
            return int(named[1])
    if meta.status == 403 and root_cause(body)[1].startswith("no permissions for"):  # its security plugin
        return 2
    if meta.status in (401, 403, *BUSY):
        raise error_for(url, meta.status, body)
    match body:
        case {"version": {"distribution": "opensearch", "number": str(number)}}:
            return int(number.partition(".")[0])
        case {"version": {"number": number}}:
            raise StoreError(
                f"{url} says that it is Elasticsearch {number}, but sends no X-Elastic-Product header. "
                "Use version 8 or 9, and let any proxy pass that header on."
            )
    raise _not_a_search_server(url)


def _not_a_search_server(url: str) -> StoreError:
    return tls_expected(url) or StoreError(f"{url} is not Elasticsearch or OpenSearch. Check {URL}.")
