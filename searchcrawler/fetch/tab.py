"""Runs one downloaded page in the browser, answers its requests, and takes its HTML when it is done."""

import asyncio
import json
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from searchcrawler.fetch.result import FetchError, FetchResult
from searchcrawler.urls.normalize import normalize
from searchcrawler.urls.routes import without_route

if TYPE_CHECKING:
    from playwright.async_api import CDPSession, Page

_SNAPSHOT = Path(__file__).with_name("snapshot.js")
_BEFORE_SCRIPTS = """{
  const attach = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) { return attach.call(this, { ...options, mode: "open" }); };
}"""
# The page's clock is virtual: it stands while a request is under way, and otherwise jumps to the next timer.
_STEP_MS = 1000
_STILL_STEPS = 5  # with no request and no change of text
_MOST_STEPS = 20
_MOST_TASKS = 1000  # after which the clock moves though the page is still busy
# Real time between steps, which animation frames and workers keep.
_FRAME_SECONDS = 0.02
_WORKER_SECONDS = 0.25  # also while the page has no text
_STALL_SECONDS = 2.0
_TICK = 0.1
_PATIENCE = 2 / 3  # of the time limit. The page is then taken as it is.
_REDIRECTING = ("scriptInitiated", "anchorClick", "formSubmissionGet")
_NOT_FOR_BROWSER = frozenset({"content-encoding", "content-length", "content-disposition", "refresh", "link"})
_STAY = FetchResult(204, {})
_NO_STYLE = FetchResult(200, {"content-type": ["text/css"], "access-control-allow-origin": ["*"]})
_LOADED = frozenset({"Script", "XHR", "Fetch", "Preflight", "Other"})  # the last is a worker's script


@dataclass(frozen=True)
class Subrequest:
    url: str  # normalized
    method: str
    headers: dict[str, str]  # names in title case
    body: bytes
    is_script: bool


class Loader(Protocol):
    @property
    def is_waiting(self) -> bool:
        """For a host's delay, which is not the page's fault."""

    async def load(self, request: Subrequest) -> FetchResult | None:
        """None if it is refused or fails."""


@dataclass(frozen=True)
class Snapshot:
    url: str  # where the browser ended
    html: str | None  # None if the page left for that address
    script_error: str = ""  # the first that nothing caught


