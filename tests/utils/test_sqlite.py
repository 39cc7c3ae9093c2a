"""Migrations of a SQLite file."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from searchcrawler.errors import StoreError
from searchcrawler.utils.sqlite import Database

SCHEMA = "CREATE TABLE steps (name TEXT)"
SECOND = "INSERT INTO steps VALUES ('second') -- a script may end in a comment"


def third(db):
    db.execute("INSERT INTO steps VALUES ('third')")


def contents(file):
    with closing(sqlite3.connect(file)) as db:
        [(version,)] = db.execute("PRAGMA user_version")
        return version, [name for (name,) in db.execute("SELECT name FROM steps")]


def migrate(file, migrations=(SECOND, third)):
    Database(file, SCHEMA, len(migrations) + 1, migrations=migrations).close()


@pytest.fixture
def file(tmp_path):
    migrate(tmp_path / "old.sqlite", ())
    return tmp_path / "old.sqlite"


def test_a_new_file_needs_no_migration(tmp_path):
    migrate(tmp_path / "new.sqlite")
    assert contents(tmp_path / "new.sqlite") == (3, [])


def test_each_migration_runs_once_however_many_open_the_file(file):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(migrate, [file] * 8))
    assert contents(file) == (3, ["second", "third"])


def test_a_script_that_fails_changes_nothing(file):
    with pytest.raises(StoreError, match="no such table"):
        migrate(file, [f"{SECOND}\n; DROP TABLE missing"])
    assert contents(file) == (1, [])


def test_a_killed_migration_is_taken_up_at_its_step(file):
    program = f"""
import os, pathlib
from searchcrawler.utils.sqlite import Database
def die(db):
    db.execute("INSERT INTO steps VALUES (zeroblob(9000000))")  # too large for the cache, so it is written
    os.kill(os.getpid(), 9)
Database(pathlib.Path({str(file)!r}), "", 3, migrations=[{SECOND!r}, die])
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -9
    assert contents(file) == (2, ["second"])
    migrate(file)
    assert contents(file) == (3, ["second", "third"])


def test_a_lock_that_cannot_be_made_is_a_plain_error(tmp_path):
    (tmp_path / "new.sqlite.lock").mkdir()
    with pytest.raises(StoreError, match="Cannot use"):
        migrate(tmp_path / "new.sqlite")
