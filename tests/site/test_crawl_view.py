"""The crawl view in a browser, while crawls run and end, and while servers go away."""

import re
import signal
import socket
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
from redis import Redis

from tests.admin.crawls import in_last_step
from tests.site.accessibility import violations
from tests.site.conftest import Server, watched_page
from tests.support.servers import RedisServer, Relay, free_port
from tests.support.site import Reply, links, tree

expect = pytest.importorskip("playwright.sync_api").expect
AGE = re.compile(r"These figures are \d+ s old")


@pytest.fixture
def view(browser):
    """Opens the view. A request may fail here, so only script errors count."""
    errors = []
    with ExitStack() as stack:

        def view(server, path="crawl"):
            page = stack.enter_context(closing(browser.new_page(base_url=server.url)))
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(path)
            return page

        yield view
    assert not errors


@pytest.fixture
def redis(user):
    """The user's own, which keeps its data when it is killed."""
    server = RedisServer(user.folder, "--appendonly", "yes")
    user.env["SEARCHQ_REDIS_URL"] = server.url
    yield server
    server.kill()


def assert_accessible(page):
    for scheme, width in (("dark", 360), ("light", 1000)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        assert violations(page) == {}
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def assert_state(page, state, *words):
    expect(page.locator("h1 .badge")).to_have_text(state, use_inner_text=True)
    for each in words:
        expect(page.get_by_role("main")).to_contain_text(each)
    assert_accessible(page)


def assert_old(page, cause):
    expect(page.locator("#notice")).to_contain_text(cause)
    expect(page.locator("#notice")).to_contain_text(AGE)
    expect(page.locator("#notice")).to_be_in_viewport()
    expect(page.locator("h1 .badge")).to_contain_text("was ", use_inner_text=True)


def assert_current(page):
    expect(page.locator("#notice")).to_have_text("")
    expect(page.locator("h1 .badge")).not_to_contain_text("was", use_inner_text=True)


def table(page, name):
    return page.get_by_role("group", name=name)


def test_it_shows_each_hosts_reasons_and_failed_urls_and_explains_a_url(browser, any_crawled):
    birds, server = any_crawled.birds, any_crawled.server
    assert server.json("/health") == {"status": "ok", "pages": 28}
    with watched_page(browser, server) as page:
        page.goto("/")
        page.get_by_role("link", name="Crawl status").click()
        assert_state(page, "complete")
        row = table(page, "Hosts").get_by_role("row", name=birds[7:-1]).first
        expect(row.get_by_role("cell")).to_have_text(["27", "0", "1", "1"])
        reasons = page.get_by_role("list", name=f"Reasons of {birds[7:-1]}").get_by_role("listitem")
        assert sorted(reasons.all_inner_texts()) == ["1 gone: not found", "1 skipped: robots.txt"]
        expect(table(page, "Failed URLs").get_by_role("link")).to_have_text([f"{birds}missing", birds])
        expect(page.get_by_role("link", name="What readers search for")).to_have_count(0)
        page.get_by_role("link", name=f"{birds}missing").click()
        expect(page.locator(".answer")).to_contain_text("answered 404")
        page.get_by_label("Why is this URL not indexed?").fill(f"{birds[7:]}private")
        page.keyboard.press("Enter")
        expect(page.locator(".answer")).to_contain_text("Disallow: /private")
        assert_accessible(page)


def test_opened_before_the_first_crawl_it_starts_by_itself_and_keeps_its_answer_current(user, serve, view):
    site = serve(tree(20))
    page = view(Server(user, "--log-queries"), f"crawl?url={site.url}p/4#why")
    expect(page.get_by_role("main")).to_contain_text("Nothing has been crawled yet")
    expect(page.get_by_role("link", name="What readers search for")).to_have_attribute("href", "./insights")
    assert_accessible(page)
    user.crawl(site.url, max_depth=1)
    expect(page.locator(".answer")).to_contain_text("more than max_depth=1 links away")
    page.get_by_label("Why is this URL").fill("half typed")
    user.crawl(site.url, max_depth=2)
    expect(page.locator(".answer")).to_contain_text("It can be found")
    user.run("searchcrawler", "delete", "--yes", f"{site.url}p/4")
    expect(page.locator(".answer")).to_contain_text("It was deleted")
    expect(page.get_by_label("Why is this URL")).to_have_value("half typed")
    expect(page.get_by_label("Why is this URL")).to_be_focused()


def test_figures_go_on_under_a_selection_and_a_focus_and_a_pause_says_so(user, serve, view):
    small, large = serve(tree(4)), serve(tree(2000), wait=0.3)
    user.crawl(small.url)
    page, name = view(Server(user)), small.url[7:-1]
    table(page, "Hosts").get_by_role("rowheader", name=name).click(click_count=3)
    crawl = user.start_crawl(large.url)
    # The larger host moves above the selected one.
    first = table(page, "Hosts").locator("tbody tr").first
    expect(first).to_contain_text(large.url[7:-1])
    indexed = first.get_by_role("cell").first
    expect(indexed).not_to_have_text(indexed.inner_text())
    assert page.evaluate("getSelection().toString()").strip() == name
    expect(table(page, "Hosts")).to_be_focused()
    expect(table(page, "Workers")).to_contain_text(str(crawl.process.pid))
    expect(page.get_by_role("img", name="queued")).to_be_visible()
    assert_state(page, "running")

    page.get_by_label("Keep up to date").uncheck()
    assert_old(page, "Updates are paused")
    crawl.kill()
    page.get_by_label("Keep up to date").check()
    assert_state(page, "unfinished", "it was killed", "to resume")


def test_it_says_when_serve_hangs_or_is_gone_and_recovers(user, serve, view):
    user.crawl(serve(tree(3)).url)
    server = Server(user)
    page = view(server)
    server.run.process.send_signal(signal.SIGSTOP)
    assert_old(page, "has not answered")
    server.run.process.send_signal(signal.SIGCONT)
    assert_current(page)
    server.run.kill()
    page.get_by_role("contentinfo").scroll_into_view_if_needed()
    assert_old(page, "cannot be reached")
    assert_accessible(page)
    user.start("searchcrawler", "serve", "--port", server.port)
    assert_current(page)


def test_it_says_when_redis_hangs_or_is_gone_also_after_a_reload_and_recovers(user, redis, serve, view):
    site, server = serve(tree(3)), Server(user)
    user.start_crawl(site.url, wait="true", settings={"STORE_PATIENCE": 300})
    page = view(server)
    assert_state(page, "idle", "1 worker waits for new seeds")
    expect(table(page, "Workers").get_by_role("cell").first).to_have_text("idle", use_inner_text=True)
    redis.send_signal(signal.SIGSTOP)
    assert_old(page, "Redis is not available")
    redis.send_signal(signal.SIGCONT)
    assert_current(page)

    redis.kill()
    assert_old(page, "Redis is not available")
    assert page.reload().status == 503
    expect(page.get_by_role("main")).to_contain_text("Crawls need it, and search does not")
    assert server.json("/api/search", q="about")["total"] == server.json("/health")["pages"] == 3
    assert_accessible(page)
    redis.start()
    assert_state(page, "idle")


def test_it_says_when_the_search_server_hangs_or_is_gone_and_recovers(
    fleet_user, search_server_url, serve, view
):
    place = urlsplit(search_server_url)
    if place.scheme != "http":
        pytest.skip("needs a search server without TLS, to put a relay before it")
    fleet_user.crawl(serve(tree(3)).url)
    relay = Relay((place.hostname, place.port))
    relayed = search_server_url.replace(f"{place.hostname}:{place.port}", f"127.0.0.1:{relay.port}")
    server = Server(fleet_user, env={"SEARCHQ_ELASTICSEARCH_URL": relayed})
    page = view(server)
    relay.stop()
    with socket.create_server(("127.0.0.1", relay.port)):  # takes connections, and never answers
        assert_old(page, "The search server is not available")
    assert server.get("/health").status == page.reload().status == 503
    expect(page.get_by_role("main")).to_contain_text("The search server is not available")
    relay.start()
    assert_state(page, "complete")
    assert server.json("/health")["pages"] == 3
    relay.stop()


def test_it_shows_how_each_run_ended_and_what_to_do(user, redis, serve, view):
    page, dead = view(Server(user)), f"http://127.0.0.1:{free_port()}/"
    user.crawl(dead, status=1)
    assert_state(page, "failed", "no seed gave a page", "connection refused")

    site = serve(tree(25))
    with in_last_step(user, site):
        assert_state(page, "running", "connection refused")
        user.run("searchcrawler", "stop")
    assert_state(page, "stopped", "to resume")
    expect(page.get_by_role("list", name=f"Reasons of {dead[7:-1]}")).to_contain_text("connection refused")

    for seed in (dead, site.url):
        user.run("searchcrawler", "delete", "--yes", "--site", seed)
    assert_state(page, "empty")
    with in_last_step(user, site):
        assert_state(page, "running", "taking its last steps")
    assert_state(page, "unfinished", "it was killed", "the last steps are not done")

    user.crawl(site.url)
    site.pages = {"*": Reply(status=404)}
    user.crawl(site.url, status=1)
    assert_state(page, "held", "confirm_removal=true", "25 stale copies")

    Redis.from_url(redis.url).flushall()
    assert_state(page, "lost", "Run the crawl again with its seeds")


def test_an_error_that_names_a_folder_is_shown_only_where_the_view_is_private(user, serve, view):
    (user.folder / "home" / user.env["SEARCHQ_COLLECTION"] / "link-pass.sqlite").mkdir(parents=True)
    user.crawl(serve(tree(2)).url, status=1)
    assert_state(view(Server(user)), "failed", "broke off with an error", "cannot write in")
    public = Server(user, "--public-url", "https://a.example/", "--crawl-view").get("/crawl").text
    assert "names the error" in public
    assert str(user.folder) not in public


def test_the_failed_urls_are_bounded_and_no_host_crowds_out_another(user, serve, view):
    many = serve({"/": "<p>Many.</p>" + links(*(f"/gone/{n}" for n in range(120)))})
    few = serve({"/": "<p>Few.</p>" + links("/a", "/b", "/gone"), "/a": "A." + links("/gone"), "/b": "B."})
    user.crawl(f"{many.url} {few.url}")
    page = view(Server(user))
    expect(table(page, "Failed URLs").get_by_role("rowheader")).to_have_count(100)
    expect(page.locator("#failed")).to_contain_text("And 21 more")
    row = table(page, "Failed URLs").get_by_role("row", name=f"{few.url}gone")
    expect(row.get_by_role("cell").get_by_role("link")).to_have_text([few.url, f"{few.url}a"])
