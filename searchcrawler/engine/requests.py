"""A request as the frontier stores it: JSON, so that any worker can make it again and nothing is unpickled."""

import re
from collections.abc import Callable
from typing import Any

from msgspec import Struct, json
from msgspec.structs import replace
from scrapy import Request, Spider

from searchcrawler.errors import SearchcrawlerError
from searchcrawler.utils.redaction import without_secrets

# These describe one download, and not the next.
_TRANSIENT_META = frozenset(
    {"depth", "dont_redirect", "download_latency", "download_slot", "is_start_request", "retry_times", "verbatim_url"}
)  # fmt: skip
_TRANSIENT_HEADERS = ("If-None-Match", "If-Modified-Since")
_SECRET_HEADER = re.compile(
    rb"auth|cookie|credential|key|passw|secret|session|signature|token", re.IGNORECASE
)


class StoredRequest(Struct, frozen=True, omit_defaults=True):
    callback: str = ""
    errback: str = ""
    cb_kwargs: dict[str, Any] = {}
    meta: dict[str, Any] = {}
    headers: dict[str, list[str]] = {}
    dont_filter: bool = False


_PLAIN = StoredRequest()


class Wrapped:
    """A leased request's callback or errback. `given` is the spider's own."""

    def __init__(self, call: Callable[..., Any], given: Callable[..., Any] | None) -> None:
        self._call, self.given = call, given

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._call(self.given, *args, **kwargs)


def unwrapped(callback: Callable[..., Any] | None) -> Callable[..., Any] | None:
    return callback.given if isinstance(callback, Wrapped) else callback


def decode_request(encoded: str) -> StoredRequest:
    return json.decode(encoded, type=StoredRequest) if encoded else _PLAIN


def encode_request(stored: StoredRequest) -> str:
    """Empty for a request that is only a URL."""
    # lxml's strings are of a subclass, which needs the hook.
    return "" if stored == _PLAIN else json.encode(stored, enc_hook=str, order="deterministic").decode()


def without_link_text(encoded: str, is_removed: Callable[[str], bool]) -> str:
    stored = decode_request(encoded)
    if not is_removed(str(stored.meta.get("link_text") or "")):
        return encoded
    return encode_request(replace(stored, meta=stored.meta | {"link_text": ""}))


def stored_form(request: Request, spider: Spider) -> StoredRequest:
    """Raises SearchcrawlerError if part of the request would be lost."""
    meta = {key: value for key, value in request.meta.items() if key not in _TRANSIENT_META}
    if request.method != "GET" or request.body:
        raise _cannot_queue(
            request, "only a GET can be repeated safely. Send it with crawler.engine.download_async"
        )
    if request.cookies or "@" in str(meta.get("proxy")) or any(map(_SECRET_HEADER.search, request.headers)):
        raise _cannot_queue(
            request,
            "it holds cookies, a password or a key, which are never stored. "
            "Give -a credentials=FILE, or add them in a downloader middleware",
        )
    if not _is_json(meta) or not _is_json(request.cb_kwargs):
        raise _cannot_queue(
            request, "its meta or cb_kwargs is not JSON. Use only strings, numbers, lists and dicts"
        )
    return StoredRequest(
        _name_of(request.callback, request, spider),
        _name_of(request.errback, request, spider),
        request.cb_kwargs,
        meta,
        {
            name.decode(): [value.decode("latin-1") for value in values]
            for name, values in request.headers.items()
            if name.decode() not in _TRANSIENT_HEADERS
        },
        request.dont_filter,
    )


def _is_json(value: object) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_json(inner) for key, inner in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_json, value))
    return value is None or type(value) in (int, float, bool) or isinstance(value, str)


def _name_of(callback: Callable[..., Any] | None, request: Request, spider: Spider) -> str:
    if not (callback := unwrapped(callback)):
        return ""
    name: str = getattr(callback, "__name__", "")
    if getattr(spider, name, None) != callback:
        raise _cannot_queue(request, "its callback or errback is not a method of the spider. Make it one")
    return name


def _cannot_queue(request: Request, why: str) -> SearchcrawlerError:
    return SearchcrawlerError(
        f"The request for {without_secrets(request.url)[:200]} cannot be queued: {why}."
    )
