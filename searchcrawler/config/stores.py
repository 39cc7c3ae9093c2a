"""Both stores of a collection, for commands that can do with one. An imported collection has no frontier."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass

from searchcrawler.config.collection import Collection
from searchcrawler.errors import NothingCrawled
from searchcrawler.frontier.interface import Frontier
from searchcrawler.index.interface import Index, IndexEmptied


@dataclass(frozen=True)
class Stores:
    collection: Collection
    frontier: Frontier | None
    index: Index | None


@contextmanager
def open_stores(collection: Collection, *, create_index: bool = False) -> Iterator[Stores]:
    """Raises NothingCrawled if there is neither. An index that was emptied is reported, and counts as none."""
    frontier = index = None
    with ExitStack() as stack:
        with suppress(NothingCrawled):
            frontier = stack.enter_context(closing(collection.open_frontier()))
        try:
            index = stack.enter_context(closing(collection.open_index(create=create_index)))
        except NothingCrawled:
            if frontier is None:
                raise
        except IndexEmptied as error:
            logging.getLogger(__name__).warning("%s", error)
        yield Stores(collection, frontier, index)
