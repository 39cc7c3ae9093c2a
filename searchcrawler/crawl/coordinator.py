"""The course of a run as one worker follows it: opening the crawl, taking new seeds, and seeing it end.

Any worker may take these steps, but only while it is the leader.
"""

import asyncio
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from searchcrawler.config.collection import Collection
from searchcrawler.config.options import Options
from searchcrawler.crawl.dispatcher import Dispatcher
from searchcrawler.crawl.finish import HeldRemoval, close_run
from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.prefetch import Gate
from searchcrawler.crawl.start import open_crawl, take_pushed_seeds
from searchcrawler.crawl.store_retry import StoreRetry
from searchcrawler.crawl.summary import Ending
from searchcrawler.frontier.interface import Frontier
from searchcrawler.frontier.policy import LONGEST_WAIT
from searchcrawler.frontier.records import Grant
from searchcrawler.index.interface import Index
from searchcrawler.utils.terminal import Console

TICK = 0.03


class Stopped(Exception):
    """This worker, or its whole run, was asked to stop."""


class Coordinator:
    def __init__(
        self,
        collection: Collection,
        frontier: Frontier,
        index: Index,
        options: Options,
        plan: Plan,
        dispatcher: Dispatcher,
        gate: Gate,
        patience: StoreRetry,
        console: Console,
    ) -> None:
        self.stop_asked = self.concluding = False
        self.ending = Ending.STOPPED
        self.held: list[HeldRemoval] = []
        self._collection, self._frontier, self._index = collection, frontier, index
        self._options, self._plan, self._dispatcher = options, plan, dispatcher
        self._gate, self._patience, self._console = gate, patience, console

    async def open(self, number: int) -> None:
        machine = "" if self._collection.elasticsearch_url else f" on {socket.gethostname()}"
        place, say = self._index.location + machine, self._console.say
        async with self._leading():
            await self._patience.call(
                open_crawl, self._frontier, self._index, place, self._options, number, say
            )
            await self._patience.call(take_pushed_seeds, self._frontier, self._options, say)
        self._collection.remember()
        await self._dispatcher.fresh_grant()

    async def follow(self, on_idle: Callable[[], None], summarize: Callable[[], object]) -> None:
        """Returns when the crawl has ended, unless this worker waits for more. Raises Stopped."""
        settled = None  # the state of the crawl when this worker last saw it end
        self._dispatcher.leasing = True
        await self._dispatcher.fresh_grant()
        next_look = time.monotonic() + 1
        while True:
            await self._pause()
            grant = self._dispatcher.grant
            if not self._dispatcher.working and grant.next_in is None:
                on_idle()
            if time.monotonic() > next_look:
                next_look = time.monotonic() + 1
                await self._take_pushed_seeds()
            elif (
                self._ending_of(grant)
                and settled != (self._plan.version, grant.fetched)
                and await self._conclude()
            ):
                if not self._options.wait:
                    return
                if settled or self._plan.active_seeds():
                    await self._patience.call(summarize)
                self._console.say("Waiting for new seeds.")
                self.ending = Ending.STOPPED
                settled = (self._plan.version, self._dispatcher.grant.fetched)

    def slowest_pace(self) -> float:
        """A seed's host is waited for, however long its delay."""
        asked = (self._gate.crawl_delay(seed.root) for seed in self._plan.active_seeds())
        return max([self._plan.run.delay or 0.0, *asked])

    async def _take_pushed_seeds(self) -> None:
        if not self._options.takes_pushed_seeds:
            return
        pushed = await self._patience.call(self._frontier.pushed_seeds, inline=not self._frontier.remote)
        if pushed:
            async with self._leading():
                await self._patience.call(take_pushed_seeds, self._frontier, self._options, self._console.say)
            await self._dispatcher.fresh_grant()

    def _ending_of(self, grant: Grant) -> Ending | None:
        if grant.leased:
            return None
        if grant.next_in is None or (
            grant.next_in > LONGEST_WAIT and grant.next_in > self.slowest_pace() + 1
        ):
            return Ending.EXHAUSTED
        limit = self._plan.run.max_pages
        return Ending.LIMIT if limit is not None and grant.fetched >= limit else None

    async def _conclude(self) -> bool:
        """False if there turned out to be more work."""
        async with self._leading(lambda: self._ending_of(self._dispatcher.grant) is not None) as leads:
            self._dispatcher.leasing = False
            ending = self._ending_of(await self._dispatcher.fresh_grant()) if leads else None
            if ending:
                self.concluding = True
                stores = (self._frontier, self._index, self._collection.folder)
                self.held = await self._patience.call(
                    close_run, *stores, ending == Ending.EXHAUSTED, self._stage
                )
                self.ending, self.concluding = ending, False
            self._dispatcher.leasing = True
        await self._dispatcher.fresh_grant()
        return ending is not None

    @asynccontextmanager
    async def _leading(self, still_wanted: Callable[[], bool] = lambda: True) -> AsyncIterator[bool]:
        worker = self._dispatcher.worker
        while not (leads := await self._patience.call(self._frontier.lead, worker)) and still_wanted():
            await self._pause(0.1)
        yield leads  # after an error, leaving ends the lead
        await self._patience.call(self._frontier.step_down, worker)

    async def _pause(self, seconds: float = TICK) -> None:
        await asyncio.sleep(seconds)
        self._raise_if_stopped()

    def _raise_if_stopped(self) -> None:
        if self.stop_asked or 0 < self._plan.stopped_run == self._plan.run.number:
            raise Stopped

    def _stage(self, stage: str, done: int, total: int) -> None:
        self._raise_if_stopped()
        self._console.stage(stage, done, total)
