"""Frontiers that searchcrawler 0.1.0 left in mid-crawl."""

import json
import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from redis import Redis

from searchcrawler.frontier.records import Discovery, Outcome, Release, Report, Status
from searchcrawler.frontier.redis import RedisFrontier
from searchcrawler.frontier.sqlite import SqliteFrontier

FORMAT_1 = Path(__file__).with_name("format_1")


def migrated_sqlite(folder):
    with closing(sqlite3.connect(folder / "frontier.sqlite")) as db:
        db.executescript((FORMAT_1 / "sqlite.sql").read_text())
    return SqliteFrontier(folder, "old")


def migrated_redis(url):
    with Redis.from_url(url) as client:
        for line in (FORMAT_1 / "redis.jsonl").read_text().splitlines():
            command, *args = json.loads(line)
            client.execute_command(command, *(arg.encode("latin-1") for arg in args))
    return RedisFrontier(url, {}, "old")


@pytest.fixture(params=["sqlite", "redis"])
def frontier(request, tmp_path):
    if request.param == "redis":
        frontier = migrated_redis(request.getfixturevalue("redis_url"))
    else:
        frontier = migrated_sqlite(tmp_path)
    yield frontier
    frontier.destroy()


def crawl(frontier):
    report, leases = Report(), []
    while granted := frontier.exchange("new", report, 9).leases:
        leases += granted
        report = Report(
            released=[Release(lease.id) for lease in granted],
            outcomes=[Outcome(lease.id, Status.INDEXED) for lease in granted],
        )
    return {lease.url: (lease.tries, lease.request) for lease in leases}


def test_everything_that_was_stored_can_be_read(frontier):
    assert [
        (entry.url, entry.status, entry.reason, entry.found_on) for entry in frontier.entries(Status)
    ] == [
        ("https://a.test/", "indexed", "", ""),
        ("https://busy.test/", "queued", "", ""),
        ("https://c.test/inactive", "queued", "", ""),
        ("https://a.test/retry", "queued", "http", "https://a.test/"),
        ("https://a.test/leased", "fetching", "", "https://a.test/"),
        ("https://a.test/queued", "queued", "", "https://a.test/"),
        ("https://a.test/trap", "skipped", "trap", ""),
    ]
    assert (sum(row.count for row in frontier.tally()), frontier.counters()) == (7, {"new": 1})
    [host] = frontier.unhealthy_hosts()
    assert (host.host, host.error, host.retry_at > time.time()) == ("busy.test", "http 429", True)
    assert frontier.read_state("plan") == ({"a": "1", "b": "2"}, 2)
    frontier.write_state("plan", {"a": "3"})
    assert frontier.read_state("plan", 2) == ({"a": "3"}, 3)


def test_the_crawl_resumes_and_its_urls_can_take_requests(frontier):
    frontier.leave("killed")
    assert frontier.join("new") == 2
    frontier.activate([1, 2])
    assert crawl(frontier) == {
        "https://a.test/retry": (1, ""),
        "https://a.test/leased": (0, ""),
        "https://a.test/queued": (0, ""),
        "https://c.test/inactive": (0, ""),
    }
    frontier.admit([Discovery(["https://a.test/"], 1, 0)])
    assert crawl(frontier) == {}
    frontier.admit([Discovery(["https://a.test/"], 1, 0, request="rule")])
    assert crawl(frontier) == {"https://a.test/": (0, "rule")}


def test_a_migrated_sqlite_frontier_has_the_format_and_schema_of_a_new_one(tmp_path):
    def layout(frontier):
        with closing(frontier), closing(sqlite3.connect(frontier.location)) as db:
            statements = [sql for (sql,) in db.execute("SELECT sql FROM sqlite_schema WHERE sql NOT NULL")]
            bare = {re.sub(r'--.*|\s|"', "", statement) for statement in statements}
            return db.execute("PRAGMA user_version").fetchone(), bare

    (tmp_path / "new").mkdir()
    assert layout(migrated_sqlite(tmp_path)) == layout(SqliteFrontier(tmp_path / "new", "new", create=True))


def test_a_migrated_redis_frontier_is_marked_so_that_older_versions_refuse_it(redis_url):
    frontier = migrated_redis(redis_url)
    assert Redis.from_url(redis_url).hget("searchcrawler:old:meta", "format") == b"2"
    frontier.destroy()
