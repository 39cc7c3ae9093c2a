import asyncio
import shutil
import ssl
from tempfile import TemporaryDirectory

import pytest

from searchcrawler.crawl.parser_pool import ParserPool
from searchcrawler.crawl.plan import RunOptions
from searchcrawler.crawl.rendering import Renderer
from searchcrawler.crawl.subresources import PageRequest
from searchcrawler.extract import read
from searchcrawler.extract.options import ReadOptions
from searchcrawler.fetch.browser import Browser
from searchcrawler.fetch.client import Fetcher, FetchOptions
from searchcrawler.fetch.guard import Guard
from searchcrawler.fetch.result import FetchError
from searchcrawler.urls.scope import Rules
from tests.fetch.test_guard import LoopbackResolver


def app(script, body=""):
    return (
        f'<!doctype html><title>App</title><div id="app"></div>{body}<script type="module">{script}</script>'
    )


def document_of(url, result):
    return read(url, result.header("content-type"), result.body, ReadOptions(keeps_routes=True))


class Lab:
    """Renders in this process. Every name resolves to loopback, so nothing but a test's own servers is reached."""

    def __init__(self):
        self.run, self.browser, self.parsers = (runner := asyncio.Runner()).run, Browser(), ParserPool(60, 1)
        self._runner = runner

    def render(
        self, *urls, named=(), logins=None, headers=None, run=None, is_seed=False, beside=None, **limits
    ):
        """The result or the error of each URL. `beside` runs while they are rendered."""
        guard = Guard()
        for url in (*urls, *named):
            guard.name(url)
        fetcher = Fetcher(guard, logins or {}, ssl.create_default_context(), 300, LoopbackResolver())
        fetcher.headers |= headers or {}
        renderer = Renderer(
            fetcher, self.parsers, lambda: run or RunOptions(delay=0), **{"seconds": 90} | limits
        )
        renderer.browser = self.browser

        async def one(url):
            result = await fetcher.fetch(url, {}, FetchOptions(lambda _: 1 << 20, lambda: None))
            try:
                return await renderer.render(
                    PageRequest(url),
                    Rules(render="always"),
                    result,
                    document_of(url, result),
                    is_seed=is_seed,
                )
            except FetchError as error:
                return error

        async def all_of_them():
            try:
                return (await asyncio.gather(*map(one, urls), *([beside()] if beside else [])))[: len(urls)]
            finally:
                await fetcher.close()

        return self.run(all_of_them())

    def page(self, url, **options):
        [result] = self.render(url, **options)
        assert not isinstance(result, FetchError), result
        assert result.status == 200, result
        return document_of(url, result).page

    def close(self):
        self.run(self.browser.close())
        self.run(self.parsers.close())
        self._runner.close()


@pytest.fixture(scope="session")
def chromium():
    return shutil.which("chromium") or pytest.skip("needs chromium on PATH")


@pytest.fixture(scope="module")
def lab(chromium):
    with pytest.MonkeyPatch.context() as patch, TemporaryDirectory() as temporary:
        patch.setenv("TMPDIR", temporary)  # a browser that a test kills leaves its profile
        for name in ("http_proxy", "all_proxy"):
            patch.setenv(name, "")
        lab = Lab()
        yield lab
        lab.close()
