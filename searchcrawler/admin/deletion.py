"""Plans and applies the deletion of a page, a site or a whole collection."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from searchcrawler.admin.link_pass import mark_index_changed, update_link_graph
from searchcrawler.admin.query_log import QueryLog
from searchcrawler.admin.tombstones import record_deletion
from searchcrawler.admin.watches import Watches
from searchcrawler.config.stores import Stores
from searchcrawler.crawl.heartbeat import live_workers, reap_dead_workers
from searchcrawler.crawl.plan import Plan, drop_seeds
from searchcrawler.crawl.state import forget_stale
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.frontier.records import Status
from searchcrawler.index.embedded.index import delete_files
from searchcrawler.urls.normalize import host_of, normalize, with_scheme
from searchcrawler.urls.scope import Seed
from searchcrawler.utils.batching import batches
from searchcrawler.utils.terminal import Progress

_BATCH = 500
# What is left in a collection's folder once its stores are gone. The last names the collection.
_OWN_FILES = ("workers/*.lock", "link-pass.lock", "link-pass.sqlite", "collection.*.tmp", "collection.json")


@dataclass(frozen=True)
class Deletion:
    pages: list[str]
    known: list[str]  # the URLs that the frontier will forget
    seeds: list[Seed]
    duplicates: list[str]  # deleted too, or one would replace its page in results
    promoted: list[str]  # duplicates outside the site, which are kept and take their place in results
    originals: list[str]  # kept, though their duplicates are deleted
    site: str = ""


def plan_page(stores: Stores, typed: str) -> Deletion:
    url = _parse_url(typed)
    stored = _stored(stores, lambda other: other == url)
    if url not in stored and not (stores.frontier and stores.frontier.entry(url)):
        raise SearchcrawlerError(
            f"{url} is not in the collection '{stores.collection.name}'. "
            "Give a page's address as searchq prints it, or add --site for all that is under it."
        )
    duplicates = [other for other in stored if other != url]
    pages = [url] if url in stored else []
    return Deletion(pages, [url, *duplicates], [], duplicates, [], [stored[url]] if stored.get(url) else [])


def plan_site(stores: Stores, typed: str) -> Deletion:
    """A host, or a folder of it, under http and https alike. Subdomains and other ports are other sites."""
    site = _parse_url(typed).partition("://")[2].rstrip("/")

    def is_inside(url: str) -> bool:
        path = url.partition("://")[2]
        return path == site or path.startswith((f"{site}/", f"{site}?", f"{site}#"))

    stored = _stored(stores, is_inside)
    pages = [url for url in stored if is_inside(url)]
    seeds, known = [], []
    if stores.frontier:
        seeds = [seed for seed in Plan.load(stores.frontier).seeds.values() if is_inside(seed.base)]
        dropped = {seed.id for seed in seeds}
        known = [
            entry.url
            for entry in stores.frontier.entries(list(Status))
            # With its seed gone, a URL on another site would wait for ever.
            if is_inside(entry.url) or (entry.seed in dropped and entry.status != Status.INDEXED)
        ]
    if not (pages or seeds or known):
        hosts = Counter(host_of(url) for url in _urls(stores)).most_common(5)
        raise SearchcrawlerError(
            f"The collection '{stores.collection.name}' has nothing under {site}. "
            f"Its largest sites: {', '.join(host for host, _ in hosts) or 'none'}."
        )
    return Deletion(pages, known, seeds, [], [url for url in stored if not is_inside(url)], [], site)


def apply(stores: Stores, deletion: Deletion, progress: Progress) -> None:
    """The frontier goes first, so that it never lists a removed page as indexed."""
    refuse_while_crawling(stores)
    mark_index_changed(stores)
    if stores.frontier:
        reap_dead_workers(stores.frontier, stores.collection.folder)  # a leased URL cannot be forgotten
        record_deletion(stores.frontier, deletion.known, deletion.site)
        for batch in batches(deletion.known, _BATCH):
            stores.frontier.forget(batch)
        forget_stale(stores.frontier, deletion.known)
        if deletion.seeds:
            drop_seeds(stores.frontier, deletion.seeds)
    if stores.index:
        for batch in batches(deletion.duplicates + deletion.pages, _BATCH):
            stores.index.remove(batch)
        stores.index.publish()
    update_link_graph(stores, progress)


def delete_collection(stores: Stores) -> bool:
    """False if its folder stays, because it holds files that these stores did not make."""
    refuse_while_crawling(stores)
    folder = stores.collection.folder
    QueryLog(stores.collection).destroy()
    with stores.collection.writing():
        for store in (stores.frontier, stores.index):
            if store:
                store.destroy()
        if not stores.collection.elasticsearch_url:
            delete_files(folder)  # an index that was emptied is not open
        Watches.destroy(stores.collection)
        for pattern in _OWN_FILES:
            for file in folder.glob(pattern):
                file.unlink()
    for emptied in (folder / "workers", folder):
        with suppress(OSError):
            emptied.rmdir()
    return not folder.exists()


def refuse_while_crawling(stores: Stores) -> None:
    if stores.frontier and live_workers(stores.frontier, stores.collection.folder):
        raise SearchcrawlerError(
            f"A crawl is running, so nothing was deleted. End it first: searchcrawler stop -c {stores.collection.name}"
        )


def _parse_url(typed: str) -> str:
    if url := normalize(with_scheme(typed), keeps_route=True):
        return url
    raise SearchcrawlerError(
        f"{typed!r} is not an http or https address. Give one like example.com/page.html"
    )


def _urls(stores: Stores) -> Iterator[str]:
    return stores.index.urls() if stores.index else iter(())


def _stored(stores: Stores, is_selected: Callable[[str], bool]) -> dict[str, str]:
    """The selected pages and their duplicates, each with the page that it duplicates, or ""."""
    found = {}
    for urls in batches(_urls(stores)):
        assert stores.index
        for url, visit in stores.index.visits(urls).items():
            if is_selected(url) or (visit.duplicate_of and is_selected(visit.duplicate_of)):
                found[url] = visit.duplicate_of
    return dict(sorted(found.items()))
