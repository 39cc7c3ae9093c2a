"""A SQLite file that several processes share, with a format version and errors in plain words."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from searchcrawler.errors import StoreError, StoreUnavailable, check_format


class Database:
    def __init__(self, file: Path, schema: str, version: int, *, synchronous: str = "FULL") -> None:
        """Open or create the file. `synchronous="NORMAL"` may forget the last commits on a power cut."""
        self.file = file
        self._lock = threading.RLock()
        with self._plain_errors():
            self._db = sqlite3.connect(file, timeout=30, isolation_level=None, check_same_thread=False)
            found = self._version()
            check_format(str(file), found, version)
            self._db.execute(f"PRAGMA synchronous = {synchronous}")
            if not found:
                self._create(schema, version)

    def _version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _create(self, schema: str, version: int) -> None:
        from filelock import FileLock

        with FileLock(f"{self.file}.lock"):  # SQLite does not wait its turn to change the journal mode
            if not self._version():
                self._db.execute("PRAGMA journal_mode = WAL")
                self._db.executescript(f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT")

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._plain_errors():
            yield self._db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction: all of it happens, or none."""
        with self._lock, self._plain_errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if type(error) is sqlite3.DatabaseError:
                raise StoreError(f"{self.file} is damaged ({error}). Restore it, or move it away.") from None
            if not isinstance(error, sqlite3.OperationalError):
                raise
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise StoreUnavailable(f"Another process keeps {self.file} locked. End it.") from None
            raise StoreError(
                f"Cannot use {self.file}: {error}. Check the disk's free space and the file's permissions."
            ) from None

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def destroy(self) -> None:
        self.close()
        for suffix in ("", "-wal", "-shm", ".lock"):
            Path(f"{self.file}{suffix}").unlink(missing_ok=True)
