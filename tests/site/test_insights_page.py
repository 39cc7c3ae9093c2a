"""From a reader's clicks to the owner's page, in a real browser."""

import json
from contextlib import closing, contextmanager
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from searchcrawler.admin.query_log import Open, Search, today
from tests.site.accessibility import violations
from tests.site.conftest import MARKUP, Server, watched_page
from tests.site.test_events import events_in, log_of
from tests.support.site import Site, word
from tests.support.user import wait_until


@contextmanager
def logging(crawled, *options):
    server, log = Server(crawled.user, "--log-queries", *options), log_of(crawled.user)
    try:
        server.get("/health")
        yield server, log
    finally:
        server.run.kill()
        log.destroy()


def rows(page, heading):
    table = page.get_by_role("table", name=heading, exact=True)
    return [" ".join(text.split()) for text in table.locator("tbody tr").all_inner_texts()]


@pytest.fixture(scope="module")
def live(any_user):
    """A site that stays up, so that its hits can be opened."""
    pages = {
        f"/{'ab'[n % 2]}/{n}": f"<title>Bird {word(n)}</title><p>Feathers, {word(n)}.</p>" for n in range(12)
    }
    with closing(
        Site(pages | {"/kestrel": "<link rel=icon href=data:,><p>It hovers above voles.</p>"})
    ) as site:
        any_user.crawl(site.url)
        yield SimpleNamespace(user=any_user, url=site.url)


@pytest.mark.parametrize("has_scripts", [True, False])
def test_the_owner_sees_what_a_reader_searched_for_and_opened(browser, live, has_scripts):
    kestrel = f"{live.url}kestrel"
    with (
        logging(live) as (server, log),
        watched_page(browser, server, live.url, java_script_enabled=has_scripts) as page,
    ):

        def search(typed):
            page.locator("#q").fill("")
            page.locator("#q").press_sequentially(typed)
            with page.expect_navigation():
                page.keyboard.press("Enter")

        def follow(link):
            with page.expect_navigation():
                page.locator(link).first.click()

        page.goto("/")
        search("feathers")
        page.reload()
        follow("a[rel=next]")
        follow("a[rel=prev]")
        follow("main a[href*='filter=site']")
        follow("main a[href='?q=feathers']")
        search("Voles")
        follow(f"main a[href^='{kestrel}']")
        page.go_back()
        search("parking")
        wait_until(
            lambda: {Open("voles", kestrel), Search("parking", "", "", False, True)} <= set(events_in(log))
        )

        follow("footer a:text('Insights')")
        opened = f"voles Most opened: {kestrel[7:]} 1 1"
        assert rows(page, "Commonest queries") == ["feathers 0 1", "parking – 1", opened]
        assert (rows(page, "No results"), rows(page, "Nothing opened")) == (["parking 1"], ["feathers 1"])

        follow("main a:has-text('parking')")
        page.close()
        server.run.process.terminate()  # which writes what is pending
        server.run.process.wait(60)
        report = json.loads(live.user.run("searchcrawler", "insights", "--json"))
        assert (report["searches"], report["no_results"]) == (3, [{"query": "parking", "count": 1}])


@pytest.mark.parametrize(("scheme", "width"), [("light", 1000), ("dark", 320)])
def test_the_page_is_accessible_and_a_readers_text_stays_text(browser, crawled, scheme, width):
    hostile, looks = f"{MARKUP}\u202e&q={'w' * 300}", {"viewport": {"width": width, "height": 700}}
    with (
        logging(crawled) as (server, log),
        watched_page(browser, server, color_scheme=scheme, **looks) as page,
    ):
        page.goto("/insights")
        assert violations(page) == {}
        events = [
            Search(hostile, MARKUP, "", False, True),
            Search("falcon", "", "", False, True),
            Search("kestrle", "", MARKUP, True, True),
            Search("voles", "", "", True, True),
            Open("voles", f"{crawled.birds}kestrel"),
        ]
        log.add([(event, 1234) for event in events], today())
        page.reload()
        assert violations(page) == {}
        assert rows(page, "No results")[0].startswith(MARKUP + r"\u202e&q=")
        assert rows(page, "No results then, but some now") == ["falcon 1,234"]
        assert page.locator(f"a[href^='./?q={quote(hostile)}&site=']").count() == 1
        assert page.evaluate("document.documentElement.scrollWidth") <= width

        page.goto("/insights?limit=1&days=7")
        assert len(rows(page, "Commonest queries")) == 1
        with page.expect_navigation():
            page.get_by_role("link", name="Show more").first.click()
        assert len(rows(page, "Commonest queries")) == 4
        assert page.locator("[aria-current]").inner_text() == "7 days"


def test_another_origin_can_neither_write_the_log_nor_read_it(browser, crawled, serve):
    allowed, other = (serve({"/": "<title>Host</title>"}).url for _ in range(2))
    script = """async ([server, q]) => {
        const loaded = (path) => new Promise((done) => Object.assign(new Image(), {onerror: done, src: server + path}));
        await fetch(`${server}api/events?searched=1&q=${q}`, {method: "POST", mode: "no-cors"});
        await Promise.all([loaded("?q=image"), loaded("api/search?q=image")]);
        return fetch(`${server}insights`).then(() => "read", () => "refused");
    }"""
    with logging(crawled, "--allow-origin", allowed) as (server, log), browser.new_page() as page:
        for url, query in ((other, "other"), (allowed, "allowed")):
            page.goto(url)
            assert page.evaluate(script, [server.url, query]) == "refused"
        wait_until(lambda: events_in(log))
        assert [event.query for event in events_in(log)] == ["allowed"]


def test_the_page_exists_only_where_the_crawl_view_does(crawled):
    with logging(crawled, "--public-url", "https://docs.example/") as (server, _):
        assert server.get("/insights").status == 404
        assert "insights" not in server.get("/").text
