"""One process's part in a crawl, from joining it to the summary."""

import asyncio
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version

from searchcrawler.collection import Collection
from searchcrawler.crawl.closing import HeldRemoval, close_run
from searchcrawler.crawl.dispatcher import Dispatcher
from searchcrawler.crawl.gate import Gate
from searchcrawler.crawl.leads import Leads
from searchcrawler.crawl.opening import open_crawl, take_pushed_seeds
from searchcrawler.crawl.options import Options
from searchcrawler.crawl.patience import Patience
from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.presence import Presence, bury_dead_workers
from searchcrawler.crawl.progress import ProgressMeter
from searchcrawler.crawl.readers import Readers
from searchcrawler.crawl.robots_cache import RobotsCache
from searchcrawler.crawl.summary import Ending, RunFacts, TurnedAway, summarize
from searchcrawler.crawl.writer import Writer
from searchcrawler.errors import SearchcrawlerError, StoreError, StoreUnavailable
from searchcrawler.frontier.policy import LONGEST_WAIT
from searchcrawler.frontier.records import Grant
from searchcrawler.terminal import Console
from searchcrawler.web.fetch import Fetcher
from searchcrawler.web.robots import PRODUCT
from searchcrawler.web.traps import TrapWatch

_TICK = 0.03
_LONG_PAUSE = 5.0
_GRACE = 4.0  # seconds that a stopping worker gives to downloads under way


@dataclass(frozen=True)
class Limits:
    capacity: int  # URLs in hand at once
    page_bytes: int
    file_bytes: int
    download_seconds: float
    read_seconds: float
    store_patience: float


class _Stopped(Exception):
    pass


