"""200 hosts that each answer in 100 ms, at delay=0.25, beside scrapy-redis's scheduler. Needs redis-server.

python -m benchmarks.many_hosts
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

from benchmarks.generated_site import serving
from benchmarks.harness import BIN, crawl_command, environment, measure, redis_server, scratch

HOSTS, PAGES, DELAY, LATENCY = 200, 60, 0.25, 0.1


def run(name: str, command: Callable[[list[str]], Sequence[object]], latency: float) -> float:
    with serving(PAGES, hosts=HOSTS, latency=latency) as hosts, scratch() as home:
        measure(command(hosts.seeds), environment(home))
    times = defaultdict(list)
    for at, address in hosts.requests:
        times[address].append(at)
    least = min(later - earlier for each in times.values() for earlier, later in pairwise(each))
    print(
        f"{name:34} {hosts.steady_rate():5.0f} pages/s, {len(hosts.requests):,} in all, least gap {least:.3f} s"
    )
    return hosts.steady_rate()


def scrapy_redis(seeds: list[str], url: str) -> list[object]:
    settings = {
        "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
        "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
        "REDIS_URL": url,
        "DOWNLOAD_DELAY": DELAY,
        "DOWNLOAD_DELAY_JITTER": 0,
        "CONCURRENT_REQUESTS": 128,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
    }
    flags = [part for name, value in settings.items() for part in ("-s", f"{name}={value}")]
    spider = Path(__file__).absolute().with_name("stock_spider.py")
    return [BIN / "scrapy", "runspider", spider, "-a", f"seed={' '.join(seeds)}", *flags]


def main() -> None:
    with redis_server() as port:
        url = f"redis://127.0.0.1:{port}"
        for frontier, settings in (("SQLite", {}), ("Redis", {"REDIS_URL": url})):

            def ours(
                delay: float, settings: dict[str, str] = settings
            ) -> Callable[[list[str]], list[object]]:
                return lambda seeds: crawl_command(
                    seeds, delay=delay, collection=f"c{delay * 100:.0f}", **settings
                )

            allowed = min(HOSTS / DELAY, run(f"{frontier}, no delay or latency", ours(0), 0))
            print(
                f"    {run(f'{frontier}, polite', ours(DELAY), LATENCY) / allowed:.0%} of what CPU or politeness allows"
            )
        run("scrapy-redis", lambda seeds: scrapy_redis(seeds, url), LATENCY)


if __name__ == "__main__":
    main()
