"""Admits links to the frontier, whose seen set is in Redis for a fleet and in SQLite otherwise."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter

from searchcrawler.crawl.dispatcher import Job
from searchcrawler.crawl.worker import Worker
from searchcrawler.frontier.records import Discovery
from searchcrawler.spiders.web import spider_of
from searchcrawler.urls.normalize import host_of, normalize
from searchcrawler.urls.scope import Seed
from searchcrawler.urls.traps import Fingerprint

_MOST_REMEMBERED = 100_000
_NEVER = 1 << 60


class FrontierDupeFilter(BaseDupeFilter):
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        # Most links are a menu's. Those that this worker has dealt with cost no more than a look-up.
        self._dealt_with: dict[int, dict[str, int]] = defaultdict(dict)
        self._remembered = 0
        self._valid_for = (0, 0)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler).worker)

    def admit(
        self, job: Job, urls: Sequence[str], *, gist: Fingerprint | None = None, listed: bool = False
    ) -> None:
        """Mark a page's new links seen and queue them, in one atomic step of the frontier.

        `gist` comes with a page that is new or changed, and `listed` with a sitemap. Only those can
        vouch for a link that was taken for a trap before.
        """
        worker, lease = self._worker, job.lease
        if not worker.dispatcher.holds(job):
            return
        seed = worker.plan.seeds[lease.seed]
        depth = 1 if listed else lease.depth + 1
        barren = gist is not None and worker.traps.has_no_new_content(lease.url, gist)
        fresh = listed or gist is not None
        # A link is worth another look when it comes by a better way: a lower rank.
        rank = (0 if seed.rules.max_depth is None else 2 * depth) + (barren or not fresh)
        dealt_with = self._memory(seed)
        taken: dict[int, list[str]] = defaultdict(list)
        trapped = []
        for url in dict.fromkeys([url for url in urls if dealt_with.get(url, _NEVER) > rank]):
            taker = worker.plan.seed_for(url, depth, seed)
            if not isinstance(taker, Seed):
                worker.turned_away.add(url, taker, same_host=host_of(url) == host_of(lease.url))
            elif worker.traps.cuts(url, from_page_without_new_content=barren):
                trapped.append(url)
                continue
            else:
                taken[taker.id].append(url)
            dealt_with[url] = rank
            self._remembered += 1
        reopen = ("trap",) if fresh else ()
        for taker_id, links in taken.items():
            bounded = worker.plan.seeds[taker_id].rules.max_depth is not None
            worker.dispatcher.found(
                job, Discovery(links, taker_id, depth, lease.id, depth_matters=bounded, reopen=reopen)
            )
        if trapped:
            worker.dispatcher.found(job, Discovery(trapped, seed.id, depth, lease.id, refusal="trap"))

    def _memory(self, seed: Seed) -> dict[str, int]:
        valid_for = (self._worker.dispatcher.generation, self._worker.plan.version)
        if valid_for != self._valid_for or self._remembered > _MOST_REMEMBERED:
            self._valid_for, self._remembered = valid_for, 0
            self._dealt_with.clear()
        return self._dealt_with[seed.id]

    def request_seen(self, request: Request) -> bool:
        """For a lone request: false if its URL was new and within the rules, and is now queued."""
        url, frontier = normalize(request.url), self._worker.frontier
        if not url or frontier.entry(url):
            return True
        for seed in self._worker.plan.active_seeds():
            if not seed.refusal(url, 1):
                frontier.admit([Discovery([url], seed.id, 1)])
                return False
        return True
