import json
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest

from searchcrawler.admin.query_log import QueryLog, Search, today
from searchcrawler.config.collection import Collection
from searchcrawler.errors import StoreError


def search(query):
    return Search(query, "", "", True, True)


def ago(days):
    return today() - timedelta(days)


def files_in(log):
    return {file.name: file.read_bytes() for file in log.folder.iterdir()}


@pytest.fixture
def collection(tmp_path):
    return Collection("birds", tmp_path / "birds")


def test_an_expired_day_leaves_no_text_though_the_limit_is_not_given_again(collection):
    for age, query in enumerate(["kestrel", "swift", "wren"]):
        QueryLog(collection, days=2).add([(search(query), 1)], ago(age))
    log = QueryLog(collection)
    (log.folder / f"{ago(2)}.sqlite-journal").write_text("wren")
    log.expire()
    stored = b"".join(files_in(log).values())
    assert b"kestrel" in stored and b"swift" in stored and b"wren" not in stored


def test_the_size_holds_and_a_flood_does_not_push_out_the_days_before(collection):
    log, chance = QueryLog(collection, megabytes=1), random.Random(1)
    flood = [(search(chance.randbytes(chance.randint(1, 2000)).hex()), 1) for _ in range(600)]
    for age in range(7, -1, -1):
        log.add(flood, ago(age))
        log.expire()
        assert sum(map(len, files_in(log).values())) <= 1_000_000
    assert log.full_days() == [ago(0), ago(1), ago(2), ago(3)]


def test_only_its_owner_can_read_it(collection):
    log = QueryLog(collection)
    log.add([(search("wren"), 1)], today())
    assert {path.stat().st_mode & 0o077 for path in (log.folder, *log.folder.iterdir())} == {0}


def test_writers_at_once_lose_no_count(collection):
    def write(_):
        try:
            QueryLog(collection).add([(search("wren"), 2)], day)
        except StoreError as error:  # a server tries again
            assert "locked" in str(error)
            return 0
        return 2

    day = today()
    QueryLog(collection).create()
    with ThreadPoolExecutor(4) as pool:
        written = sum(pool.map(write, range(40)))
    assert QueryLog(collection).read(day) == [(search("wren"), written)]


def test_a_newer_format_is_refused_untouched(collection):
    log = QueryLog(collection, days=1)
    log.add([(search("wren"), 1)], ago(5))
    (log.folder / "retention.json").write_text(json.dumps({"format": 2, "days": "many"}))
    before = files_in(log)
    for action in (log.create, log.expire, log.clear, log.destroy, lambda: log.add([], today())):
        with pytest.raises(StoreError, match=r"has format 2.*Upgrade"):
            action()
    assert files_in(log) == before


def test_a_day_in_a_newer_format_is_not_written_to(collection):
    log, day = QueryLog(collection), today()
    log.add([], day)
    with closing(sqlite3.connect(log.folder / f"{day}.sqlite")) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(StoreError, match="has format 2"):
        log.add([(search("wren"), 1)], day)


@pytest.mark.parametrize("content", ["", "{", '{"format": 1, "days": 0}'])
def test_damaged_limits_expire_nothing_and_the_log_can_still_be_cleared(collection, content):
    log = QueryLog(collection, days=90)
    log.add([(search("wren"), 1)], ago(60))
    (log.folder / "retention.json").write_text(content)
    with pytest.raises(StoreError, match="Mend or delete"):
        QueryLog(collection).expire()
    assert log.sizes()
    log.clear()
    assert not log.sizes()
