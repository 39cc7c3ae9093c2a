"""What readers searched for and opened, as counts for each day. It lives in the collection's folder.

A day is one SQLite file, so expiry deletes whole files: that leaves no text behind in free pages, and
works on a full disk and on a locked or damaged file. Rows are in the order of their text, not of arrival.
"""

import os
import shutil
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated

from msgspec import DecodeError, Meta, Struct, json
from msgspec.structs import astuple, replace

from searchcrawler.config.collection import Collection
from searchcrawler.errors import StoreError, check_format
from searchcrawler.utils.terminal import counted

FORMAT = 1
_MEGABYTE = 1_000_000
_ROW_BYTES = 32_768  # the most that one row can add to a file
_FEWEST_DAYS = 4  # a day gets only its share of the size, so that one flood cannot push out all history
_BUSY_SECONDS = 2
_SCHEMA = (
    """CREATE TABLE searches (
        query TEXT, site TEXT, corrected TEXT, has_results INTEGER, reports_opens INTEGER,
        filters TEXT, exact INTEGER, count INTEGER,
        PRIMARY KEY (query, site, corrected, has_results, reports_opens, filters, exact)
    ) WITHOUT ROWID""",
    "CREATE TABLE opens (query TEXT, url TEXT, count INTEGER, PRIMARY KEY (query, url)) WITHOUT ROWID",
    f"PRAGMA user_version = {FORMAT}",
)


class Search(Struct, frozen=True):
    query: str  # see `normalized`
    site: str  # that the search was kept to, or ""
    corrected: str  # what was searched for instead, or ""
    has_results: bool
    reports_opens: bool  # false for a program that calls the API
    filters: str = ""  # those chosen besides the query, one a line
    exact: bool = False


class Open(Struct, frozen=True):
    query: str
    url: str


Event = Search | Open
_TABLES: dict[type[Event], str] = {Search: "searches", Open: "opens"}


class Retention(Struct, frozen=True):
    days: Annotated[int, Meta(ge=1, le=36_500)] = 30
    megabytes: Annotated[int, Meta(ge=1)] = 20
    format: int = FORMAT

    def __str__(self) -> str:
        return f"for {counted(self.days, 'day')} and up to {self.megabytes:,} MB"


class _Version(Struct):
    format: int


def normalized(query: str) -> str:
    """One spelling for all variants of case and spacing. `OR` and a site's path depend on their case."""
    words = unicodedata.normalize("NFC", query).split()
    return " ".join(w if w == "OR" or w.startswith(("site:", "-site:")) else w.lower() for w in words)


def today() -> date:
    return datetime.now(UTC).date()


