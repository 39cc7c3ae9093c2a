"""One process's part in a crawl: it puts the parts together, runs their loops, and leaves cleanly."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version

from searchcrawler.config.collection import Collection
from searchcrawler.config.options import Options
from searchcrawler.crawl.coordinator import TICK, Coordinator, Stopped
from searchcrawler.crawl.discovery import Leads
from searchcrawler.crawl.dispatcher import Dispatcher
from searchcrawler.crawl.heartbeat import Heartbeat, reap_dead_workers
from searchcrawler.crawl.parser_pool import ParserPool
from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.prefetch import Gate
from searchcrawler.crawl.progress import ProgressMeter
from searchcrawler.crawl.robots_cache import RobotsCache
from searchcrawler.crawl.store_retry import StoreRetry
from searchcrawler.crawl.summary import RunFacts, TurnedAway, summarize
from searchcrawler.crawl.writer import Writer
from searchcrawler.errors import SearchcrawlerError, StoreError, StoreUnavailable
from searchcrawler.fetch.client import Fetcher
from searchcrawler.fetch.robots import PRODUCT
from searchcrawler.urls.traps import TrapDetector
from searchcrawler.utils.terminal import Console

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


class Worker:
    def __init__(self, collection: Collection, options: Options, limits: Limits) -> None:
        """Raises SearchcrawlerError at once if a store cannot be opened."""
        self.exit_status = 1
        self.over = False
        self.limits = limits
        self.plan, self.traps, self.turned_away = Plan(), TrapDetector(), TurnedAway()
        self._collection, self._options, self._console = collection, options, Console()
        self.frontier = collection.open_frontier(create=True)
        self._index = collection.open_index(create=True)
        with collection.writing():
            self._presence = Heartbeat(collection.folder)
        self._patience = patience = StoreRetry(limits.store_patience, self._console.say)
        self.dispatcher = Dispatcher(
            self.frontier, self._index, self._presence.name, self.plan, patience, limits.capacity
        )
        self.writer = Writer(self.frontier, self._index, self.dispatcher, patience)
        self.readers = ParserPool(limits.read_seconds)
        self.fetcher = Fetcher(self.plan.guard, options.logins, options.tls, limits.download_seconds)
        robots = RobotsCache(self.frontier, self.plan, self.fetcher, patience)
        self.gate = Gate(self.plan, self.dispatcher, robots, self.fetcher, self.traps)
        self.leads = Leads(self.frontier, self.plan, self.dispatcher, robots, self.fetcher.cookies, patience)
        self._course = Coordinator(
            collection,
            self.frontier,
            self._index,
            options,
            self.plan,
            self.dispatcher,
            self.gate,
            patience,
            self._console,
        )
        self._meter = ProgressMeter(self.frontier)
        self._failure: SearchcrawlerError | None = None

    def stop(self) -> None:
        """Finish what is in hand, then end. Safe in a signal handler."""
        self._course.stop_asked = True
        self._patience.seconds = 0

    def fail(self, error: SearchcrawlerError) -> None:
        self._failure = self._failure or error

    async def run(self) -> None:
        """Returns when this worker has nothing more to do."""
        try:
            await self.readers.warm_up()
            await self._patience.call(reap_dead_workers, self.frontier, self._collection.folder)
            number = await self._patience.call(self.frontier.join, self._presence.name)
            async with asyncio.TaskGroup() as group:
                loops = (
                    self.dispatcher.exchange_forever,
                    self.dispatcher.look_up_forever,
                    self.writer.write_forever,
                )
                tasks = [group.create_task(loop()) for loop in (*loops, self._watch_forever)]
                with suppress(Stopped):
                    await self._course.open(number)
                    self.fetcher.user_agent = self._user_agent()
                    await self._course.follow(self.writer.hurry, self._summarize)
                await self._drain()
                for task in tasks:
                    task.cancel()
        except* SearchcrawlerError as errors:
            assert isinstance(errors.exceptions[0], SearchcrawlerError)
            self.fail(errors.exceptions[0])
        finally:
            self.over = self._course.stop_asked = True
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

    def _user_agent(self) -> str:
        product = f"{PRODUCT}/{version('searchcrawler')}"
        contact = self._options.run.get("contact", self.plan.run.contact)
        return f"{product} (+{contact})" if contact else product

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
            await asyncio.sleep(TICK)
        await self.dispatcher.fresh_grant()

    async def _watch_forever(self) -> None:
        while True:
            await asyncio.sleep(0.5)
            if self._failure:
                raise self._failure
            if self.dispatcher.grant.workers > 1:
                await self._patience.call(reap_dead_workers, self.frontier, self._collection.folder)
            if (
                self.plan.version
                and not self._course.concluding
                and (line := await self._patience.call(self._meter.measure))
            ):
                pace = (
                    self._course.slowest_pace() if (self.dispatcher.grant.next_in or 0) > _LONG_PAUSE else 0
                )
                self._console.progress(
                    line + (f"; one request every {pace:g} s, by delay or Crawl-delay" if pace else "")
                )

    def _summarize(self) -> int:
        self._meter.record()
        facts = RunFacts(
            self._collection.name,
            self._course.ending,
            self._meter.elapsed,
            self._course.held,
            self.turned_away,
        )
        text, succeeded = summarize(self.frontier, self._index, facts)
        self._console.clear()
        print(text, flush=True)
        return 0 if succeeded else 1
