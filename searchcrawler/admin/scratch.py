"""A temporary database, for work that would otherwise grow in memory with the collection."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from searchcrawler.errors import StoreError


@contextmanager
def scratch_database(schema: str) -> Iterator[sqlite3.Connection]:
    """Its file has no name, so nothing is left even if the process is killed."""
    try:
        with closing(sqlite3.connect("")) as db:
            db.executescript(schema)
            yield db
    except sqlite3.OperationalError as error:
        raise StoreError(
            f"Cannot write a temporary file: {error}. Free some space, or set TMPDIR to another folder."
        ) from None