class Worker:
    def __init__(self, collection: Collection, options: Options, limits: Limits) -> None:
        """Raises SearchcrawlerError at once if a store cannot be opened."""
        self.exit_status = 1
        self.over = False
        self.limits = limits
        self.plan, self.traps, self.turned_away = Plan(), TrapWatch(), TurnedAway()
        self._collection, self._options, self._console = collection, options, Console()
        self.frontier = collection.open_frontier(create=True)
        self._index = collection.open_index(create=True)
        with collection.writing():
            self._presence = Presence(collection.folder)
        self._patience = patience = Patience(limits.store_patience, self._console.say)
        self.dispatcher = Dispatcher(
            self.frontier, self._index, self._presence.name, self.plan, patience, limits.capacity
        )
        self.writer = Writer(self.frontier, self._index, self.dispatcher, patience)
        self.readers = Readers(limits.read_seconds)
        self.fetcher = Fetcher(self.plan.guard, options.logins, options.tls, limits.download_seconds)
        robots = RobotsCache(self.frontier, self.plan, self.fetcher, patience)
        self.gate = Gate(self.plan, self.dispatcher, robots, self.fetcher, self.traps)
        self.leads = Leads(self.frontier, self.plan, self.dispatcher, robots, self.fetcher.cookies, patience)
        self._meter = ProgressMeter(self.frontier)
        self._product = f"{PRODUCT}/{version('searchcrawler')}"
        self._stop_asked = self._concluding = False
        self._ending = Ending.STOPPED
        self._held: list[HeldRemoval] = []
        self._failure: SearchcrawlerError | None = None

    def stop(self) -> None:
        """Finish what is in hand, then end. Safe in a signal handler."""
        self._stop_asked = True
        self._patience.seconds = 0

    def fail(self, error: SearchcrawlerError) -> None:
        self._failure = self._failure or error

    async def run(self) -> None:
        """Returns when this worker has nothing more to do."""
        try:
            await self.readers.warm_up()
            await self._patience.call(bury_dead_workers, self.frontier, self._collection.folder)
            number = await self._patience.call(self.frontier.join, self._presence.name)
            async with asyncio.TaskGroup() as group:
                loops = (
                    self.dispatcher.exchange_forever,
                    self.dispatcher.look_up_forever,
                    self.writer.write_forever,
                )
                tasks = [group.create_task(loop()) for loop in (*loops, self._watch_forever)]
                with suppress(_Stopped):
                    await self._open(number)
                    await self._crawl()
                await self._drain()
                for task in tasks:
                    task.cancel()
        except* SearchcrawlerError as errors:
            assert isinstance(errors.exceptions[0], SearchcrawlerError)
            self.fail(errors.exceptions[0])
        finally:
            self.over = True
            self.dispatcher.ready.clear()
            self.fetcher.cut_short()
            await self.readers.close()

    async def close(self) -> None:
        """Leave the crawl, and say how it went."""
        await self.fetcher.close()
        self._patience.close()
        left = False
        try:
            self.frontier.leave(self._presence.name)
            left = True
            if not self._failure:
                self._index.publish()
                self.exit_status = self._summarize()
            self._index.close()
        except StoreError as error:
            self.fail(error)
        self._presence.close(left=left)
        self.frontier.close()
        if self._failure:
            self.exit_status = 1 if isinstance(self._failure, StoreError) else 2
            broke_off = self.plan.version and isinstance(self._failure, StoreUnavailable)
            resume = " Nothing is lost: the same command resumes." if broke_off else ""
            self._console.say(f"Error: {self._failure}{resume}")

    async def _open(self, number: int) -> None:
        machine = "" if self._collection.elasticsearch_url else f" on {socket.gethostname()}"
        place, say = self._index.location + machine, self._console.say
        async with self._leading():
            await self._patience.call(
                open_crawl, self.frontier, self._index, place, self._options, number, say
            )
            await self._patience.call(take_pushed_seeds, self.frontier, self._options.rules, say)
        self._collection.remember()
        await self.dispatcher.fresh_grant()
        contact = self._options.run.get("contact", self.plan.run.contact)
        self.fetcher.user_agent = f"{self._product} (+{contact})" if contact else self._product

    async def _crawl(self) -> None:
        settled = None  # the state of the crawl when this worker last saw it end
        self.dispatcher.leasing = True
        await self.dispatcher.fresh_grant()
        next_look = time.monotonic() + 1
        while True:
            await self._pause()
            grant = self.dispatcher.grant
            if not self.dispatcher.working and grant.next_in is None:
                self.writer.hurry()
            if time.monotonic() > next_look:
                next_look = time.monotonic() + 1
                await self._take_pushed_seeds()
            elif (
                self._ending_of(grant)
                and settled != (self.plan.version, grant.fetched)
                and await self._conclude()
            ):
                if not self._options.wait:
                    return
                if settled or self.plan.active_seeds():
                    await self._patience.call(self._summarize)
                self._console.say("Waiting for new seeds.")
                self._ending = Ending.STOPPED
                settled = (self.plan.version, self.dispatcher.grant.fetched)

    async def _take_pushed_seeds(self) -> None:
        pushed = await self._patience.call(self.frontier.pushed_seeds, inline=not self.frontier.remote)
        if pushed:
            async with self._leading():
                await self._patience.call(
                    take_pushed_seeds, self.frontier, self._options.rules, self._console.say
                )
            await self.dispatcher.fresh_grant()

    def _ending_of(self, grant: Grant) -> Ending | None:
        if grant.leased:
            return None
        if grant.next_in is None or (
            grant.next_in > LONGEST_WAIT and grant.next_in > self._slowest_pace() + 1
        ):
            return Ending.EXHAUSTED
        limit = self.plan.run.max_pages
        return Ending.LIMIT if limit is not None and grant.fetched >= limit else None

    def _slowest_pace(self) -> float:
        """A seed's host is waited for, however long its delay."""
        asked = (self.gate.crawl_delay(seed.root) for seed in self.plan.active_seeds())
        return max([self.plan.run.delay or 0.0, *asked])

    async def _conclude(self) -> bool:
        """False if there turned out to be more work."""
        async with self._leading(lambda: self._ending_of(self.dispatcher.grant) is not None) as leads:
            self.dispatcher.leasing = False
            ending = self._ending_of(await self.dispatcher.fresh_grant()) if leads else None
            if ending:
                self._concluding = True
                stores = (self.frontier, self._index, self._collection.folder)
                self._held = await self._patience.call(
                    close_run, *stores, ending == Ending.EXHAUSTED, self._stage
                )
                self._ending, self._concluding = ending, False
            self.dispatcher.leasing = True
        await self.dispatcher.fresh_grant()
        return ending is not None

    @asynccontextmanager
    async def _leading(self, still_wanted: Callable[[], bool] = lambda: True) -> AsyncIterator[bool]:
        while (
            not (leads := await self._patience.call(self.frontier.lead, self._presence.name))
            and still_wanted()
        ):
            await self._pause(0.1)
        yield leads  # after an error, leaving ends the lead
        await self._patience.call(self.frontier.step_down, self._presence.name)

    async def _pause(self, seconds: float = _TICK) -> None:
        await asyncio.sleep(seconds)
        self._raise_if_stopped()

    def _raise_if_stopped(self) -> None:
        if self._stop_asked or self.over or 0 < self.plan.stopped_run == self.plan.run.number:
            raise _Stopped

    def _stage(self, stage: str, done: int, total: int) -> None:
        self._raise_if_stopped()
        self._console.stage(stage, done, total)

    async def _drain(self) -> None:
        """Let what is being fetched be stored, so that a resumed crawl fetches nothing twice."""
        self.dispatcher.leasing = False
        await self.dispatcher.fresh_grant()
        deadline = time.monotonic() + _GRACE
        while self.dispatcher.working or self.writer.unstored:
            if time.monotonic() > deadline:
                for job in list(self.dispatcher.working):
                    self.dispatcher.hand_back(job)
            self.writer.hurry()
            await asyncio.sleep(_TICK)
        await self.dispatcher.fresh_grant()

    async def _watch_forever(self) -> None:
        while True:
            await asyncio.sleep(0.5)
            if self._failure:
                raise self._failure
            if self.dispatcher.grant.workers > 1:
                await self._patience.call(bury_dead_workers, self.frontier, self._collection.folder)
            if (
                self.plan.version
                and not self._concluding
                and (line := await self._patience.call(self._meter.measure))
            ):
                pace = self._slowest_pace() if (self.dispatcher.grant.next_in or 0) > _LONG_PAUSE else 0
                self._console.progress(
                    line + (f"; one request every {pace:g} s, by delay or Crawl-delay" if pace else "")
                )

    def _summarize(self) -> int:
        self._meter.record()
        facts = RunFacts(
            self._collection.name, self._ending, self._meter.elapsed, self._held, self.turned_away
        )
        text, succeeded = summarize(self.frontier, self._index, facts)
        self._console.clear()
        print(text, flush=True)
        return 0 if succeeded else 1
