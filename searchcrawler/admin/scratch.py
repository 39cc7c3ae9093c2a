"""Room for work that must not grow in memory with the collection."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from searchcrawler.errors import StoreError


@contextmanager
def scratch_database(schema: str) -> Iterator[sqlite3.Connection]:
    """A nameless file, which goes with the process however that ends."""
    try:
        with closing(sqlite3.connect("")) as db:
            db.executescript(schema)
            yield db
    except sqlite3.OperationalError as error:
        raise StoreError(
            f"Cannot write a temporary file: {error}. Free some space, or set TMPDIR to another folder."
        ) from None
