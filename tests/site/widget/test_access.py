"""Which pages may read the index, and what the dialog says when it cannot."""

import json

import pytest
from playwright.sync_api import expect

from tests.site.accessibility import violations
from tests.site.conftest import Server
from tests.support.site import Reply

PUBLIC = ["widget.js", "widget.json"]
API = ["api/search?q=falcon", "api/suggest?q=fal", "api/search?q=falcon&page=0", "api/page?url=x"]
OTHERS = ["", "?q=falcon", "opensearch/suggest?q=fal", "opensearch.xml", "openapi.json", "health"]
OWNERS = ["crawl", "insights", "metrics", "api/..%2Fcrawl", "api/%2e%2e/crawl"]


def statuses(reader, paths):
    """What the open page's scripts learn from each path: its status, or None."""
    script = "urls => Promise.all(urls.map(url => fetch(url).then(answer => answer.status, () => null)))"
    return reader.page.evaluate(script, [reader.server.url + path for path in paths])


def test_another_origin_is_told_the_fix_at_once_and_can_read_nothing(reader, serve):
    reader.site = serve({})
    reader.visit().button.click()
    expect(reader.status).to_contain_text("This site may not use the search server")
    reader.search("falcon")
    expect(reader.status.locator("code")).to_have_text(
        f"searchcrawler serve --allow-origin {reader.site.origin}"
    )
    assert not [request for request in reader.requests if "falcon" in request.url]
    assert not violations(reader.page)
    assert set(statuses(reader, API + OTHERS + OWNERS)) == {None}
    assert statuses(reader, PUBLIC) == [200, 200]


def test_an_allowed_origin_reads_the_api_and_its_errors_and_nothing_else(reader):
    assert statuses(reader.visit(), API[:3]) == [200, 200, 400]
    assert reader.server.get("/crawl").status == 200
    assert set(statuses(reader, OTHERS + OWNERS[:3])) == {None}
    assert 200 not in statuses(reader, OWNERS)
    reader.page.evaluate("searchcrawler.open('long '.repeat(300))")
    expect(reader.status).to_contain_text("The query is too long")


def test_what_any_page_may_load_is_the_same_for_every_collection_and_is_cached(docs, user):
    other = Server(
        user, "--title", "Secret plans", "--log-queries", "--allow-origin", "https://secret.example"
    )
    for path in PUBLIC:
        ours, theirs = (
            one.get(f"/{path}", {"Origin": "https://blog.example"}) for one in (docs.server, other)
        )
        assert ours.text == theirs.text
    script = other.get("/widget.js")
    assert script.text.isascii() and len(script.text) < 30_000
    assert other.get("/widget.js", {"If-None-Match": f"W/{script.headers['ETag']}"}).status == 304


def test_a_page_from_a_file_is_told_to_use_a_server(reader, tmp_path):
    (tmp_path / "index.html").write_text(reader.tag())
    reader.page.goto((tmp_path / "index.html").as_uri())
    reader.button.click()
    expect(reader.status).to_contain_text("opened as a file")


def test_a_content_policy_that_blocks_the_server_is_named(reader):
    reader.visit(headers={"Content-Security-Policy": "connect-src 'self'"}).search("falcon")
    expect(reader.status.locator("code")).to_have_text(f"connect-src {reader.server.url[:-1]}")


def test_a_server_that_is_down_is_told_from_one_that_refuses_and_may_come_back(reader, docs):
    reader.server = Server(docs.user, "--allow-origin", "*")
    reader.visit().search("falcon")
    expect(reader.hits).to_have_count(1)
    reader.server.run.kill()
    reader.search("owlet")
    expect(reader.status).to_have_text("The search server cannot be reached.")
    refusing = Server(docs.user, "--port", reader.server.port)
    reader.press("Enter")
    expect(reader.status).to_contain_text("--allow-origin")
    refusing.run.kill()


@pytest.mark.parametrize("reply", [Reply("Bad gateway", 502), Reply("Please log in")], ids=["error", "login"])
def test_a_proxy_that_answers_in_the_servers_place_is_no_refusal(reader, serve, reply):
    script = Reply(reader.server.get("/widget.js").text, type="text/javascript")
    reader.server = serve({"/widget.js": script, "*": reply})
    reader.visit().search("falcon")
    expect(reader.status).to_have_text("The search server cannot be reached.")


def test_an_index_that_cannot_be_read_is_a_503_that_the_dialog_can_see(reader, user, serve):
    broken = serve({"*": Reply(json.dumps({"error": "down"}), 500), "/": Reply("", 500)})
    env = {"SEARCHQ_ELASTICSEARCH_URL": broken.origin}
    reader.server = Server(user, "--allow-origin", reader.site.origin, env=env)
    reader.visit().search("falcon")
    expect(reader.status).to_have_text("Search is not available just now.")
    assert statuses(reader, API[:1]) == [503]
