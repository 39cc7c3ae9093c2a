"""Decides whether a leased URL may be fetched now.

A lease is one turn at a host. When robots.txt is unknown or the host may be down, the turn is spent
on finding out, and the URL goes back to the queue. So those requests are as polite as any other.
"""

import re
from functools import partial

from searchcrawler.crawl.dispatcher import Dispatcher, Job
from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.robots_cache import RobotsCache
from searchcrawler.fetch.client import Fetcher, FetchOptions
from searchcrawler.fetch.result import FetchError
from searchcrawler.fetch.robots import Robots
from searchcrawler.frontier import policy
from searchcrawler.frontier.records import Health, Outcome, Status
from searchcrawler.urls.normalize import host_of, origin_of
from searchcrawler.urls.traps import TrapDetector

_LOGOUT = re.compile(
    r"[/=](?:special:user)?(?:log|sign)[-_]?(?:out|off)(?:\.(?:php|aspx?|jsp|do|action))?/?(?:$|[?&])", re.I
)


class Gate:
    def __init__(
        self, plan: Plan, dispatcher: Dispatcher, robots: RobotsCache, fetcher: Fetcher, traps: TrapDetector
    ) -> None:
        self._plan, self._dispatcher, self._robots = plan, dispatcher, robots
        self._fetcher, self._traps = fetcher, traps
        self._last_good: dict[str, str] = {}  # by host
        self._crawl_delays: dict[str, float] = {}  # by origin

    def saw_working(self, url: str) -> None:
        self._last_good[host_of(url)] = url

    def crawl_delay(self, url: str) -> float:
        """The longest that the host's http and https twins are known to ask for."""
        return max(self._crawl_delays.get(f"{scheme}://{host_of(url)}", 0.0) for scheme in ("http", "https"))

    async def lets_pass(self, job: Job) -> bool:
        """If not, the job is finished."""
        lease = job.lease
        robots = await self._robots.known(origin_of(lease.url))
        self._set_pace(job, robots)
        if refusal := self._plan.refusal(lease):
            self._skip(job, *refusal)
        elif origin_of(lease.url) in self._plan.run.login_origins and _LOGOUT.search(lease.url):
            self._skip(job, "logout", "")
        elif not job.stored and self._traps.cuts_queued(lease.url):
            self._skip(job, "trap", "")
        elif not robots:
            await self._read_robots(job)
        elif line := robots.refusal(lease.url):
            self._skip(job, "robots", line[:300])
        elif lease.consecutive_failures >= policy.SUSPECT_AT:
            await self._probe(job, robots)
        else:
            return self._dispatcher.holds(job)
        return False

    def _set_pace(self, job: Job, robots: Robots | None) -> None:
        url, run = job.lease.url, self._plan.run
        if robots and (robots.crawl_delay or origin_of(url) in self._crawl_delays):
            self._crawl_delays[origin_of(url)] = robots.crawl_delay
        job.delay = policy.delay_for(url, run.delay, self.crawl_delay(url))
        job.concurrency = (run.concurrency or policy.DEFAULT_CONCURRENCY) if robots else 1

    def _skip(self, job: Job, reason: str, detail: str) -> None:
        self._dispatcher.finish(job, Outcome(job.lease.id, Status.SKIPPED, reason, detail))

    async def _read_robots(self, job: Job) -> None:
        origin, good = origin_of(job.lease.url), self._last_good.get(host_of(job.lease.url))
        try:
            robots = await self._robots.fetch(origin, job.delay, partial(self._dispatcher.sent, job))
        except FetchError as fault:
            if not fault.is_transient:
                self._skip(job, fault.reason, fault.detail)
            elif good and origin_of(good) != origin:  # only the host's http or https twin is dead
                self._dispatcher.finish(job, policy.retry_or_fail(job.lease, fault))
            else:
                self._wait_for_host(
                    job, fault, policy.health_after(job.lease, fault, has_answered=bool(good))
                )
            return
        self._set_pace(job, robots)
        self._dispatcher.release(job, Health())
        self._dispatcher.hand_back(job)

    async def _probe(self, job: Job, robots: Robots) -> None:
        """Tell a host that is down from a few pages that are broken."""
        origin, root = origin_of(job.lease.url), self._plan.seeds[job.lease.seed].root
        fallback = root if origin_of(root) == origin and not robots.refusal(root) else f"{origin}/robots.txt"
        wish = FetchOptions(lambda _: 1, partial(self._dispatcher.sent, job), truncate=True)
        try:
            answer = await self._fetcher.fetch(
                self._last_good.get(host_of(job.lease.url), fallback), {}, wish
            )
            fault = answer.transient_error()
        except FetchError as raised:
            fault = raised
        if fault:
            self._last_good.pop(host_of(job.lease.url), None)  # it may be that one page that broke
            self._wait_for_host(job, fault, policy.health_after(job.lease, fault))
        else:
            self._dispatcher.release(job, Health())
            self._dispatcher.hand_back(job)

    def _wait_for_host(self, job: Job, fault: FetchError, health: Health) -> None:
        self._dispatcher.release(job, health)
        self._dispatcher.finish(
            job, Outcome(job.lease.id, Status.QUEUED, fault.reason, fault.detail, job.lease.tries)
        )
