"""Runs the link pass after a change that no crawl made."""

from searchcrawler.crawl.closing import settle
from searchcrawler.crawl.notes import mark_unsettled
from searchcrawler.signals import update_signals
from searchcrawler.stores import Stores
from searchcrawler.terminal import Progress


def announce_change(stores: Stores) -> None:
    """Call it first: if this process dies, the next crawl still runs the link pass."""
    if stores.frontier:
        mark_unsettled(stores.frontier)


def run_link_pass(stores: Stores, progress: Progress) -> None:
    if stores.index and stores.frontier:
        mark_unsettled(stores.frontier)
        settle(stores.frontier, stores.index, stores.collection.folder, progress)
    elif stores.index:
        update_signals(stores.index, (), stores.collection.folder, progress)
