"""Which requests reach the query log."""

import secrets
from collections import Counter
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from searchcrawler.admin.query_log import Open, QueryLog, Search
from tests.site.conftest import Server
from tests.support.user import wait_until

ALLOWED = "https://docs.example"


def log_of(user):
    with user.stores() as stores:
        return QueryLog(stores.collection)


def events_in(log):
    return sum((Counter(dict(log.read(day))) for day in log.sizes()), Counter())


@pytest.fixture(scope="module")
def logging_server(crawled):
    server = Server(crawled.user, "--log-queries", "--allow-origin", ALLOWED)
    yield server
    server.run.kill()
    log_of(crawled.user).destroy()


@pytest.fixture
def logged(logging_server, crawled):
    """The server with an empty log, and a function that gives all that it has recorded."""
    log = log_of(crawled.user)
    log.clear()

    def events():
        last = Search(secrets.token_hex(8), "", "", False, True)
        logging_server.get("/", q=last.query)
        wait_until(lambda: last in events_in(log))
        return events_in(log) - Counter([last])

    return SimpleNamespace(get=logging_server.get, url=logging_server.url, events=events)


def test_the_page_and_the_api_record_a_query_in_one_spelling(logged):
    for typed in ("small falcon", "  Small\tFALCON ", "small\nfalcon"):
        logged.get("/", q=typed)
    logged.get("/", q="kestrle")
    logged.get("/api/search", q="kestrle", exact=1)
    logged.get("/", q="falcon", site="elsewhere.example")
    logged.get("/api/search", q="Zzzz OR yyyy")
    assert logged.events() == {
        Search("small falcon", "", "", True, True): 3,
        Search("kestrle", "", "kestrel", True, True): 1,
        Search("kestrle", "", "", False, False, exact=True): 1,
        Search("falcon", "elsewhere.example", "", False, True): 1,
        Search("zzzz OR yyyy", "", "", False, False): 1,
    }


def test_only_a_new_query_counts(logged):
    answers = [
        logged.get("/api/search", q="feath", typing=1),
        logged.get("/api/search", q="feath", typing="true"),
        logged.get("/api/suggest", q="feath"),
        logged.get("/opensearch/suggest", q="feath"),
        logged.get("/", q=" "),
        logged.get("/", method="HEAD", q="feathers"),
        logged.get("/", {"Sec-Purpose": "prefetch;prerender"}, q="feathers"),
        logged.get("/", {"Cache-Control": "max-age=0"}, q="feathers"),
        logged.get("/", q="feathers", page=2),
        logged.get("/api/search", q="feathers", page=2),
        logged.get("/", q="feathers", filter="type:html"),
        logged.get("/", q="feathers", sort="date"),
        logged.get("/", {"Referer": f"{logged.url}?q=feathers&page=2"}, q="feathers"),
        logged.get("/", {"Referer": f"{logged.url}insights?days=7"}, q="feathers"),
    ]
    assert {answer.status for answer in answers} == {200}
    logged.get("/", {"Referer": f"{logged.url}?q=feathers"}, q="falcon", filter="type:html")
    assert logged.events() == {Search("falcon", "", "", True, True, "type:html"): 1}


def test_only_a_stored_page_is_recorded_as_opened(logged, crawled):
    for url in ("kestrel", "kestrel#diet", "private", "missing"):
        assert logged.get("/api/events", method="POST", q="Voles", opened=crawled.birds + url).status == 204
    for url in ("javascript:alert(1)", "\x00", "http://["):
        assert logged.get("/api/events", method="POST", q="voles", opened=url).status == 204
    assert logged.events() == {Open("voles", f"{crawled.birds}kestrel"): 2}


def test_the_server_finds_out_whether_a_settled_query_has_results(logged):
    for asked in ({"q": "zzzz"}, {"q": "hove"}, {"q": "falcon", "site": "elsewhere.example"}):
        assert logged.get("/api/events", {"Origin": ALLOWED}, "POST", searched=1, **asked).status == 204
    assert logged.events() == {
        Search("zzzz", "", "", False, True): 1,
        Search("hove", "", "hovers", True, True): 1,
        Search("falcon", "elsewhere.example", "", False, True): 1,
    }


def test_another_web_page_cannot_write_to_the_log(logged):
    for headers in (
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "null", "Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        refusal = logged.get("/api/events", headers, "POST", q="spam", searched=1)
        assert refusal.status == 403 and "--allow-origin" in refusal.text
        logged.get("/api/search", headers, q="spam")
    logged.get("/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, q="spam")
    assert "Use POST" in logged.get("/api/events", q="spam", searched=1).text
    logged.get("/api/events", {"Origin": logged.url[:-1]}, "POST", q="own", searched=1)
    logged.get("/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, q="linked")
    assert {event.query for event in logged.events()} == {"own", "linked"}


def test_an_oversized_event_is_refused_unread(logged):
    for asked in ({"q": "x" * 1001}, {"q": "x", "opened": "x" * 5000}, {"q": "x", "site": "x" * 301}):
        assert "is too long" in logged.get("/api/events", method="POST", searched=1, **asked).text
    never_sent = {"Content-Length": "9000000000"}
    assert logged.get(f"/api/events?{urlencode({'q': 'x', 'searched': 1})}", never_sent, "POST").status == 413
    assert not logged.events()
