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
from searchcrawler.utils.batching import batches

_LOSSES_FOR_A_CONTROL = 10
_WITNESSES = 12  # pages near a locked one that are tried without credentials, and as many further off
_CLOSED = frozenset({*reasons.LOCKED, "missing", "moved", "detour", "replaced"})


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
        for batch in batches(losses, _LOSSES_FOR_A_CONTROL):
            await self.ask_again(batch)
            await self.control(controls, batch[0].url, losses)

    async def control(self, controls: Controls, beside: str, losses: Sequence[Loss] = ()) -> None:
        """Raises Held if the site no longer gives the nearest good page."""
        for url in controls.nearest(beside):
            if failure := await self._failure_of(url, "control"):
                lines = (
                    f"{self._host} began to fail during the refresh, so nothing was removed there. "
                    "Run the command again when it works.",
                    f"  {url} was good in this run, and no longer is. {reasons.sentence(*failure)}",
                    described(losses) if losses else "",
                )
                raise Held("\n".join(lines).rstrip())

    async def credentials_work(self, controls: Controls, beside: str) -> bool:
        """Whether they open a page that is closed without them."""
        for url in dict.fromkeys(controls.nearest(beside, _WITNESSES) + controls.spread(_WITNESSES)):
            failure = await self._failure_of(url, "anonymous")
            if failure and failure[0] in _CLOSED:
                return not await self._failure_of(url, "control")
        return False

    async def _failure_of(self, url: str, kind: Literal["control", "anonymous"]) -> tuple[str, str] | None:
        """The reason and detail, if a good page is not there now."""
        entry = await self._rechecker.answer(url, Recheck(kind, self._accepted.get(url)))
        if not entry or entry.status != Status.INDEXED:
            return (entry.reason, entry.detail) if entry else ("", "")
        reason, _, detail = entry.detail.partition(" ")
        return (reason, detail) if reason else None
