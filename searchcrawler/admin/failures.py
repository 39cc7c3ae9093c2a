"""Failed URLs, and the pages that link to a URL. Neither is indexed, so both take a walk through a store."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from searchcrawler.config.stores import Stores
from searchcrawler.frontier import reasons
from searchcrawler.frontier.interface import Frontier
from searchcrawler.frontier.policy import MAX_REDIRECTS
from searchcrawler.frontier.records import Entry, Status
from searchcrawler.urls.normalize import host_of
from searchcrawler.utils.batching import batches

MAX_SOURCES = 20
MAX_PAGES_READ = 5_000  # for an answer that someone waits for


class FailedUrl(Struct, frozen=True):
    url: str
    status: str
    reason: str
    linked_from: list[str]


def failed_urls(
    stores: Stores, quotas: Mapping[str, int] | None = None, *, reads_pages: bool = True
) -> list[FailedUrl]:
    """Broken links with the pages that hold them: all, or the first few of each host in `quotas`.

    Without `reads_pages`, each has only the page on which it was first found.
    """
    if not (frontier := stores.frontier):
        return []
    found = frontier.entries([Status.FAILED, Status.GONE])
    entries = [e for e in found if _is_page(e)] if quotas is None else list(_first(found, dict(quotas)))
    trails = {entry.url: _trail(frontier, entry) for entry in entries}
    linked = [hop.url for trail in trails.values() for hop in trail]
    sources = pages_linking_to(stores, linked) if reads_pages else {}
    unlinked = set(_no_longer_linked(stores, (trail[-1] for trail in trails.values())))

    def linked_from(trail: list[Entry]) -> list[str]:
        first = "" if trail[-1].url in unlinked else trail[-1].found_on
        pages = [first, *(page for hop in trail for page in sources.get(hop.url, ()))]
        return sorted(list(dict.fromkeys(filter(None, pages)))[:MAX_SOURCES])

    return [
        FailedUrl(e.url, e.status.value, reasons.sentence(e.reason, e.detail), linked_from(trails[e.url]))
        for e in entries
    ]


def pages_linking_to(stores: Stores, urls: Iterable[str]) -> dict[str, list[str]]:
    """Up to MAX_SOURCES for each URL. This reads every stored page."""
    sources: dict[str, list[str]] = {url: [] for url in urls}
    for page in stores.index.pages() if stores.index and sources else ():
        for url in {link.url for link in page.links if link.url in sources}:
            if len(sources[url]) < MAX_SOURCES:
                sources[url].append(page.url)
    return sources


def is_quick_to_read(stores: Stores) -> bool:
    return not stores.index or stores.index.counts().stored <= MAX_PAGES_READ


def _no_longer_linked(stores: Stores, entries: Iterable[Entry]) -> Iterator[str]:
    """The URLs whose link is gone from the page on which they were found."""
    for batch in batches(entry for entry in entries if entry.found_on):
        visits = stores.index.visits(list({entry.found_on for entry in batch})) if stores.index else {}
        for entry in batch:
            visit = visits.get(entry.found_on)
            if visit and entry.url not in visit.links and entry.url not in dict(visit.followed or ()):
                yield entry.url


def _is_page(entry: Entry) -> bool:
    return entry.reason not in reasons.NOT_PAGES


def _first(entries: Iterator[Entry], quotas: dict[str, int]) -> Iterator[Entry]:
    """Reads no further than it must."""
    wanted = sum(quotas.values())
    while wanted and (entry := next(entries, None)):
        if quotas.get(host := host_of(entry.url)) and _is_page(entry):
            quotas[host] -= 1
            wanted -= 1
            yield entry


def _trail(frontier: Frontier, entry: Entry) -> list[Entry]:
    """The entry, then the redirects that led to it. A link to any of them is broken."""
    trail = [entry]
    while len(trail) <= MAX_REDIRECTS and trail[-1].found_on:  # a seed was found on no page
        source = frontier.entry(trail[-1].found_on)
        if not source or source.status != Status.REDIRECT:
            break
        trail.append(source)
    return trail
