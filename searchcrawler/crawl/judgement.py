"""One judgement for each site, when its revisit ends: did it withdraw pages, or is it in trouble?

Everything that it goes by is in the stores, so after a crash the next leader just judges again.
"""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Collection, Container, Iterable, Mapping, Sequence
from typing import Literal

from msgspec.structs import replace

from searchcrawler.crawl import state
from searchcrawler.crawl.controls import Controls
from searchcrawler.crawl.finish import remove_pages
from searchcrawler.crawl.losses import Findings, Loss, Site, at_new_addresses, find_losses, sites_to_judge
from searchcrawler.crawl.plan import Plan, Recheck, plan_entries
from searchcrawler.crawl.rechecks import Rechecker
from searchcrawler.crawl.state import Trouble, Verdict
from searchcrawler.crawl.store_retry import StoreRetry
from searchcrawler.crawl.trouble import described, has_front_page, trouble_of
from searchcrawler.frontier import reasons
from searchcrawler.frontier.interface import PLAN, Frontier
from searchcrawler.frontier.reasons import LOCKED
from searchcrawler.frontier.records import Status
from searchcrawler.index.interface import Index
from searchcrawler.urls.normalize import origin_of
from searchcrawler.utils.batching import batches
from searchcrawler.utils.terminal import counted

_SITES_AT_ONCE = 16
_LOSSES_FOR_A_CONTROL = 10
_SAMPLE = 5  # losses that show whether a site's trouble is over
_WITNESSES = 12  # pages near a locked one that are tried without credentials, and as many further off
_CLOSED = frozenset({*LOCKED, "missing", "moved", "detour", "replaced"})
_CONFIRM = "If they really are gone, run again with -a confirm_removal=true."


