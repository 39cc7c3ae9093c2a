"""What the browser makes of a page."""

import asyncio
import os
import signal
import threading
from contextlib import suppress

import pytest

from searchcrawler.crawl.parser_process import ParseResult
from searchcrawler.crawl.rendering import needs_browser
from searchcrawler.fetch.result import FetchResult
from searchcrawler.urls.scope import Rules
from tests.render.conftest import app, document_of
from tests.render.processes import descendants
from tests.support.site import Reply, text

PROSE = "<p>" + "A sentence of a static page. " * 10 + "</p>"
SCRIPT = "<script src=a.js></script>"


@pytest.mark.parametrize(
    ("route", "html", "needs"),
    [
        ("", f"<div id=root></div>{SCRIPT}", True),
        ("", f"<iframe src=a></iframe>{SCRIPT}", True),
        ("", f'<div id="app">Fetching the manual</div>{SCRIPT}', True),
        ("", f'<h1>Prices</h1><div class="x" id="prices"></div>{SCRIPT}', True),
        ("", f"<h1>Prices</h1><price-list></price-list>{SCRIPT}", True),
        ("", f'<div id="app" class="wide">\n</div><footer>{PROSE}</footer>{SCRIPT}', True),
        ("", "<p>Redirecting</p><script>window.location.href = '/en/'</script>", True),
        ("#/guide", PROSE + SCRIPT, True),
        ("", f'{PROSE}<div id="comments"></div>{SCRIPT}', False),
        ("", f'<div id="app">{PROSE}</div>{SCRIPT}', False),
        ("", f"<p>Short.</p>{SCRIPT}", False),
        ("", "<div id=root></div>", False),
        ("", f'<meta http-equiv=refresh content="0;url=/b"><div id=root></div>{SCRIPT}', False),
    ],
)
def test_only_a_page_that_waits_for_its_scripts_needs_the_browser(route, html, needs):
    url, result = (
        f"https://example.com/{route}",
        FetchResult(200, {"content-type": ["text/html"]}, html.encode()),
    )
    parsed = ParseResult(document_of(url, result))
    assert needs_browser(url, Rules(render="true"), result, parsed) == needs
    assert not needs_browser(url, Rules(), result, parsed)


def test_a_page_is_taken_after_its_requests_timers_frames_and_dialogs(lab, serve):
    script = """
        alert("hello"); confirm("sure?");
        const say = (word) => app.append(word + " ");
        say(await (await fetch("/slow")).text());
        await new Promise((done) => setTimeout(done, 3000));
        say(await (await fetch("/next")).text());
        await new Promise(requestAnimationFrame);
        say("drawn");
        say(await new Promise((done) => { new Worker("/worker.js").onmessage = (event) => done(event.data); }));
        await new Promise((done) => { indexedDB.open("notes").onsuccess = done; });
        say("café \\ud800");"""
    site = serve(
        {
            "/": Reply(
                app(script, "<noscript>Enable JavaScript</noscript>").encode("cp1252"),
                type="text/html; charset=windows-1252",
                headers={"ETag": '"shell"'},
            ),
            "/slow": Reply("slow", wait=3),
            "/next": text("late"),
            "/worker.js": Reply(
                "fetch('/work').then((r) => r.text()).then(postMessage)", type="text/javascript"
            ),
            "/work": text("worked"),
        }
    )
    [result] = lab.render(site.url)
    assert document_of(site.url, result).page.text.startswith("slow late drawn worked café")
    assert b"<noscript" not in result.body
    assert "etag" not in result.headers
    assert site.count("/") == 1


def test_shadow_trees_are_read_in_the_order_shown(lab, serve):
    script = """customElements.define("x-card", class extends HTMLElement {
        constructor() { super(); this.attachShadow({ mode: "closed" }).innerHTML =
            "<h2><slot name=title></slot></h2><p>inside <a href=/more>more</a></p>" +
            "<slot></slot><slot name=no>spare</slot>"; }
    }); app.append(document.querySelector("x-card"));"""
    site = serve(
        {"/": app(script, "<x-card><p>body</p><b slot=title>Head</b><i slot=lost>unseen</i></x-card>")}
    )
    page = lab.page(site.url)
    assert page.text.split() == ["Head", "inside", "more", "body", "spare"]
    assert [link.url for link in page.links] == [f"{site.origin}/more"]


