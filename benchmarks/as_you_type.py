"""Ten readers type into the widget's search on the documentation sites; then more than `serve` can answer.

Needs nginx. python -m benchmarks.as_you_type [WORKERS...]
"""

import asyncio
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import aiohttp

from benchmarks.docs_crawl import DEBIAN_DOCS
from benchmarks.harness import (
    crawl_command,
    environment,
    measure,
    nginx,
    percentile,
    scratch,
    search_page,
)
from benchmarks.relevance_queries import judged_queries
from benchmarks.scoring import Judged
from searchcrawler.urls.normalize import normalize

READERS, SECONDS, HITS = 10, 60, 8
KEYSTROKE, READING = 0.2, 2.0  # seconds on average, between two keys and between two queries
FLOOD, FLOOD_SECONDS = 300, 10  # searches a second
ROOTS = [Path("/usr/share/doc", docs) for docs in DEBIAN_DOCS]
INDEX_PAGES = ("genindex-all.html", "bookindex.html", "genindex.html", "keyword_index.html")


class Answer(NamedTuple):
    status: int
    milliseconds: float
    urls: list[str]


def queries_of(seeds: list[str]) -> Judged:
    judged: Judged = {}
    for root, seed, name in zip(ROOTS, seeds, INDEX_PAGES, strict=True):
        pages = {normalize(str(file.relative_to(root)), seed) or "" for file in root.rglob("*.html")}
        judged |= judged_queries((root / name).read_bytes(), normalize(name, seed) or "", pages, 200)
    return judged


async def ask(session: aiohttp.ClientSession, **query: str | int) -> Answer:
    started = time.monotonic()
    async with session.get("/api/search", params={**query, "per_page": HITS}) as response:
        hits = (await response.json()).get("hits", [])
    return Answer(response.status, (time.monotonic() - started) * 1000, [hit["url"] for hit in hits])


async def read(origin: str, queries: Iterator[str], seed: int) -> dict[str, list[Answer]]:
    """Every keystroke is sent, whether or not the last was answered, and none is cancelled."""
    chance, deadline = random.Random(seed), time.monotonic() + SECONDS
    asked: dict[str, list[asyncio.Task[Answer]]] = {}
    async with aiohttp.ClientSession(origin) as session:
        while time.monotonic() < deadline:
            await asyncio.sleep(READING * chance.uniform(0.5, 1.5))
            asked[query := next(queries)] = []
            for end in range(1, len(query) + 1):
                asked[query].append(asyncio.create_task(ask(session, q=query[:end], typing=1)))
                await asyncio.sleep(KEYSTROKE * chance.uniform(0.5, 1.5))
        return {query: await asyncio.gather(*tasks) for query, tasks in asked.items()}


async def type_together(origin: str, judged: Judged) -> None:
    queries = iter(random.Random(2).sample(sorted(judged), len(judged)))
    readers = await asyncio.gather(*(read(origin, queries, seed) for seed in range(READERS)))
    typed = {query: answers for reader in readers for query, answers in reader.items()}
    answers = [answer for keys in typed.values() for answer in keys]
    print(f"  {len(typed)} queries typed in {len(answers):,} keystrokes. {summary(answers)}")
    for share in (0.5, 0.75, 1):
        at = {query: keys[max(0, round(len(keys) * share) - 1)] for query, keys in typed.items()}
        shown = sum(not judged[query].isdisjoint(answer.urls) for query, answer in at.items())
        print(f"  {share:4.0%} typed: a right page is shown for {shown / len(at):.0%}")


async def flood(origin: str, judged: Judged) -> None:
    queries, started, asked = cycle(judged), time.monotonic(), []
    async with aiohttp.ClientSession(origin, connector=aiohttp.TCPConnector(limit=0)) as session:
        for number in range(FLOOD * FLOOD_SECONDS):
            await asyncio.sleep(started + number / FLOOD - time.monotonic())
            asked.append(asyncio.create_task(ask(session, q=next(queries))))
        print(f"  {FLOOD} searches a second. {summary(await asyncio.gather(*asked))}")


def summary(answers: list[Answer]) -> str:
    lines = []
    for status, count in sorted(Counter(answer.status for answer in answers).items()):
        took = [answer.milliseconds for answer in answers if answer.status == status]
        shares = (f"{share:.0%} within {percentile(took, share):.0f} ms" for share in (0.5, 0.95, 0.99))
        lines.append(f"{count:,} got {status}: {', '.join(shares)}.")
    return " ".join(lines)


def main(worker_counts: list[str]) -> None:
    with nginx(ROOTS) as seeds, scratch() as home:
        env, judged = environment(home), queries_of(seeds)
        measure(crawl_command(seeds, concurrency=16), env)
        for workers in worker_counts:
            print(f"--workers {workers}")
            with search_page(int(workers), env) as origin:
                asyncio.run(type_together(origin, judged))
                asyncio.run(flood(origin, judged))


if __name__ == "__main__":
    main(sys.argv[1:] or ["1", "2"])
