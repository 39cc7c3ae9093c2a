"""Asks a site for its lost pages once more, beside controls that show whether the site and the credentials still work."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from searchcrawler.crawl.controls import Controls
from searchcrawler.crawl.losses import Loss
from searchcrawler.crawl.plan import Recheck
from searchcrawler.crawl.rechecks import Rechecker
from searchcrawler.crawl.state import Trouble
from searchcrawler.crawl.trouble import described
from searchcrawler.frontier import reasons
from searchcrawler.frontier.records import Status
from searchcrawler.urls.normalize import normalize
from searchcrawler.utils.batching import batches

_LOSSES_FOR_A_CONTROL = 10
# Pages that are tried without credentials:
_NEAR_WITNESSES = 12
_MOST_WITNESSES = 1000
_WITNESSES_AT_ONCE = 50
# What a firewall, a rate limit or expired credentials may answer with.
REFUSALS = frozenset({*reasons.LOCKED, "replaced"})
_CLOSED = frozenset({*REFUSALS, "missing", "moved", "detour"})


class Held(Exception):
    """Every stored page of the site stays as it is."""

    def __init__(self, text: str, trouble: Trouble | None = None) -> None:
        super().__init__(text)
        self.trouble = trouble


class Confirmation:
    def __init__(self, rechecker: Rechecker, host: str) -> None:
        self._rechecker, self._host = rechecker, host
        # A pipeline may store little of a body, and then only its sketch shows a control that it is the same.
        self._accepted: dict[str, str | None] = {}

    async def accept(self, bodies: Mapping[str, str | None]) -> None:
        """Store what each URL gives, if that is like the sketch or there is none."""
        self._accepted |= bodies
        await self._rechecker.ask({url: Recheck("accept", sketch) for url, sketch in bodies.items()})

    async def ask_again(self, losses: Collection[Loss]) -> None:
        if any(loss.reason == "robots" for loss in losses):
            await self._rechecker.expire_robots()
        urls = (url for loss in losses for url in (loss.url, *loss.targets))
        await self._rechecker.ask(dict.fromkeys(urls, Recheck("again")))

    async def ask_between(self, controls: Controls, losses: Sequence[Loss]) -> None:
        """Raises Held. An outage that explains both answers must also hit the control between them."""
        losses = sorted(losses, key=lambda loss: loss.url)
        await self.control(controls, losses[0].url, losses)
        for batch in batches((loss for loss in losses if loss.reason not in REFUSALS), _LOSSES_FOR_A_CONTROL):
            await self.ask_again(batch)
            await self.control(controls, batch[0].url, losses)
        # One request at a time. A rate limit that refuses two in a row does not also let two in a row pass.
        for loss in (loss for loss in losses if loss.reason in REFUSALS):
            if await self._is_refused(loss) and await self._is_refused(loss):
                for _ in range(2):
                    await self.control(controls, loss.url, losses)

    async def _is_refused(self, loss: Loss) -> bool:
        entries = await self._rechecker.answers(dict.fromkeys((loss.url, *loss.targets), Recheck("again")))
        return all(entry.status != Status.INDEXED for entry in entries)

    async def control(self, controls: Controls, beside: str, losses: Sequence[Loss] = ()) -> None:
        """Raises Held if the site no longer gives the nearest good page."""
        for url, failure in (await self._failures(controls.nearest(beside), "control")).items():
            lines = (
                f"{self._host} began to fail during the refresh, so nothing was removed there. "
                "Run the command again when it works.",
                f"  {url} was good in this run, and no longer is. {reasons.sentence(*failure)}",
                described(losses) if losses else "",
            )
            raise Held("\n".join(lines).rstrip())

    async def credentials_work(self, controls: Controls, beside: str) -> bool:
        """Whether they open a page that is closed without them."""
        untried = list(
            dict.fromkeys(controls.nearest(beside, _NEAR_WITNESSES) + controls.spread(_MOST_WITNESSES))
        )
        count = 1  # few at first, as many refused requests may get the crawler banned
        while urls := untried[:count]:
            untried, count = untried[count:], min(2 * count, _WITNESSES_AT_ONCE)
            for url, (reason, detail) in (await self._failures(urls, "anonymous")).items():
                # A redirect to itself only sets a cookie.
                if reason in _CLOSED and not (
                    reason in ("moved", "detour") and normalize(detail, url, keeps_route=True) == url
                ):
                    return not await self._failures([url], "control")
        return False

    async def _failures(
        self, urls: list[str], kind: Literal["control", "anonymous"]
    ) -> dict[str, tuple[str, str]]:
        """The reason and detail, for each of these good pages that is not there now."""
        failures = {}
        for entry in await self._rechecker.answers(
            {url: Recheck(kind, self._accepted.get(url)) for url in urls}
        ):
            if entry.status != Status.INDEXED:
                failures[entry.url] = entry.reason, entry.detail
            elif entry.detail:
                failures[entry.url] = entry.detail.partition(" ")[::2]
        return failures