def test_a_page_that_never_rests_is_taken_as_it_is(lab, serve):
    ended = threading.Event()
    site = serve(
        {
            "/clock": app("let n = 0; setInterval(() => app.textContent = `tick ${n++}`, 50)"),
            "/poll": app(
                "app.append('polling'); for (let n = 0; ; n++) await fetch(`/news?${n}`).catch(() => {})"
            ),
            "/open": app("fetch('/never'); setTimeout(() => app.append('waiting'), 100)"),
            "/reload": app("app.append('again'); location.reload()"),
            "/never": lambda _: ended.wait(100) and "",
            "*": text("nothing"),
        }
    )
    urls = [site.origin + path for path in ("/clock", "/poll", "/open", "/reload")]
    results = lab.render(*urls, seconds=15)
    ended.set()
    words = [document_of(site.url, result).page.text.split()[0] for result in results]
    assert words == ["tick", "polling", "waiting", "again"]
    assert sum(path.startswith("/news") for path in site.paths) <= 100


def test_a_script_that_leaves_the_page_is_a_redirect(lab, serve):
    site = serve(
        {
            "/leave": app("setTimeout(() => location.replace('/new?a=1'), 1000)"),
            "/push": app("history.replaceState(0, '', '/login'); app.append('Sign in')"),
            "/hash": app("location.hash = '/home'; app.append('Home')"),
            "/state": app("history.replaceState(0, '', '?tab=1'); app.append('Tab')"),
            "/later": app("app.append('Stays')", '<meta http-equiv=refresh content="2;url=/new">'),
        }
    )
    results = lab.render(*(site.origin + path for path in ("/leave", "/push", "/hash", "/state", "/later")))
    locations = [result.location.removeprefix(site.origin) for result in results]
    assert locations == ["/new?a=1", "/login", "/hash#/home", "", ""]
    assert not [path for path in site.paths if path.startswith("/new")]


def test_a_seed_keeps_its_page_when_the_app_renames_it(lab, serve):
    site = serve(
        {"/": app("history.replaceState(0, '', '/en/home'); app.innerHTML = '<a href=news>News</a>'")}
    )
    assert [link.url for link in lab.page(site.url, is_seed=True).links] == [f"{site.origin}/en/news"]


def test_a_parameter_that_names_a_heading_is_a_section_and_no_page(lab, serve):
    guide = '<h2 id="setup"><a href="#/guide?id=setup">Setup</a></h2><a href="#/faq?id=why">Why</a>'
    shop = '<h2 id="offers"><a href="#/shop#offers">Offers</a></h2><a href="#/item?id=5">Kettle</a>'
    site = serve({"/": app(f"app.innerHTML = location.hash.startsWith('#/guide') ? `{guide}` : `{shop}`")})
    results = lab.render(*(f"{site.url}#/{route}" for route in ("guide", "shop", "guide?id=setup")))
    pages = [
        document_of(f"{site.url}#/{name}", one).page
        for name, one in zip(("guide", "shop"), results, strict=False)
    ]
    assert [[link.url.removeprefix(site.url) for link in page.links] for page in pages] == [
        ["#/faq"],
        ["#/item?id=5"],
    ]
    assert [page.sections[0].anchor for page in pages] == ["/guide?id=setup", "/shop#offers"]
    assert results[2].location == f"{site.url}#/guide?"


def test_a_route_that_does_not_exist_is_not_found(lab, serve):
    script = """const name = location.hash.slice(2);
        await fetch("/_sidebar.md");
        app.innerHTML = name == "unknown" ? "<h1>Page not found</h1>" : await (await fetch(`/${name}.md`)).text();"""
    site = serve(
        {
            "/": app(script),
            "/gone.md": Reply("Leider nichts", 404),
            "/short.md": "Short but there.",
            "/errors.md": f"<h1>404 Not Found</h1>{PROSE}",
        }
    )
    results = lab.render(*(f"{site.url}#/{name}" for name in ("gone", "unknown", "short", "errors")))
    assert [result.status for result in results] == [404, 404, 200, 200]


