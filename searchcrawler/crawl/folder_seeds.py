"""The checks before a URL is read from a seed's folder. Unlike those for a server, they make no request."""

import asyncio
import os
from collections import defaultdict

from searchcrawler.crawl.dispatcher import Dispatcher
from searchcrawler.crawl.folder import Folder
from searchcrawler.crawl.job import Job
from searchcrawler.crawl.plan import Plan
from searchcrawler.crawl.store_retry import StoreRetry
from searchcrawler.frontier.interface import Frontier
from searchcrawler.frontier.records import Discovery, Outcome, Status
from searchcrawler.urls.normalize import host_of
from searchcrawler.urls.scope import Seed
from searchcrawler.utils.terminal import counted

_READERS = "folder_readers"  # the section of shared state that names, by seed, a worker that has its folder
_FILES_AT_ONCE = 16
# A worker that lacks the folder hands a URL back this often, while no other is known to have it.
_MOST_OFFERS = 40
_OFFER_SECONDS = 0.2


class FolderSeeds:
    def __init__(self, frontier: Frontier, plan: Plan, dispatcher: Dispatcher, retry: StoreRetry) -> None:
        self._frontier, self._plan, self._dispatcher, self._retry = frontier, plan, dispatcher, retry
        self._announced: dict[int, int] = {}  # by seed, how many workers there were

    async def allow(self, job: Job, folder: Folder) -> bool:
        """Whether the URL may be read now. If not, the job is finished."""
        lease, seed = job.lease, self._plan.owner_of(job.lease)
        if not self._plan.asks_server_of(host_of(lease.url)):  # else that crawl sets the host's pace
            job.delay, job.concurrency = 0.0, _FILES_AT_ONCE
        if refusal := self._plan.refusal(lease):
            self._dispatcher.skip(job, *refusal)
            return False
        is_there = folder.has(lease.url)
        if not is_there and (problem := await asyncio.to_thread(self._problem, seed, folder)):
            await self._leave_unread(job, seed, problem)
            return False
        await self._announce(seed)
        if lease.url == seed.url and not (job.recheck and is_there):
            urls = await asyncio.to_thread(lambda: sorted(set(folder.urls())))
            self._queue(job, seed, urls)
            if not is_there:
                self._dispatcher.skip(job, "folder", counted(len(urls), "readable file"))
        return self._dispatcher.holds(job)

    def _problem(self, seed: Seed, folder: Folder) -> str:
        may_be_empty = self._plan.confirms_removal([seed.id]) and os.access(folder.path, os.R_OK | os.X_OK)
        return "" if may_be_empty else folder.problem()

    def _queue(self, job: Job, seed: Seed, urls: list[str]) -> None:
        by_seed = defaultdict(list)
        for url in urls:
            if isinstance(owner := self._plan.seed_for(url, 1, seed), Seed) and url != seed.url:
                by_seed[owner.id].append(url)
        for owner_id, owned in by_seed.items():
            self._dispatcher.found(job, Discovery(owned, owner_id, 1, job.lease.id, reopen=("trap",)))

    async def _announce(self, seed: Seed) -> None:
        """Again when a worker comes or goes, as the one named before may have gone."""
        if self._announced.get(seed.id) != (workers := self._dispatcher.grant.workers):
            self._announced[seed.id] = workers
            reader = {str(seed.id): self._dispatcher.worker}
            await self._retry.call(self._frontier.write_state, _READERS, reader)

    async def _leave_unread(self, job: Job, seed: Seed, problem: str) -> None:
        """Another worker may have the folder. If none has, the URL fails, which keeps its stored copy."""
        lease, tries = job.lease, job.lease.tries
        if self._dispatcher.grant.workers == 1:
            tries = _MOST_OFFERS
        elif not await self._retry.call(self._has_other_reader, seed.id):
            tries += 1
        status = Status.QUEUED if tries < _MOST_OFFERS else Status.FAILED
        self._dispatcher.finish(job, Outcome(lease.id, status, "disk", problem, tries, _OFFER_SECONDS))

    def _has_other_reader(self, seed: int) -> bool:
        reader = self._frontier.get_state(_READERS, str(seed))
        if (
            reader == self._dispatcher.worker
        ):  # the folder has gone since, and others must not wait for this one
            self._frontier.write_state(_READERS, {str(seed): ""})
            self._announced.pop(seed, None)
            return False
        return any(worker.name == reader for worker in self._frontier.workers())
