"""Works out what deleting a page or a site would remove, and removes it. Or removes a whole collection."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from searchcrawler.admin.link_pass import announce_change, run_link_pass_after_change
from searchcrawler.admin.watches import Watches
from searchcrawler.config.stores import Stores
from searchcrawler.crawl.heartbeat import reap_dead_workers
from searchcrawler.crawl.plan import Plan, drop_seeds
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.frontier.records import Status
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
    copies: list[str]  # go too, or one would take the place of its page
    heirs: list[str]  # copies outside the site, which stay and can then be found
    originals: list[str]  # stay, though their copies go


def plan_page(stores: Stores, typed: str) -> Deletion:
    url = _address(typed)
    stored = _stored(stores, lambda other: other == url)
    if url not in stored and not (stores.frontier and stores.frontier.entry(url)):
        raise SearchcrawlerError(
            f"{url} is not in the collection '{stores.collection.name}'. "
            "Give a page's address as searchq prints it, or add --site for all that is under it."
        )
    copies = [other for other in stored if other != url]
    pages = [url] if url in stored else []
    return Deletion(pages, [url, *copies], [], copies, [], [stored[url]] if stored.get(url) else [])


def plan_site(stores: Stores, typed: str) -> Deletion:
    """A host, or a folder of it, under http and https alike. Subdomains and other ports are other sites."""
    site = _address(typed).partition("://")[2].rstrip("/")

    def is_inside(url: str) -> bool:
        place = url.partition("://")[2]
        return place == site or place.startswith((f"{site}/", f"{site}?"))

    stored = _stored(stores, is_inside)
    pages = [url for url in stored if is_inside(url)]
    seeds, known = [], []
    if stores.frontier:
        seeds = [seed for seed in Plan.load(stores.frontier).seeds.values() if is_inside(seed.root)]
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
    return Deletion(pages, known, seeds, [], [url for url in stored if not is_inside(url)], [])


def carry_out(stores: Stores, deletion: Deletion, progress: Progress) -> None:
    """The frontier forgets first, so that it never calls a page indexed that has gone."""
    refuse_while_crawling(stores)
    announce_change(stores)
    if stores.frontier:
        for batch in batches(deletion.known, _BATCH):
            stores.frontier.forget(batch)
        if deletion.seeds:
            drop_seeds(stores.frontier, deletion.seeds)
    if stores.index:
        for batch in batches(deletion.copies + deletion.pages, _BATCH):
            stores.index.remove(batch)
        stores.index.publish()
    run_link_pass_after_change(stores, progress)


def delete_collection(stores: Stores) -> bool:
    """False if its folder stays, because it holds files that these stores did not make."""
    refuse_while_crawling(stores)
    folder = stores.collection.folder
    with stores.collection.writing():
        for store in (stores.frontier, stores.index):
            if store:
                store.destroy()
        Watches.destroy(stores.collection)
        for pattern in _OWN_FILES:
            for file in folder.glob(pattern):
                file.unlink()
    for emptied in (folder / "workers", folder):
        with suppress(OSError):
            emptied.rmdir()
    return not folder.exists()


def refuse_while_crawling(stores: Stores) -> None:
    if stores.frontier:
        reap_dead_workers(stores.frontier, stores.collection.folder)
        if stores.frontier.workers():
            raise SearchcrawlerError(
                f"A crawl is running, so nothing was deleted. End it first: searchcrawler stop -c {stores.collection.name}"
            )


def _address(typed: str) -> str:
    if url := normalize(with_scheme(typed)):
        return url
    raise SearchcrawlerError(
        f"{typed!r} is not an http or https address. Give one like example.com/page.html"
    )


def _urls(stores: Stores) -> Iterator[str]:
    return (page.url for page in (stores.index.pages() if stores.index else ()))


def _stored(stores: Stores, is_meant: Callable[[str], bool]) -> dict[str, str]:
    """The pages that are meant and their copies, each with the page that stands for it, or ""."""
    found = {}
    for urls in batches(_urls(stores)):
        assert stores.index
        for url, visit in stores.index.visits(urls).items():
            if is_meant(url) or (visit.duplicate_of and is_meant(visit.duplicate_of)):
                found[url] = visit.duplicate_of
    return dict(sorted(found.items()))
