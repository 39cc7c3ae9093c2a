"""Turns a search server's error responses into messages that name the cause and the fix."""

from searchcrawler.errors import StoreError, StoreUnavailable
from searchcrawler.index.elastic.access import API_KEY
from searchcrawler.index.interface import IndexGone

BUSY = (408, 429, 502, 503, 504)


class RequestRejected(StoreError):
    """An answer that a caller may have expected. `kind` is the server's name for it."""

    def __init__(self, message: str, kind: str) -> None:
        super().__init__(message)
        self.kind = kind


def error_for(url: str, status: int, body: object) -> StoreError:
    detail = body.get("error") if isinstance(body, dict) else None
    detail = (detail.get("root_cause") or [detail])[0] if isinstance(detail, dict) else {}
    kind, reason = (
        detail.get("type", ""),
        str(detail.get("reason") or f"HTTP {status}").splitlines()[0][:300],
    )
    server = f"The search server at {url}"
    if kind == "index_not_found_exception":
        return IndexGone(url)
    if kind == "cluster_block_exception":
        return StoreUnavailable(
            f"{server} takes no writes now: {reason} Check its disk. "
            "If a reindex was cut short, run it again: searchcrawler reindex"
        )
    if status in (401, 403):
        return StoreError(
            f"{server} refused our credentials ({status}). Set {API_KEY}, or put a user and password "
            "in SEARCHQ_ELASTICSEARCH_URL, with all privileges on the indexes searchcrawler-*."
        )
    if status in BUSY:
        return StoreUnavailable(f"{server} is too busy, or still starting: {reason}. Try again later.")
    return RequestRejected(f"{server} refused: {reason}", kind)
