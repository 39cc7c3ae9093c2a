"""Adding links to a small and a large frontier, the bytes of a URL, and the longest Redis script.
Needs redis-server.

python -m benchmarks.frontier [URLS]
"""

import random
import sqlite3
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from redis import Redis

from benchmarks.harness import redis_server, scratch
from searchcrawler.frontier.interface import Frontier
from searchcrawler.frontier.records import Discovery, Outcome, Release, Report, Status
from searchcrawler.frontier.redis import RedisFrontier
from searchcrawler.frontier.splitting import split_report
from searchcrawler.frontier.sqlite import SqliteFrontier

SMALL, TIMED, LINKS_A_PAGE, HOSTS = 40_000, 40_000, 100, 200
_chance = random.Random(1)


def links(count: int) -> Discovery:
    """New 60-character URLs of one host, in no order."""
    host = _chance.randrange(HOSTS)
    return Discovery(
        [
            f"https://www.site-{host:03}.example/pages/{_chance.getrandbits(80):020x}.html"
            for _ in range(count)
        ],
        1,
        3,
    )


def add_pages(frontier: Frontier, urls: int) -> float:
    """URLs a second, at one exchange a page, as in a crawl."""
    reports = [Report(found=[links(LINKS_A_PAGE)]) for _ in range(urls // LINKS_A_PAGE)]
    started = time.monotonic()
    for report in reports:
        frontier.exchange("benchmark", report, 0)
    return urls / (time.monotonic() - started)


def finish_all(frontier: Frontier) -> None:
    report = Report()
    while leases := frontier.exchange("benchmark", report, 500).leases:
        report = Report(
            released=[Release(lease.id, 0, 100) for lease in leases],
            outcomes=[Outcome(lease.id, Status.INDEXED) for lease in leases],
        )


def run(name: str, frontier: Frontier, size: Callable[[], int], large: int) -> None:
    frontier.join("benchmark")
    frontier.activate([1])
    empty = size()
    add_pages(frontier, SMALL)
    small_rate, held = add_pages(frontier, TIMED), SMALL + TIMED
    queued = (size() - empty) / held
    finish_all(frontier)
    print(
        f"{name}: {queued:.0f} bytes a queued URL, {(size() - empty) / held:.0f} a finished one, at {held:,}"
    )
    while held < large:
        frontier.exchange("benchmark", Report(found=[links(1000) for _ in range(20)]), 0)
        held += 20_000
    large_rate = add_pages(frontier, TIMED)
    print(
        f"    {small_rate:,.0f} URLs/s at {SMALL:,}; {large_rate:,.0f} at {held:,} ({large_rate / small_rate:.0%})"
    )
    print(f"    {(size() - empty) / (held + TIMED):.0f} bytes a URL at {held:,}")


def longest_script(frontier: Frontier, client: Any) -> None:
    """By Redis's own SLOWLOG, for one page with 100,000 new links."""
    later = Report(found=[links(100_000)])
    client.slowlog_reset()
    while later.found:
        now, later = split_report(later)
        frontier.exchange("benchmark", now, 0)
    longest = max((entry["duration"] for entry in client.slowlog_get(128)), default=0)
    print(f"    {longest / 1000:.0f} ms for the longest script of a page with 100,000 links")


def database_size(file: Path) -> int:
    """Without the write-ahead log, whose size does not depend on the URLs."""
    with closing(sqlite3.connect(file)) as db:
        return int(
            db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
        )


def main(large: int) -> None:
    with scratch() as folder:
        on_disk = SqliteFrontier(folder, "benchmark", create=True)
        run("SQLite", on_disk, lambda: database_size(folder / "frontier.sqlite"), large)
    with redis_server() as port:
        client: Any = Redis(port=port)
        frontier = RedisFrontier(f"redis://127.0.0.1:{port}", {}, "benchmark", create=True)
        run(
            "Redis",
            frontier,
            lambda: client.info()["used_memory"] - client.info()["mem_not_counted_for_evict"],
            large,
        )
        longest_script(frontier, client)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4_000_000)