class Tab:
    def __init__(self, url: str, document: FetchResult, loader: Loader, seconds: float, size: int) -> None:
        self._url, self._loader, self._seconds, self._size = url, loader, seconds, size
        self._document: FetchResult | None = document  # until the browser has it
        self._answers: set[asyncio.Task[None]] = set()
        self._step_ended = asyncio.Event()
        self._spent = 0.0
        self._requests = 0
        self._frame = self._script_error = ""
        self._session: CDPSession

    async def run(self, page: "Page") -> Snapshot:
        """Raises FetchError, or whatever Playwright does."""
        self._ending: asyncio.Future[Snapshot | str] = asyncio.get_running_loop().create_future()
        page.on("crash", lambda _: self._end("the page crashed it, or took too much memory"))
        page.on("close", lambda _: self._end("the page was closed"))
        page.once("pageerror", self._on_script_error)
        loading = asyncio.create_task(self._load(page))
        try:
            while not (
                await asyncio.wait((loading, self._ending), timeout=_TICK, return_when="FIRST_COMPLETED")
            )[0]:
                self._spent += 0 if self._loader.is_waiting else _TICK
                if self._spent > self._seconds:
                    self._end(f"the page was still busy after {self._seconds:g} seconds (RENDER_TIMEOUT)")
            ending = (self._ending if self._ending.done() else loading).result()
        finally:
            self._end("")
            for task in (tasks := [loading, *self._answers]):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        if isinstance(ending, str):
            raise FetchError("render", ending)
        return ending

    def _end(self, ending: Snapshot | str) -> None:
        if not self._ending.done():
            self._ending.set_result(ending)

    async def _load(self, page: "Page") -> Snapshot | str:
        # Not Playwright's own routing, which does not intercept redirects and lifts CORS.
        self._session = session = await page.context.new_cdp_session(page)
        session.on("Fetch.requestPaused", self._on_request)
        session.on("Page.frameRequestedNavigation", self._on_navigation)
        session.on("Emulation.virtualTimeBudgetExpired", lambda _: self._step_ended.set())
        await session.send("Page.enable")
        await session.send("Fetch.enable")
        await session.send("Page.addScriptToEvaluateOnNewDocument", {"source": _BEFORE_SCRIPTS})
        self._frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        if error := (await session.send("Page.navigate", {"url": self._url})).get("errorText"):
            return f"it refused the page with {error}"
        await self._step()
        world = (await session.send("Page.createIsolatedWorld", {"frameId": self._frame}))[
            "executionContextId"
        ]
        await self._evaluate(world, _SNAPSHOT.read_text(encoding="utf-8"))
        await self._settle(page, world)
        taken = await self._evaluate(world, f"snapshot({json.dumps(self._url)}, {self._size})")
        if taken["html"] is None:
            return f"the page grew past {self._size:,} characters"
        return Snapshot(taken["url"], taken["html"], self._script_error)

    async def _settle(self, page: "Page", world: int) -> None:
        last, still = None, 0
        for _ in range(_MOST_STEPS):
            text = await self._evaluate(world, "textHash()")
            state = (text, self._requests)
            last, still = state, still + 1 if state == last else 0
            if still == _STILL_STEPS:
                return
            await asyncio.sleep(_WORKER_SECONDS if page.workers or not text else _FRAME_SECONDS)
            await self._step()

    async def _step(self) -> None:
        """Let the page's requests end, and some of its time pass."""
        while self._has_patience and not await self._advance("pauseIfNetworkFetchesPending"):
            if not self._loader.is_waiting:
                await self._advance("advance")  # a request that stays open must not stop the timers
        under_way = set(self._answers)  # a worker's requests do not stop the clock
        while self._has_patience and under_way:
            _, under_way = await asyncio.wait(under_way, timeout=_TICK)

    @property
    def _has_patience(self) -> bool:
        return self._spent < _PATIENCE * self._seconds

    async def _advance(self, policy: str) -> bool:
        self._step_ended.clear()
        step = {"policy": policy, "budget": _STEP_MS, "maxVirtualTimeTaskStarvationCount": _MOST_TASKS}
        await self._session.send("Emulation.setVirtualTimePolicy", step)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._step_ended.wait(), _STALL_SECONDS)
        return self._step_ended.is_set()

    async def _evaluate(self, world: int, expression: str) -> Any:
        call = {"expression": expression, "contextId": world, "returnByValue": True}
        answer = await self._session.send("Runtime.evaluate", call)
        if "exceptionDetails" in answer:
            cause = answer["result"].get("description", "").partition("\n")[0]
            raise FetchError("render", f"reading the page raised {cause}")
        return answer["result"].get("value")

    def _on_script_error(self, error: Exception) -> None:
        self._script_error = str(error).partition("\n")[0][:100] or "an error"

    def _on_navigation(self, event: dict[str, Any]) -> None:
        """A meta refresh stays in the HTML, for the parser to judge."""
        is_redirect = event["reason"] in _REDIRECTING and event["disposition"] == "currentTab"
        target = normalize(event["url"])
        if is_redirect and event["frameId"] == self._frame and target and target != without_route(self._url):
            self._end(Snapshot(event["url"], None))

    def _on_request(self, event: dict[str, Any]) -> None:
        if not self._ending.done():
            self._answers.add(task := asyncio.create_task(self._answer(event)))
            task.add_done_callback(self._answers.discard)

    async def _answer(self, event: dict[str, Any]) -> None:
        result, answer = await self._result_for(event), {"requestId": event["requestId"]}
        with suppress(Exception):  # the page has given the request up, or is gone
            if result:
                with suppress(Exception):  # a header that the browser cannot take
                    await self._session.send("Fetch.fulfillRequest", answer | _as_response(result))
                    return
            await self._session.send("Fetch.failRequest", answer | {"errorReason": "Aborted"})

    async def _result_for(self, event: dict[str, Any]) -> FetchResult | None:
        kind, request = event["resourceType"], event["request"]
        if kind == "Document":  # a frame is a page of its own, which the crawl reaches as a link
            document, self._document = self._document, None
            return document or _STAY
        if kind == "Stylesheet":  # it changes no text, but an app may wait for it
            return _NO_STYLE
        headers = {name.title(): value for name, value in request["headers"].items()}
        is_unwanted = (
            headers.get("Accept", "").startswith("image/") or "Sec-Purpose" in headers
        )  # icons, prefetches
        if kind not in _LOADED or is_unwanted or not (url := normalize(request["url"])):
            return None
        self._requests += 1
        body = b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
        return await self._loader.load(Subrequest(url, request["method"], headers, body, kind == "Script"))


def _as_response(result: FetchResult) -> dict[str, Any]:
    headers = [
        {"name": name, "value": value}
        for name, values in result.headers.items()
        for value in values
        if name not in _NOT_FOR_BROWSER
    ]
    return {
        "responseCode": result.status,
        "responsePhrase": result.status_line.partition(" ")[2] or "Unknown",
        "responseHeaders": headers,
        "body": b64encode(result.body).decode(),
    }
