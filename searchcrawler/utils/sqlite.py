"""A SQLite file that several processes share, with a format version and errors in plain words."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from searchcrawler.errors import StoreError, StoreUnavailable, check_format

# A SQL script, or a function that neither commits nor calls `executescript`.
Migration = str | Callable[[sqlite3.Connection], object]


class Database:
    def __init__(
        self,
        file: Path,
        schema: str,
        version: int,
        *,
        migrations: Sequence[Migration] = (),
        synchronous: str = "FULL",
    ) -> None:
        """Open the file, creating or migrating it as needed.

        `schema` creates format `version`. `migrations[0]` turns format 1 into 2, and so on.
        `synchronous="NORMAL"` may lose the last commits on a power cut.
        """
        assert len(migrations) == version - 1, "each format after the first needs a migration"
        self.file = file
        self._lock = threading.RLock()
        with self._plain_errors(), ExitStack() as on_error:
            self._db = sqlite3.connect(file, timeout=30, isolation_level=None, check_same_thread=False)
            on_error.callback(self._db.close)
            found = self._format(version)
            self._db.execute(f"PRAGMA synchronous = {synchronous}")
            if found < version:
                self._upgrade(schema, version, migrations)
            on_error.pop_all()

    def _format(self, newest: int) -> int:
        found = int(self._db.execute("PRAGMA user_version").fetchone()[0])
        check_format(str(self.file), found, newest)
        return found

    def _upgrade(self, schema: str, version: int, migrations: Sequence[Migration]) -> None:
        from filelock import FileLock

        # SQLite's own lock is not enough: it times out on a long migration, and a change of
        # journal mode does not wait for it.
        lock = FileLock(f"{self.file}.lock")
        try:
            lock.acquire()
        except OSError as error:
            raise self._unusable(error.strerror) from None
        try:
            while (found := self._format(version)) < version:
                if found:
                    self._apply(migrations[found - 1], found + 1)
                else:
                    self._db.execute("PRAGMA journal_mode = WAL")
                    self._apply(schema, version)
        finally:
            lock.release()

    def _apply(self, step: Migration, version: int) -> None:
        with self._db:
            if isinstance(step, str):
                self._db.executescript(f"BEGIN IMMEDIATE; {step}")
            else:
                self._db.execute("BEGIN IMMEDIATE")
                step(self._db)
            self._db.execute(f"PRAGMA user_version = {version}")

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
            raise self._unusable(error) from None

    def _unusable(self, cause: object) -> StoreError:
        return StoreError(
            f"Cannot use {self.file}: {cause}. Check the disk's free space and the file's permissions."
        )

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def destroy(self) -> None:
        self.close()
        for suffix in ("", "-wal", "-shm", ".lock"):
            Path(f"{self.file}{suffix}").unlink(missing_ok=True)