async def judge_sites(
    frontier: Frontier,
    index: Index,
    plan: Plan,
    retry: StoreRetry,
    seeds: Collection[int],
    is_idle: Callable[[], Awaitable[bool]],
) -> None:
    """Store or remove what the revisit of these seeds held back, and save a verdict on each site that keeps it."""
    sites = await retry.call(sites_to_judge, frontier, index, seeds)
    earlier = await retry.call(state.load_verdicts, frontier)
    stale = await retry.call(state.load_stale, frontier) if sites else {}
    verdicts: dict[str, Verdict | None] = {
        host: None for host, verdict in earlier.items() if not set(verdict.seeds).isdisjoint(seeds)
    }

    async def judge_next(slot: int) -> None:
        rechecker = Rechecker(frontier, plan, retry, is_idle, slot)
        while sites:
            site = sites.pop()
            trouble = earlier[site.host].trouble if site.host in earlier else None
            judgement = _Judgement(frontier, index, plan, retry, rechecker, site, trouble, stale)
            verdicts[site.host] = await judgement.run()

    tasks = [asyncio.create_task(judge_next(slot)) for slot in range(_SITES_AT_ONCE)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
    await retry.call(state.save_verdicts, frontier, verdicts)


class _Held(Exception):
    """Every stored page of the site stays as it is."""

    def __init__(self, text: str, trouble: Trouble | None = None) -> None:
        super().__init__(text)
        self.trouble = trouble


class _Judgement:
    def __init__(
        self,
        frontier: Frontier,
        index: Index,
        plan: Plan,
        retry: StoreRetry,
        rechecker: Rechecker,
        site: Site,
        earlier: Trouble | None,
        lost_earlier: Container[str],
    ) -> None:
        self._frontier, self._index, self._plan, self._retry = frontier, index, plan, retry
        self._rechecker, self._site, self._earlier, self._lost_earlier = (
            rechecker,
            site,
            earlier,
            lost_earlier,
        )
        self._is_confirmed = plan.run.confirm_removal
        # A pipeline may store little of a body, and then only its sketch shows a control that it is the same.
        self._accepted: dict[str, str | None] = {}

    async def run(self) -> Verdict | None:
        trouble = None
        try:
            text = await self._judge()
        except _Held as held:
            text, trouble = str(held), held.trouble
        return Verdict(self._plan.run.number, tuple(self._site.sizes), text, trouble) if text else None

    async def _judge(self) -> str:
        """Why some pages stay, or "". Raises _Held if all do."""
        found = await self._find()
        if await self._trouble(found) and await self._has_recovered(found.losses):
            await self._ask_again((await self._find()).losses)
            found = await self._find()
        if found.arrived:  # they take nothing away, and may hold the text of the pages that lead to them
            await self._accept(dict.fromkeys(found.arrived))
            found = await self._find()
        await self._hold_if_in_trouble(found)
        found = await self._store_rewritten(found)
        losses = await self._confirmed(found)
        unproven = await self._unproven_locks(losses, found)
        trusted = {loss.url for loss in losses} - {loss.url for loss in unproven}
        found = await self._find()
        # A soft error takes the page's place, as it would in a first crawl: the text may yet be a page's own.
        shown = {url for loss in found.losses if loss.url in trusted for url in (loss.url, *loss.targets)}
        if soft_errors := {url: sketch for url, sketch in found.soft_errors.items() if url in shown}:
            await self._accept(soft_errors)
            found = await self._find()
        gone = [loss.url for loss in found.losses if loss.url in trusted and loss.can_go]
        await self._retry.call(remove_pages, self._frontier, self._index, gone + found.moved)
        if not unproven:
            return ""
        return (
            f"{counted(len(unproven), 'page')} of {self._site.host} refused the credentials, and no other page "
            "showed that they still work, so the stored copies were kept. Renew the credentials. "
            f"{_CONFIRM}\n{described(unproven)}"
        )

    async def _find(self, urls: Iterable[str] | None = None) -> Findings:
        urls = list(self._site.missed if urls is None else urls)
        return await self._retry.call(find_losses, self._frontier, self._index, self._plan, urls)

    # Too many losses

    async def _trouble(self, found: Findings) -> Trouble | None:
        def among(losses: Sequence[Loss]) -> Trouble | None:
            return trouble_of(self._site, losses, self._plan.seeds, self._earlier, self._lost_earlier)

        if self._is_confirmed or not among(found.losses):
            return None
        moved = await self._retry.call(at_new_addresses, self._index, self._site, found.losses)
        return among([loss for loss in found.losses if loss.url not in moved])

    async def _has_recovered(self, losses: Sequence[Loss]) -> bool:
        """The answers may be old, as when the revisit was resumed."""
        sample = losses[:: -(-len(losses) // _SAMPLE)]
        await self._ask_again(sample)
        return bool((await self._find(loss.url for loss in sample)).good)

    async def _hold_if_in_trouble(self, found: Findings) -> None:
        if trouble := await self._trouble(found):
            place = self._site.host if trouble.seed is None else self._plan.seeds[trouble.seed].url
            raise _Held(
                f"{trouble.lost:,} of the {counted(trouble.size, 'page')} of {place} seem to be gone, which looks "
                f"like a broken site, so they were kept. {_CONFIRM}\n{described(found.losses)}",
                trouble,
            )

    # Honest change

    async def _store_rewritten(self, found: Findings) -> Findings:
        """A body is stored if it is the same after a control as before it, or else after a second control."""
        for is_last in (False, True):
            if not found.rewritten:
                break
            await self._control(Controls(self._site.good or found.good), next(iter(found.rewritten)))
            await self._accept(dict.fromkeys(found.rewritten) if is_last else found.rewritten)
            await self._hold_if_in_trouble(found := await self._find())
        return found

    async def _accept(self, bodies: Mapping[str, str | None]) -> None:
        self._accepted |= bodies
        await self._rechecker.ask({url: Recheck("accept", sketch) for url, sketch in bodies.items()})

    # Losses are asked for once more, beside a control: a page that was good in this run

    async def _confirmed(self, found: Findings) -> list[Loss]:
        """The losses that are still there."""
        losses = [
            loss
            for loss in found.losses
            if loss.can_go or not found.soft_errors.keys().isdisjoint(loss.targets)
        ]
        if not losses:
            return []
        losses.sort(key=lambda loss: loss.url)
        controls = Controls(self._site.good or found.good) or await self._other_controls(losses)
        # An outage that explains both answers must also hit the control between them.
        await self._control(controls, losses[0].url, losses)
        for batch in batches(losses, _LOSSES_FOR_A_CONTROL):
            await self._ask_again(batch)
            await self._control(controls, batch[0].url, losses)
        before = {loss.url: loss.reason for loss in losses}
        return [loss for loss in (await self._find()).losses if before.get(loss.url) == loss.reason]

    async def _other_controls(self, losses: Sequence[Loss]) -> Controls:
        """For a host with no good page. A crawl of the web holds many of which it stored only a page or two."""
        site = self._site
        if self._is_confirmed:
            return Controls([])
        if (
            site.elsewhere
            and len(losses) == site.sizes.total()
            and not has_front_page(losses, self._plan.seeds)
        ):
            return Controls([site.elsewhere])
        moved = await self._retry.call(at_new_addresses, self._index, site, losses)
        if controls := Controls(site.new if moved else []):
            return controls
        raise _Held(
            f"{counted(len(losses), 'page')} of {site.host} seem to be gone, but no page there was good in "
            f"this run, so they were kept. {_CONFIRM}\n{described(losses)}"
        )

    async def _ask_again(self, losses: Collection[Loss]) -> None:
        if any(loss.reason == "robots" for loss in losses):
            run = replace(self._plan.run, epoch=secrets.token_hex(4))
            await self._retry.call(self._frontier.write_state, PLAN, plan_entries([], run))
        await self._rechecker.ask(
            {url: Recheck("again") for loss in losses for url in (loss.url, *loss.targets)}
        )

    async def _control(self, controls: Controls, beside: str, losses: Sequence[Loss] = ()) -> None:
        for url in controls.nearest(beside):
            if failure := await self._failure_of(url, "control"):
                lines = (
                    f"{self._site.host} began to fail during the refresh, so nothing was removed there. "
                    "Run the command again when it works.",
                    f"  {url} was good in this run, and no longer is. {reasons.sentence(*failure)}",
                    described(losses) if losses else "",
                )
                raise _Held("\n".join(lines).rstrip())

    # Credentials that have expired look like pages that were locked

    async def _unproven_locks(self, losses: Sequence[Loss], found: Findings) -> list[Loss]:
        unproven = []
        for origin in () if self._is_confirmed else self._plan.run.login_origins:
            locked = [loss for loss in losses if loss.reason in LOCKED and origin_of(loss.url) == origin]
            if locked and not await self._credentials_work(origin, found, locked[0].url):
                unproven += locked
        return unproven

    async def _credentials_work(self, origin: str, found: Findings, beside: str) -> bool:
        """Whether they open a page that is closed without them."""
        good = (*self._site.good, *found.good, *self._site.new)
        controls = Controls(url for url in good if origin_of(url) == origin)
        for url in dict.fromkeys(controls.nearest(beside, _WITNESSES) + controls.spread(_WITNESSES)):
            failure = await self._failure_of(url, "anonymous")
            if failure and failure[0] in _CLOSED:
                return not await self._failure_of(url, "control")
        return False

    async def _failure_of(self, url: str, kind: Literal["control", "anonymous"]) -> tuple[str, str] | None:
        """The reason and detail, if a good page is not there now."""
        await self._rechecker.ask({url: Recheck(kind, self._accepted.get(url))})
        entry = await self._retry.call(self._frontier.entry, url)
        if not entry or entry.status != Status.INDEXED:
            return (entry.reason, entry.detail) if entry else ("", "")
        reason, _, detail = entry.detail.partition(" ")
        return (reason, detail) if reason else None
