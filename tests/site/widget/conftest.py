import re
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.site.conftest import MARKUP, Server
from tests.support.site import Reply, Site, word
from tests.support.user import User

ROOT = Path(__file__).parents[3]
MANUAL = (ROOT / "docs/widget.md").read_text("utf-8")
_ESCAPED = MARKUP.replace("<", "&lt;")
_PAGES = {
    **{
        f"/birds/{n}": f"<title>Bird {word(n)}</title><p>This bird has feathers, {word(n)}.</p>"
        for n in range(12)
    },
    "/guide/kestrel": '<title>Kestrel</title><h1>Kestrel</h1><p>A small falcon.</p><h2 id="diet">Diet</h2>'
    "<p>It hovers above voles before it drops.</p>",
    "/guide/pillows": "<title>Pillows</title><p>Soft feathers.</p>",
    "/owl": "<title>🦉🦉 Owlet</title><p>🌙🌙🌙 The owlet sleeps in the café.</p>",
    "/swift": f"<title>Swift</title><p>It flies {'on and ' * 18}on, aloft.</p>",
    "/ar": '<html lang="ar"><title>APT: aptitude synaptic واجهات</title>'
    "<p>synaptic هو مدير حزم رسومي يقدم واجهة نظيفة.</p>",
    "/trap?a=%22%3E%FF": f"<title>Trap {_ESCAPED}</title><h1>Top</h1><p>First.</p>"
    f"""<h2 id='"><img src=x>'>{_ESCAPED}</h2><p>A booby {_ESCAPED} trap, {"w" * 150}.</p>""",
}


@pytest.fixture(scope="package")
def docs(tmp_path_factory):
    """A crawled site, and a server that allows its origin."""
    user = User(tmp_path_factory.mktemp("widget"))
    with closing(Site({**_PAGES, "/favicon.ico": Reply(status=204)})) as site:
        user.crawl(site.url)
        yield SimpleNamespace(user=user, site=site, server=Server(user, "--allow-origin", site.origin))
    user.leave()


class Reader:
    """A browser's page, on a site that has the widget."""

    def __init__(self, page, docs):
        self.page, self.site, self.server = page, docs.site, docs.server
        self.dialog, self.box = page.get_by_role("dialog"), page.get_by_role("combobox")
        self.hits, self.status = page.get_by_role("option"), page.get_by_role("status")
        self.button = page.get_by_role("button", name="Search", exact=True)
        self.requests = []
        page.on("request", lambda request: self.requests.append(request))

    def tag(self, attributes=""):
        return f'<script src="{self.server.url}widget.js" {attributes}></script>'

    def visit(self, head=None, body="", *, root='lang="en"', encoding="utf-8", headers=None):
        markup = (
            f'<!doctype html><html {root}><title>Host</title><meta name="viewport" content="width=device-width">'
            f"{self.tag() if head is None else head}<body><main><h1>Host</h1>{body}</main>"
        )
        self.site.pages["/host"] = Reply(
            markup.encode(encoding), type=f"text/html; charset={encoding}", headers=headers or {}
        )
        self.page.goto(f"{self.site.url}host")
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def search(self, query):
        """Returns once the answer is shown."""
        if not self.dialog.is_visible():
            self.press("Control+k")
        self.box.fill(query)
        expect(self.page.locator("dialog.busy")).to_have_count(0)

    def hold(self, query):
        """Types a query whose answer comes only when the route that is returned is continued."""
        held = []
        self.page.route(re.compile(rf"/api/search\?q={query}&"), lambda route: held.append(route))
        self.box.fill(query)
        while not held:
            self.page.wait_for_timeout(20)
        return held[0]


@pytest.fixture
def new_reader(browser, docs):
    """Fails its test on a script error, an alert or a request that leaves loopback."""
    faults, contexts = [], []

    def new_reader(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda r: r.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(r.url))
        return Reader(page, docs)

    yield new_reader
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def reader(new_reader):
    return new_reader()
