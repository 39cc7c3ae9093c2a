"""What every index back end promises. Methods block, may be called from any one thread at a time,
and raise StoreError or StoreUnavailable, never a library's own error."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from msgspec import Struct

from searchcrawler.page import Page


class Visit(Struct, frozen=True):
    """What a revisit and `why` need to know of a stored page, without its text."""

    etag: str
    last_modified: str
    digest: str
    fetched_at: float
    links: tuple[str, ...]
    duplicate_of: str  # the page that stands for this one in results, or ""


class Counts(Struct, frozen=True):
    searchable: int
    duplicates: int


class Index(Protocol):
    identity: str  # random, made with the store: a new store in the same place has another
    location: str  # where the store is, for people, without secrets

    def put(self, pages: Sequence[Page]) -> dict[str, str]:
        """Store pages durably, and return the reason for each URL that was refused.

        A stored copy with a later `fetched_at` stays. Pages become searchable within seconds.
        """

    def remove(self, urls: Sequence[str]) -> None:
        """Durably remove those of the pages that are stored."""

    def visits(self, urls: Sequence[str]) -> dict[str, Visit]:
        """The stored pages among `urls`, duplicates included, as of the last `put` by anyone."""

    def pages(self) -> Iterator[Page]:
        """Every stored page, duplicates included, in bounded memory."""

    def counts(self) -> Counts: ...

    def publish(self) -> None:
        """Return once all that is stored can be found."""

    def destroy(self) -> None:
        """Delete the store, and nothing else."""

    def close(self) -> None: ...
