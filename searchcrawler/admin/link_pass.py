"""Runs the link pass after an import, a deletion or a rebuild."""

from searchcrawler.config.stores import Stores
from searchcrawler.crawl.finish import settle
from searchcrawler.crawl.state import mark_unsettled
from searchcrawler.linkgraph import run_link_pass
from searchcrawler.utils.terminal import Progress


def mark_index_changed(stores: Stores) -> None:
    """Call it before the change: if this process dies, the next crawl still runs the link pass."""
    if stores.frontier:
        mark_unsettled(stores.frontier)


def update_link_graph(stores: Stores, progress: Progress) -> None:
    if stores.index and stores.frontier:
        mark_unsettled(stores.frontier)
        settle(stores.frontier, stores.index, stores.collection.folder, progress)
    elif stores.index:
        run_link_pass(stores.index, (), stores.collection.folder, progress)