def test_a_page_that_stays_empty_says_what_it_lacked(lab, serve):
    site = serve(
        {
            "/robots.txt": text("User-agent: *\nDisallow: /static/"),
            "/forbidden": app("await import('/static/app.js')"),
            "/down": app("app.append((await fetch('/api')).ok ? 'Text' : 'Something went wrong')"),
            "/api": Reply(status=503),
        }
    )
    forbidden, down = lab.render(f"{site.origin}/forbidden", f"{site.origin}/down")
    assert (forbidden.reason, site.count("/static/app.js")) == ("render", 0)
    assert "/static/app.js" in forbidden.detail and "Disallow: /static/" in forbidden.detail
    assert down.is_transient and "503" in down.detail


def test_a_page_that_hangs_or_grows_costs_only_itself(lab, serve):
    site = serve(
        {
            "/hang": app("for (;;);"),
            "/grow": app("setInterval(() => app.append('word '.repeat(2000)), 1000)"),
            "/": app("app.append('fine')"),
        }
    )
    [hang] = lab.render(f"{site.origin}/hang", seconds=3)
    grow, fine = lab.render(f"{site.origin}/grow", site.url, size_limit=100_000)
    assert (hang.reason, grow.reason) == ("render", "render")
    assert "RENDER_TIMEOUT" in hang.detail and "100,000" in grow.detail
    assert document_of(site.url, fine).page.text == "fine"


def _killed_while_loading(lab, serve, victim):
    killed = threading.Event()
    script = "app.append(await (await fetch('/text')).text())"
    site = serve({"/": app(script), "/text": lambda _: killed.wait(90) and "back"})

    async def kill():
        while not site.count("/text"):
            await asyncio.sleep(0.05)
        for pid, line in descendants(os.getpid()).items():
            if victim in line:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        killed.set()

    return lab.render(site.url, beside=kill)[0]


def test_a_page_whose_process_crashes_fails(lab, serve):
    error = _killed_while_loading(lab, serve, "--type=renderer")
    assert error.reason == "render" and "crashed" in error.detail


@pytest.mark.parametrize("victim", ["--remote-debugging-pipe", "run-driver"])
def test_a_page_is_rendered_again_when_the_browser_dies_under_it(lab, serve, victim):
    assert b">back<" in _killed_while_loading(lab, serve, victim).body


def test_a_short_page_may_leave_its_application_empty_unless_something_went_wrong(lab, serve):
    pages = {
        "/beside": app("document.body.append('Closed on Sundays.')"),
        "/static": app("", "<p>Closed on Sundays.</p>"),
        "/waits": app("", "<p>Loading</p>"),
        "/raises": app("throw new Error('bad build')", "<header>Acme</header>"),
        "/lacks": app("import '/missing.js'", "<header>Acme</header>"),
    }
    site = serve(pages)
    beside, static, waits, raises, lacks = lab.render(*(site.origin + path for path in pages))
    assert [document_of(site.url, one).page.text for one in (beside, static)] == ["Closed on Sundays."] * 2
    assert waits.detail == "it stayed empty"
    assert raises.detail == "it stayed empty, and a script raised 'bad build'"
    assert "could not load" in lacks.detail


def test_a_frame_with_no_address_is_part_of_its_page(lab, serve):
    script = """
        app.innerHTML = `<iframe srcdoc="<p>given <a href='next'>on</a>"></iframe><iframe id=made></iframe>
            <iframe hidden srcdoc=unseen></iframe><iframe src=/framed></iframe>`;
        setTimeout(() => { made.contentDocument.body.textContent = "written"; }, 2000);"""
    site = serve({"/": app(script), "/framed": "<p>apart</p>"})
    page = lab.page(site.url)
    assert page.text.split() == ["given", "on", "written"]
    assert {link.url for link in page.links} == {f"{site.url}next", f"{site.url}framed"}
