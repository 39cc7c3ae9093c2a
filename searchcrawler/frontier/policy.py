"""How fast to go, when to try again, and when to give up: the same for every frontier."""

from searchcrawler.fetch.guard import is_loopback
from searchcrawler.fetch.result import FetchError
from searchcrawler.frontier.interface import MAX_TRIES
from searchcrawler.frontier.records import Health, Lease, Outcome, Status

DEFAULT_DELAY = 0.25
DEFAULT_CONCURRENCY = 4
MAX_REDIRECTS = 20
LONGEST_WAIT = 300.0  # a run ends when no host is due within this many seconds

# Strikes are a host's failures in a row; requests that fail side by side count as one.
SUSPECT_AT = 3  # no URL is tried, or blamed, until a page that used to work answers again
_DOWN_AT = 6
_NEVER_ANSWERED_DOWN_AT = 4  # most likely a mistyped seed, and someone is watching
_GIVE_UP_AT = 11
_DAY = 86_400.0


def delay_for(url: str, chosen: float | None, crawl_delay: float) -> float:
    if chosen is None:
        chosen = 0.0 if is_loopback(url) else DEFAULT_DELAY
    return max(chosen, crawl_delay)


def health_after(lease: Lease, fault: FetchError, *, has_answered: bool = True) -> Health:
    """A host's health after a fault that may pass."""
    consecutive_failures = lease.consecutive_failures + 1
    host_at_fault = fault.reason in ("unreachable", "tls") or fault.status in (429, 503) or not has_answered
    backoff = _doubling(consecutive_failures) if host_at_fault or consecutive_failures >= SUSPECT_AT else 0.0
    if consecutive_failures >= _GIVE_UP_AT:
        backoff = _DAY
    down = fault.reason == "tls" or consecutive_failures >= (
        _DOWN_AT if has_answered else _NEVER_ANSWERED_DOWN_AT
    )
    return Health(
        consecutive_failures,
        backoff,
        min(fault.retry_after, 7 * _DAY),
        down,
        f"{fault.reason} {fault.detail}",
    )


def retry_or_fail(lease: Lease, fault: FetchError) -> Outcome:
    tries = lease.tries + 1
    # Each silence costs many seconds; "too many requests" says nothing against the page.
    most = 2 if fault.reason == "timeout" else 2 * MAX_TRIES if fault.status == 429 else MAX_TRIES
    if tries >= most:
        return Outcome(lease.id, Status.FAILED, fault.reason, fault.detail, fetched=True)
    return Outcome(lease.id, Status.QUEUED, fault.reason, fault.detail, tries, _doubling(min(tries, 3)))


def _doubling(failures: int) -> float:
    return 0.25 * 2.0 ** min(failures, _GIVE_UP_AT)
