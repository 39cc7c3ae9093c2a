import json
import re
import shutil
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from tests.conftest import user_on
from tests.site import garden as garden_site
from tests.support.site import Site, text, word
from tests.support.user import wait_until

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
_ESCAPED = MARKUP.replace("<", "&lt;")


class Server:
    """A real `searchcrawler serve`."""

    def __init__(self, user, *options, env=None):
        self.run = user.start("searchcrawler", "serve", "--port", 0, *options, env=env)
        wait_until(lambda: "\n" in self.run.output)
        self.port = int(re.search(r":(\d+)/", self.run.output)[1])
        self.url = f"http://127.0.0.1:{self.port}/"

    def get(self, path, headers=None, method="GET", **query):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(
                method, path + (f"?{urlencode(query)}" if query else ""), headers=headers or {}
            )
            answer = connection.getresponse()
            return SimpleNamespace(status=answer.status, headers=answer.headers, text=answer.read().decode())

    def json(self, path, **query):
        answer = self.get(path, **query)
        assert answer.status == 200, answer.text
        return json.loads(answer.text)


def _crawl_and_serve(user):
    birds = {
        f"/{n}": f"<title>Bird {word(n)}</title><p>This bird has feathers, {word(n)}.</p>" for n in range(23)
    }
    birds |= {
        "/kestrel": '<title>Kestrel</title><h1>Kestrel</h1><p>A small falcon.</p><h2 id="diet">Diet</h2>'
        "<p>It hovers above voles before it drops.</p>",
        "/x?a=%22%3E%3Cimg%20src=x%3E&b=%27": f"<title>Trap {_ESCAPED}</title><h1>Top</h1><p>First.</p>"
        f"""<h2 id='"><img src=x>'>{_ESCAPED}</h2><p>A booby {_ESCAPED} trap, {"w" * 150}.</p>""",
        "/swift": f"<title>Swift</title><p>{'on and ' * 60}aloft {'on and ' * 60}on.</p>",
        "/missing": None,
        "/private": "<p>Hidden.</p>",
        "/robots.txt": text("User-agent: *\nDisallow: /private"),
    }
    with (
        closing(Site(birds)) as first,
        closing(Site({"/": "<title>Pillows</title><p>Soft feathers.</p>"})) as second,
    ):
        user.crawl(f"{first.url} {second.url}")
    return SimpleNamespace(user=user, birds=first.url, shop=second.url, server=Server(user))


@pytest.fixture(scope="session")
def crawled(request, tmp_path_factory):
    """Two sites, crawled and served once for all tests."""
    for user in user_on(request, tmp_path_factory.mktemp("reader"), "embedded"):
        yield _crawl_and_serve(user)


@pytest.fixture(scope="session")
def crawled_on_servers(request, tmp_path_factory):
    """The same with Redis and a search server."""
    for user in user_on(request, tmp_path_factory.mktemp("reader"), "servers"):
        yield _crawl_and_serve(user)


@pytest.fixture(params=["crawled", "crawled_on_servers"])
def any_crawled(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session", params=["embedded", "servers"])
def garden(request, tmp_path_factory):
    """The site of `garden.py`, which stays up. `logging` is a second server, which records queries."""
    for user in user_on(request, tmp_path_factory.mktemp("gardener"), request.param):
        with closing(Site(garden_site.pages())) as site:
            (user.folder / "searchcrawler.toml").write_text(garden_site.SETTINGS.format(url=site.url))
            user.crawl(site.url)
            server, logging = Server(user), Server(user, "--log-queries")
            yield SimpleNamespace(
                user=user, url=site.url, host=site.url[7:-1], server=server, logging=logging
            )


@pytest.fixture
def server(crawled):
    return crawled.server


def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    return program or pytest.skip(
        "needs a browser: put chromium on PATH, for example with `apt install chromium`"
    )


@pytest.fixture(scope="module")
def browser():
    program = chromium()
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program)) as browser,
    ):
        yield browser


def _is_fault(message):
    """The browser asks any site for an icon, at a moment of its own choosing."""
    return message.type == "error" and not message.location["url"].endswith("/favicon.ico")


@contextmanager
def watched_page(browser, server, *other_urls, **options):
    """Fails on a script error, a dialog, a breach of the content policy or a request to elsewhere."""
    faults, known = [], (server.url, *other_urls)
    with closing(browser.new_page(base_url=server.url, **options)) as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: _is_fault(message) and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(known) or faults.append(request.url))
        yield page
    assert not faults


@pytest.fixture
def page(browser, server):
    with watched_page(browser, server) as page:
        yield page
