"""The state of a collection: its pages, its crawl by host and reason, and its workers."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct, field
from msgspec.structs import replace

from searchcrawler.config.stores import Stores
from searchcrawler.crawl.heartbeat import is_dead, reap_dead_workers
from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.state import Sample, load_history, load_index_identity, load_stale, load_verdicts
from searchcrawler.errors import StoreError
from searchcrawler.frontier import reasons
from searchcrawler.frontier.interface import Frontier
from searchcrawler.frontier.records import Status, Tally
from searchcrawler.index.interface import Counts
from searchcrawler.search.semantic.status import EmbeddingStatus, embedding_status
from searchcrawler.urls.normalize import host_of
from searchcrawler.utils.terminal import moment

_MAX_SOURCES = 20


class ReasonCount(Struct, frozen=True):
    status: str
    code: str
    label: str
    count: int


class StaleCopies(Struct, frozen=True):
    """Stored pages that their last visit did not find."""

    count: int
    oldest: str | None  # when the one that has been missing longest was last seen


class HostStatus(Struct, frozen=True):
    host: str
    urls: dict[str, int]
    reasons: list[ReasonCount]
    error: str | None = field(name="trouble")  # its key in JSON
    stale: StaleCopies | None = None


class SeedStatus(Struct, frozen=True):
    url: str
    scope: str
    allow: str
    deny: str
    max_depth: int | None
    finished: bool


class WorkerStatus(Struct, frozen=True):
    name: str
    since: str
    leases: int


class CollectionStatus(Struct, frozen=True, kw_only=True):
    collection: str
    state: str  # running, unfinished, complete, or imported
    pages: int
    duplicates: int
    index: str | None
    semantic: EmbeddingStatus | None = None
    frontier: str | None = None
    warning: str | None = None
    urls: dict[str, int] = {}
    reasons: list[ReasonCount] = []
    hosts: list[HostStatus] = []  # the largest first
    seeds: list[SeedStatus] = []
    workers: list[WorkerStatus] = []
    history: list[Sample] = []  # of the current or last run


class FailedUrl(Struct, frozen=True):
    url: str
    status: str
    reason: str
    linked_from: list[str]


def status_of(stores: Stores) -> CollectionStatus:
    frontier, index = stores.frontier, stores.index
    counts = index.counts() if index else Counts(0, 0)
    status = CollectionStatus(
        collection=stores.collection.name,
        state="imported",
        pages=counts.searchable,
        duplicates=counts.duplicates,
        index=index.location if index else None,
        semantic=embedding_status(index) if index else None,
    )
    if not frontier:
        return status
    folder = stores.collection.folder
    with suppress(StoreError, OSError):  # a full disk
        reap_dead_workers(frontier, folder)
    tally, workers = frontier.tally(), [one for one in frontier.workers() if not is_dead(folder, one.name)]
    urls = _by_status(tally)
    return replace(
        status,
        state="running" if workers else "unfinished" if urls["queued"] + urls["fetching"] else "complete",
        frontier=frontier.location,
        warning=_index_warning(stores, frontier, counts, 0 if workers else urls["indexed"]),
        urls=urls,
        reasons=_by_reason(tally),
        hosts=_hosts(frontier),
        seeds=[
            SeedStatus(s.url, s.rules.scope, s.rules.allow, s.rules.deny, s.rules.max_depth, s.finished)
            for _, s in sorted(Plan.load(frontier).seeds.items())
        ],
        workers=[WorkerStatus(worker.name, moment(worker.since), worker.leases) for worker in workers],
        history=load_history(frontier),
    )


def failed_urls(stores: Stores) -> list[FailedUrl]:
    """Broken links, with the pages that hold them. This reads every stored page."""
    entries = list(stores.frontier.entries([Status.FAILED, Status.GONE])) if stores.frontier else []
    sources = {entry.url: dict.fromkeys(filter(None, [entry.found_on])) for entry in entries}
    for page in stores.index.pages() if stores.index and entries else ():
        for link in page.links:
            if link.url in sources and len(sources[link.url]) < _MAX_SOURCES:
                sources[link.url][page.url] = None
    return [
        FailedUrl(e.url, e.status.value, reasons.sentence(e.reason, e.detail), sorted(sources[e.url]))
        for e in entries
    ]


def _index_warning(stores: Stores, frontier: Frontier, counts: Counts, indexed: int) -> str | None:
    fed = load_index_identity(frontier)
    if fed and (not stores.index or fed.identity != stores.index.identity):
        return f"The crawl fed another index, at {fed.location}. Pages that it calls indexed may not be found here."
    if counts.stored < indexed:
        return "The index holds fewer pages than the crawl indexed. Run the crawl again to restore them."
    return None


def _by_status(tally: Iterable[Tally]) -> dict[str, int]:
    counts = dict.fromkeys((status.value for status in Status), 0)
    for row in tally:
        counts[row.status] += 0 if row.reason in reasons.NOT_PAGES else row.count
    return counts


def _by_reason(tally: Iterable[Tally]) -> list[ReasonCount]:
    counts = Counter(
        {(row.status.value, row.reason): row.count for row in sorted(tally, key=lambda row: row.reason)}
    )
    return [
        ReasonCount(status, code, reasons.label(code), count)
        for (status, code), count in counts.most_common()
        if code and code not in reasons.NOT_PAGES
    ]


def _hosts(frontier: Frontier) -> list[HostStatus]:
    rows: dict[str, list[Tally]] = defaultdict(list)
    for row in frontier.tally(by_host=True):
        rows[row.host].append(row)
    errors = {host.host: reasons.host_error(host) for host in frontier.unhealthy_hosts()}
    errors = {host: verdict.text for host, verdict in load_verdicts(frontier).items()} | errors
    seen = defaultdict(list)
    for url, at in load_stale(frontier).items():
        seen[host_of(url)].append(at)
    stale = {host: StaleCopies(len(at), moment(min(at)) if min(at) else None) for host, at in seen.items()}
    hosts = [
        HostStatus(host, _by_status(tally), _by_reason(tally), errors.get(host), stale.get(host))
        for host, tally in rows.items()
    ]
    return sorted(hosts, key=lambda host: (-sum(host.urls.values()), host.host))
