"""Runs the link pass after a change that no crawl made."""

from searchcrawler.config.stores import Stores
from searchcrawler.crawl.finish import settle
from searchcrawler.crawl.state import mark_unsettled
from searchcrawler.linkgraph import run_link_pass
from searchcrawler.utils.terminal import Progress


def announce_change(stores: Stores) -> None:
    """Call it first: if this process dies, the next crawl still runs the link pass."""
    if stores.frontier:
        mark_unsettled(stores.frontier)


def run_link_pass_after_change(stores: Stores, progress: Progress) -> None:
    if stores.index and stores.frontier:
        mark_unsettled(stores.frontier)
        settle(stores.frontier, stores.index, stores.collection.folder, progress)
    elif stores.index:
        run_link_pass(stores.index, (), stores.collection.folder, progress)