class QueryLog:
    """Holds no file open, so any process may expire or delete the log at any time. Raises StoreError."""

    def __init__(self, collection: Collection, days: int | None = None, megabytes: int | None = None) -> None:
        """A limit that is not given stays as it was last saved."""
        self.folder = collection.folder / "query-log"
        self._collection, self._retention_file = collection, self.folder / "retention.json"
        self._given = {name: value for name, value in (("days", days), ("megabytes", megabytes)) if value}

    def exists(self) -> bool:
        with self._collection.writing():
            return self.folder.is_dir()

    def retention(self) -> Retention:
        try:
            self._check_format()
            saved = json.decode(self._retention_file.read_bytes(), type=Retention)
        except (FileNotFoundError, NotADirectoryError):
            saved = Retention()
        except (OSError, DecodeError) as error:
            raise StoreError(
                f"Cannot read {self._retention_file} ({error}). Mend or delete that file."
            ) from None
        return replace(saved, **self._given)

    def _check_format(self) -> None:
        with suppress(OSError, DecodeError):
            found = json.decode(self._retention_file.read_bytes(), type=_Version)
            check_format(str(self.folder), found.format, FORMAT)

    def create(self) -> None:
        """Saves the limits too, so that they hold once logging is off."""
        retention = self.retention()
        self._collection.make_folder()
        with self._collection.writing():
            self.folder.mkdir(mode=0o700, exist_ok=True)
            draft = self.folder / f"retention.{os.getpid()}.tmp"
            try:
                draft.touch(0o600)
                draft.write_bytes(json.encode(retention))
                draft.replace(self._retention_file)
            finally:
                draft.unlink(missing_ok=True)

    def add(self, counts: Iterable[tuple[Event, int]], day: date) -> None:
        """What does not fit in the day's share of the size is dropped."""
        room = self._room_for_a_day()
        with self._collection.writing():
            if not self._retention_file.exists():
                self.create()
            self._file(day).touch(0o600)  # SQLite gives its journal the same mode
        with self._connected(day) as db, db:
            db.execute("BEGIN IMMEDIATE")
            for statement in () if self._has_tables(db, day) else _SCHEMA:
                db.execute(statement)
            for event, count in counts:
                if _size(db) > room:
                    break
                row = (*astuple(event), count)
                db.execute(
                    f"INSERT INTO {_TABLES[type(event)]} VALUES ({', '.join('?' * len(row))}) "
                    "ON CONFLICT DO UPDATE SET count = count + excluded.count",
                    row,
                )

    def read(self, day: date) -> list[tuple[Event, int]]:
        with self._connected(day) as db:
            tables = _TABLES if self._has_tables(db, day) else {}
            return [
                (kind(*row), count)
                for kind, table in tables.items()
                for *row, count in db.execute(f"SELECT * FROM {table}")
            ]

    def sizes(self) -> dict[date, int]:
        """The bytes of each day, the latest first."""
        sizes = {}
        with self._collection.writing():
            for file in sorted(self.folder.glob("????-??-??.sqlite"), reverse=True):
                with suppress(ValueError, FileNotFoundError):
                    sizes[date.fromisoformat(file.stem)] = file.stat().st_size
        return sizes

    def full_days(self) -> list[date]:
        room = self._room_for_a_day()
        return [day for day, size in self.sizes().items() if size > room]

    def expire(self) -> None:
        """Deletes the days that are too old, and then the oldest until the rest fit."""
        retention, total = self.retention(), 0
        for day, size in self.sizes().items():
            total += size
            if (today() - day).days >= retention.days or total > retention.megabytes * _MEGABYTE:
                self._delete(day)

    def clear(self) -> None:
        self._check_format()
        for day in self.sizes():
            self._delete(day)

    def destroy(self) -> None:
        self._check_format()
        with self._collection.writing(), suppress(FileNotFoundError):
            shutil.rmtree(self.folder)

    def _delete(self, day: date) -> None:
        with self._collection.writing():
            for suffix in ("-journal", ""):
                Path(f"{self._file(day)}{suffix}").unlink(missing_ok=True)

    def _room_for_a_day(self) -> int:
        retention = self.retention()
        return retention.megabytes * _MEGABYTE // min(retention.days, _FEWEST_DAYS) - _ROW_BYTES

    def _file(self, day: date) -> Path:
        return self.folder / f"{day}.sqlite"

    def _has_tables(self, db: sqlite3.Connection, day: date) -> bool:
        (found,) = db.execute("PRAGMA user_version").fetchone()
        check_format(str(self._file(day)), found, FORMAT)
        return bool(found)

    @contextmanager
    def _connected(self, day: date) -> Iterator[sqlite3.Connection]:
        uri = f"{self._file(day).as_uri()}?mode=rw"
        try:
            with closing(sqlite3.connect(uri, _BUSY_SECONDS, isolation_level=None, uri=True)) as db:
                yield db
        except sqlite3.DatabaseError as error:
            raise StoreError(
                f"Cannot use {self._file(day)}: {error}. Check the disk's free space, or delete that file."
            ) from None


def _size(db: sqlite3.Connection) -> int:
    return int(
        db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
    )
