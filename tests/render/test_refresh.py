"""A refresh of pages that need the browser."""

from tests.support.history import prose
from tests.support.site import Reply, links


def test_pages_that_no_longer_render_keep_their_stored_copies(user, serve, chromium):
    shell = '<div id="app"></div><script src="/app.js"></script>'
    script = f"app.textContent = 'drawn {prose('app')} ' + location.pathname"
    site = serve({"/": f"<p>Start</p>{links('/a', '/b')}", "/a": shell, "/b": shell})
    site.pages["/app.js"] = Reply(script, type="text/javascript")
    user.crawl(site.url, render="true", settings={"RENDER_TIMEOUT": 90})
    site.pages["/app.js"] = Reply("throw new Error('a bad release')", type="text/javascript")
    assert "Stale copies were kept of 2 pages" in user.crawl(site.url, settings={"RENDER_TIMEOUT": 90})
    assert [user.why(f"{site.origin}/{name}").searchable for name in "ab"] == [True, True]
    assert user.finds("drawn")
