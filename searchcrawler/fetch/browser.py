"""A Chromium with no network of its own. It starts on first use, and again after a crash."""

import asyncio
import logging
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from searchcrawler.errors import SearchcrawlerError

if TYPE_CHECKING:
    from playwright import async_api

_log = logging.getLogger(__name__)
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_FLAGS = (
    # No host resolves, not even a bare address. So a request that we do not answer reaches nothing.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",  # its UDP asks no resolver
    "--disable-gpu",
    "--js-flags=--max-old-space-size=1024",  # megabytes, past which a page crashes
)
_OPENING_SECONDS = 60
_CLOSING_SECONDS = 10
_NO_EXTRA = 'render needs Playwright. In the folder of searchcrawler, run: pip install ".[render]"'
_GET_BROWSER = "Install Chromium so that it is on PATH, or run: playwright install --with-deps chromium"


class BrowserLost(Exception):
    """The whole browser ended, which may be the fault of any page that was open."""


class Browser:
    def __init__(self) -> None:
        self._driver: async_api.Playwright | None = None
        self._browser: async_api.Browser | None = None
        self._lock = asyncio.Lock()
        self._is_closed = False
        self._has_sandbox = not (hasattr(os, "geteuid") and os.geteuid() == 0)  # Chromium has none for root

    async def check(self) -> None:
        """Raises SearchcrawlerError if Playwright or a browser is missing."""
        async with self._lock:
            await self._program()

    @asynccontextmanager
    async def page(self) -> AsyncIterator["async_api.Page"]:
        """One that shares no cookies, storage or process with another. Raises BrowserLost."""
        browser, context = await self._running(), None
        try:
            async with asyncio.timeout(_OPENING_SECONDS):
                context = await browser.new_context(service_workers="block", accept_downloads=False)
                page = await context.new_page()
            yield page
        except Exception:
            if not await _answers(browser):
                await self._discard(browser)
                raise BrowserLost from None
            raise
        finally:
            if context and browser is self._browser:
                try:
                    await asyncio.wait_for(context.close(), _CLOSING_SECONDS)
                except Exception:
                    await self._discard(browser)

    async def close(self) -> None:
        self._is_closed = True
        async with self._lock:
            await self._stop()

    async def _running(self) -> "async_api.Browser":
        async with self._lock:
            if self._is_closed:
                raise BrowserLost
            self._browser = self._browser or await self._launch()
            return self._browser

    async def _program(self) -> str:
        try:
            import playwright.async_api  # noqa: F401
        except ImportError:
            raise SearchcrawlerError(_NO_EXTRA) from None
        program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
        program = program or (await self._started_driver()).chromium.executable_path
        if not Path(program).exists():
            raise SearchcrawlerError(f"render needs a browser, and none was found. {_GET_BROWSER}")
        return program

    async def _started_driver(self) -> "async_api.Playwright":
        """It ends with this process, however that ends, as its pipe closes. The browser ends with it in the same way."""
        from playwright.async_api import async_playwright

        self._driver = self._driver or await async_playwright().start()
        return self._driver

    async def _launch(self) -> "async_api.Browser":
        program, driver = await self._program(), await self._started_driver()
        from playwright.async_api import Error

        try:
            return await driver.chromium.launch(
                executable_path=program,
                args=_FLAGS,
                ignore_default_args=["--disable-popup-blocking"],
                chromium_sandbox=self._has_sandbox,
                handle_sigint=False,  # after Ctrl-C, the pages under way may finish
            )
        except Error as error:
            _log.debug("The browser did not start.", exc_info=error)
            if not self._has_sandbox:
                cause = error.message.partition("\n")[0].removeprefix("BrowserType.launch: ")
                raise SearchcrawlerError(f"{program} does not start: {cause}. {_GET_BROWSER}") from None
        self._has_sandbox = False
        browser = await self._launch()
        _log.warning("Chromium's sandbox cannot run on this system, so pages are rendered without it.")
        return browser

    async def _discard(self, browser: "async_api.Browser") -> None:
        async with self._lock:
            if browser is self._browser:
                await self._stop()

    async def _stop(self) -> None:
        """The driver closes its browser, and kills one that does not answer."""
        driver, self._driver, self._browser = self._driver, None, None
        if driver:
            with suppress(Exception):  # it may have died
                await asyncio.wait_for(driver.stop(), _CLOSING_SECONDS)


async def _answers(browser: "async_api.Browser") -> bool:
    with suppress(Exception):  # Playwright raises a bare one when its driver has died
        async with asyncio.timeout(_CLOSING_SECONDS):
            await (await browser.new_browser_cdp_session()).detach()
            return True
    return False
