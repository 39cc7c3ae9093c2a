"""Asks for URLs once more at the end of a revisit. They pass through the frontier, so politeness holds."""

import secrets
from collections.abc import Awaitable, Callable, Mapping

from msgspec.structs import replace

from searchcrawler.crawl.losses import redirect_chain
from searchcrawler.crawl.plan import Plan, Recheck, plan_entries, recheck_entries
from searchcrawler.crawl.store_retry import StoreRetry
from searchcrawler.frontier.interface import PLAN, Frontier
from searchcrawler.frontier.records import Discovery, Entry, Status
from searchcrawler.utils.batching import batches

_BATCH = 200


class Rechecker:
    def __init__(
        self,
        frontier: Frontier,
        plan: Plan,
        retry: StoreRetry,
        is_idle: Callable[[], Awaitable[bool]],
        slot: int,
    ) -> None:
        """`is_idle` waits a moment, then says whether the crawl has given up on all that is still queued."""
        self._frontier, self._plan, self._retry = frontier, plan, retry
        self._is_idle, self._slot = is_idle, slot

    async def ask(self, rechecks: Mapping[str, Recheck]) -> None:
        """Returns when every URL has been visited, or its host is down."""
        for urls in batches(rechecks, _BATCH):
            await self._retry.call(self._queue, {url: rechecks[url] for url in urls})
            waiting, is_idle = urls[::-1], False
            while waiting and not is_idle:
                is_idle = await self._is_idle()
                await self._retry.call(self._drop_visited, waiting)
            await self._retry.call(self._publish, {})

    async def answers(self, rechecks: Mapping[str, Recheck]) -> list[Entry]:
        await self.ask(rechecks)
        return await self._retry.call(lambda: list(filter(None, map(self._frontier.entry, rechecks))))

    async def expire_robots(self) -> None:
        run = replace(self._plan.run, epoch=secrets.token_hex(4))
        await self._retry.call(self._frontier.write_state, PLAN, plan_entries([], run))

    def _publish(self, rechecks: dict[str, Recheck]) -> None:
        self._frontier.write_state(PLAN, recheck_entries(self._slot, self._plan.run.number, rechecks))

    def _queue(self, rechecks: dict[str, Recheck]) -> None:
        self._publish(rechecks)
        self._frontier.admit([Discovery(list(rechecks), 0, 0, known="again")])

    def _drop_visited(self, waiting: list[str]) -> None:
        while waiting:
            entry = self._frontier.entry(waiting[-1])
            if entry and redirect_chain(self._frontier, entry)[-1].status in (Status.QUEUED, Status.FETCHING):
                return
            waiting.pop()
