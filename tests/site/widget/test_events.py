"""What the widget reports to the query log."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.site.conftest import Server
from tests.support.user import wait_until


@pytest.fixture(scope="module")
def logging_server(docs):
    server = Server(docs.user, "--log-queries", "--allow-origin", docs.site.origin)
    yield server
    server.run.kill()


def reported(reader):
    """The events so far. One more search first lets those on their way arrive."""
    reader.search("swift")
    return [dict(parse_qsl(urlsplit(r.url).query)) for r in reader.requests if "/api/events" in r.url]


def test_with_the_log_off_nothing_is_reported(reader):
    reader.visit().search("voles")
    reader.press("Control+Enter", "Escape")
    assert reported(reader) == []


def test_a_settled_query_is_reported_once_and_keystrokes_never(reader, logging_server):
    reader.server = logging_server
    reader.page.clock.set_fixed_time(0)
    reader.visit()
    for typed in ("p", "pa", "parl", "par", "parking"):
        reader.search(typed)
    reader.press("Enter", "Escape", "Control+k", "Escape")
    reader.search("vol")
    reader.press("Control+Enter")
    reader.hits.click(button="middle")
    link = f"{reader.site.url}guide/kestrel#diet"
    assert reported(reader) == [
        {"q": "parking", "searched": "1"},
        {"q": "vol", "searched": "1", "opened": link},
        {"q": "vol", "opened": link},
    ]


def test_results_that_were_read_count_unless_the_reader_types_on(reader, logging_server):
    reader.server = logging_server
    reader.page.clock.set_fixed_time(0)
    reader.visit()
    for minute, typed in enumerate(("gar", "garage", "garag")):
        reader.page.clock.set_fixed_time(60 * minute)
        reader.search(typed)
    assert reported(reader) == [{"q": "garage", "searched": "1"}]


def test_the_owner_learns_of_a_miss_and_an_opened_hit_though_the_page_is_left(reader, docs, logging_server):
    def insights():
        return json.loads(docs.user.run("searchcrawler", "insights", "--json"))

    reader.server = logging_server
    site = f"{reader.site.url[7:]}guide/"
    reader.visit(reader.tag(f'data-site="{site}"'), headers={"Referrer-Policy": "no-referrer"}).search(
        "owlet"
    )
    expect(reader.status).to_have_text("No results for owlet.")
    reader.visit().search("pillows")
    reader.press("Enter")
    reader.page.wait_for_url("**/pillows")
    wait_until(lambda: "guide/pillows" in json.dumps(insights()))
    assert ("owlet", 1) in [(row["query"], row["count"]) for row in insights()["no_results"]]
