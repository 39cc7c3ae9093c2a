"""Turns a search server's error responses into messages that name the cause and the fix."""

import re

from searchcrawler.errors import StoreError, StoreUnavailable
from searchcrawler.index.elastic.access import API_KEY, URL
from searchcrawler.index.interface import IndexGone

BUSY = (408, 429, 502, 503, 504)
TOO_LARGE = "too_large"  # our own kind: a 413 has no JSON body

_BLOCKS = ("cluster_block_exception", "index_create_block_exception")
_MISSING_SHARDS = ("no_shard_available_action_exception", "unavailable_shards_exception")


class RequestRejected(StoreError):
    """An error that a caller may have expected. `kind` is the server's name for it."""

    def __init__(self, message: str, kind: str) -> None:
        super().__init__(message)
        self.kind = kind


def error_for(url: str, status: int, body: object) -> StoreError:
    kind, reason = root_cause(body)
    reason = reason or f"HTTP {status}"
    server = f"The search server at {url}"
    if kind == "index_not_found_exception":
        return IndexGone(url)
    if kind in _BLOCKS:
        return StoreUnavailable(f"{server} {_block(reason)}")
    if kind == "security_exception" and (
        action := re.search(r"\[((?:indices|cluster):[\w/\[\]]+)\]", reason)
    ):
        return StoreError(
            f"{server} does not allow these credentials the action {action[1]}. "
            "Give them the role that docs/elasticsearch.md shows: a crawler's, for anything that writes."
        )
    if status in (401, 403):
        return StoreError(
            f"{server} refused our credentials ({status}). Set {API_KEY}, or put a user and password in {URL}."
        )
    if status == 413:
        return RequestRejected(
            f"{server} refused a request as too large (413). Raise its http.max_content_length, "
            "or the limit of a proxy before it, such as nginx's client_max_body_size.",
            TOO_LARGE,
        )
    if kind in _MISSING_SHARDS or (status == 503 and kind == "search_phase_execution_exception"):
        return shards_failed(url)
    if status in BUSY:
        return StoreUnavailable(f"{server} is too busy, or still starting: {reason}. Try again later.")
    return RequestRejected(f"{server} refused: {reason.rstrip('.')}.", kind)


def shards_failed(url: str) -> StoreUnavailable:
    return StoreUnavailable(
        f"The search server at {url} has shards that failed or are unavailable. "
        "If that lasts, check that its nodes are up and that their disks have room."
    )


def root_cause(body: object) -> tuple[str, str]:
    """The type and the reason in an error response. A proxy's has neither."""
    error = body.get("error") if isinstance(body, dict) else None
    cause = (error.get("root_cause") or [error])[0] if isinstance(error, dict) else {}
    return cause.get("type", ""), str(cause.get("reason") or "").partition("\n")[0][:300]


def _block(reason: str) -> str:
    """The numbers are the ids that both servers give their index blocks."""
    if "TOO_MANY_REQUESTS/12/" in reason:
        return (
            "takes no writes because its disk is full (the flood-stage watermark). "
            "Free some space, and it takes them again by itself."
        )
    if "create-index blocked" in reason:
        return "creates no index, which it stops doing when its disks are full. Free some space."
    if "FORBIDDEN/8/" in reason:
        return (
            "takes no writes to this index while it is rebuilt. "
            "If a reindex was interrupted, run it again: searchcrawler reindex"
        )
    return f"has a block in place: {reason} Wait for it to end, or ask the server's administrator."
