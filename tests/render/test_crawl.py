"""Whole crawls with `render`."""

import json
import os
import signal
import sys
from pathlib import Path

import pytest

from tests.render.conftest import app
from tests.render.processes import descendants, is_running
from tests.support.site import Reply, links, text
from tests.support.user import wait_until

ROUTER = "app.innerHTML = await (await fetch(`text/${location.hash.slice(2) || 'home'}.txt`)).text()"
VALVES = (
    '<h1>Valves</h1><p>Of brass.</p><h2 id="air"><a href="#/valves?id=air">Air</a></h2><p>Bleed the {}.</p>'
)
MINE = """
class Notes:
    def process_response(self, request, response):
        if b"Of brass" in response.body:
            print("a middleware saw", response.url, response.flags)
        return response

    def process_spider_input(self, response):
        pass
"""


def _no_browser(user):
    return {"PATH": str(Path(sys.executable).parent), "PLAYWRIGHT_BROWSERS_PATH": str(user.folder)}


def test_routes_are_pages_from_the_crawl_to_the_hit_the_refresh_and_the_backup(user, serve, chromium):
    site = serve(
        {
            "/": Reply(app(ROUTER), headers={"ETag": '"shell"'}),
            "/text/home.txt": "<h1>Start</h1>" + links("#/valves", "#/gone", "#/", "/static", "/empty"),
            "/text/valves.txt": Reply(VALVES.format("radiator"), wait=2),
            "/static": Reply(
                "<p>A plumber.</p><script src=/unused.js></script>", headers={"ETag": '"static"'}
            ),
            "/empty": app(""),
        }
    )
    (user.folder / "mine.py").write_text(MINE)
    mine = {
        "env": {"PYTHONPATH": "."},
        "settings": {
            "DOWNLOADER_MIDDLEWARES": '{"mine.Notes": 900}',
            "SPIDER_MIDDLEWARES": '{"mine.Notes": 900}',
            "COMPONENT_TIMEOUT": 1,
            "RENDER_TIMEOUT": 90,
        },
    }
    route = f"{site.url}#/valves"
    assert f"a middleware saw {route} ['rendered']" in user.crawl(site.url, render="true", **mine)
    assert user.indexed() == ["/", "/#/valves", "/static"]
    assert site.count("/unused.js") == 0
    assert json.loads(user.run("searchq", "--json", "radiator"))["hits"][0]["link"] == f"{route}?id=air"
    whys = [user.why(url) for url in (route, f"{site.url}#/gone", f"{site.url}empty")]
    assert [why.status for why in whys] == ["indexed", "gone", "failed"]
    assert whys[1].reason == "Its scripts found no such page."
    assert "could not render it: it stayed empty" in whys[2].reason

    site.seen.clear()
    assert "playwright install" in user.crawl(site.url, env=_no_browser(user), status=2)
    assert site.seen == []

    site.pages["/text/valves.txt"] = VALVES.format("boiler")
    assert "1 changed" in user.crawl(site.url, **mine)  # the seed remembers render
    assert user.finds("boiler") == ["/#/valves"]
    assert [seen.path for seen in site.seen if seen.status == 304] == ["/static"]

    (user.folder / "pages.jsonl").write_text(user.run("searchcrawler", "export").partition("Exported")[0])
    user.run("searchcrawler", "delete", "--yes", route)
    assert user.indexed() == ["/", "/static"]
    user.run("searchcrawler", "import", "pages.jsonl")
    assert user.indexed() == ["/", "/#/valves", "/static"]


def test_always_renders_a_seed_with_a_route_at_the_pace_of_its_host(user, serve, chromium):
    page = app(ROUTER, "<p>Enough text of its own.</p>")
    site = serve({"/": page, "/text/a.txt": links("#/b", "#/c"), "*": text("more")})
    user.crawl(f"{site.url}#/a", render="always", delay=0.4, settings={"RENDER_TIMEOUT": 90})
    assert user.indexed() == ["/#/a", "/#/b", "/#/c"]
    assert site.least_gap() > 0.3


def test_the_browsers_of_two_workers_share_a_hosts_delay(user, serve, chromium):
    routes = [f"#/{number}" for number in range(6)]
    page = app(f"await fetch(`more/${{location.hash.slice(2)}}x`); {ROUTER}")
    site = serve({"/": page, "/text/home.txt": links(*routes), "*": text("more")})
    options = {"render": "true", "delay": 0.5, "settings": {"RENDER_TIMEOUT": 90, "CONCURRENT_REQUESTS": 2}}
    for worker in [user.start_crawl(site.url, **options) for _ in range(2)]:
        worker.ends()
    assert user.indexed() == ["/", *(f"/{route}" for route in routes)]
    assert site.least_gap() > 0.3


def test_a_refresh_asks_again_for_the_text_of_a_route_before_it_removes_it(user, serve, chromium):
    home = "<h1>Start</h1>" + links("#/flaky", "#/withdrawn")
    site = serve(
        {"/": app(ROUTER), "/text/home.txt": home, "/text/withdrawn.txt": ["<p>Old news.</p>", None]}
    )
    site.pages["/text/flaky.txt"] = [Reply(status=503), "<p>Still here.</p>", None, "<p>Still here.</p>"]
    for indexed in (["/", "/#/flaky", "/#/withdrawn"], ["/", "/#/flaky"]):
        user.crawl(site.url, render="true", settings={"RENDER_TIMEOUT": 90})
        assert user.indexed() == indexed


def test_a_folder_is_rendered_from_its_files(user, serve, chromium):
    published, folder = serve({}), user.folder / "built"
    (folder / "text").mkdir(parents=True)
    (folder / "index.html").write_text('<div id="app"></div><script type="module" src="app.js?v=3"></script>')
    (folder / "app.js").write_text(ROUTER)
    (folder / "text/home.txt").write_text(links("#/valves"))
    (folder / "text/valves.txt").write_text(VALVES.format("radiator"))
    user.crawl(folder, base_url=published.url, render="true", deny="txt$", settings={"RENDER_TIMEOUT": 90})
    assert (user.finds("radiator"), published.seen) == (["/#/valves"], [])


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_no_browser_outlives_the_crawl(user, serve, chromium, ending):
    site = serve({"/": app("await fetch('/started'); for (;;);")})
    run = user.start_crawl(site.url, render="true", settings={"RENDER_TIMEOUT": 900})
    wait_until(lambda: site.count("/started"))
    started = descendants(run.process.pid)
    assert any("--type=renderer" in line for line in started.values())
    os.kill(run.process.pid, ending)
    wait_until(lambda: run.process.poll() is not None and not any(map(is_running, started)))
    assert "Traceback" not in run.output
    assert user.why(site.url).status in ("queued", "fetching")


def test_what_is_missing_is_named_before_any_request(user, serve):
    site = serve({})
    assert "playwright install" in user.crawl(site.url, render="true", env=_no_browser(user), status=2)
    (user.folder / "playwright.py").write_text("print('imported')\nraise ImportError")
    no_extra = {"PYTHONPATH": "."}
    assert '".[render]"' in user.crawl(site.url, render="true", env=no_extra, status=2)
    assert site.seen == []
    assert "imported" not in user.crawl(site.url, env=no_extra)
