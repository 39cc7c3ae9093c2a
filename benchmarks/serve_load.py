"""`serve` under 50 concurrent clients while a crawl writes.

python -m benchmarks.serve_load
"""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import aiohttp

from benchmarks.generated_site import serving
from benchmarks.harness import (
    BIN,
    crawl_command,
    environment,
    measure,
    percentile,
    scratch,
    search_page,
)
from benchmarks.scale import queries

CLIENTS, SECONDS, STORED, SIZE = 50, 30, 10_000, 100_000


async def load(origin: str, name: str) -> None:
    asked, paths = cycle(queries(STORED)), cycle(["/", "/api/search"])
    took: list[float] = []
    errors, deadline = 0, time.monotonic() + SECONDS

    async def client(session: aiohttp.ClientSession) -> None:
        nonlocal errors
        while (started := time.monotonic()) < deadline:
            try:
                async with session.get(origin + next(paths), params={"q": next(asked)}) as response:
                    await response.read()
            except aiohttp.ClientError:
                errors += 1
            took.append((time.monotonic() - started) * 1000)

    async with aiohttp.ClientSession(raise_for_status=True) as session:
        await asyncio.gather(*(client(session) for _ in range(CLIENTS)))
    print(
        f"{name}: {len(took) / SECONDS:.0f} searches/s, {errors} errors, "
        f"half within {percentile(took, 0.5):.0f} ms, 99% within {percentile(took, 0.99):.0f} ms"
    )


def main() -> None:
    with serving(SIZE) as hosts, scratch() as home, ThreadPoolExecutor() as pool:
        env = environment(home)
        measure(crawl_command(hosts.seeds, concurrency=16, max_pages=STORED), env)
        with search_page(2, env) as origin:
            asyncio.run(load(origin, "Two workers"))
        with search_page(1, env) as origin:
            asyncio.run(load(origin, "One worker"))
            crawl = pool.submit(measure, crawl_command(hosts.seeds, concurrency=16), env)
            asyncio.run(load(origin, "While a crawl writes"))
            measure([BIN / "searchcrawler", "stop"], env)
            print(
                f"    meanwhile: {next(line for line in crawl.result().output.splitlines() if ' new, ' in line)}"
            )


if __name__ == "__main__":
    main()
