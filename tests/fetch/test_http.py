"""What a browser reads is read, and a body that is not whole is an error."""

import asyncio
import lzma
import random
import ssl
import tracemalloc
from contextlib import contextmanager

import pytest
import trustme
import uvloop

from searchcrawler.crawl.robots_cache import download_robots
from searchcrawler.fetch.client import Fetcher, FetchOptions
from searchcrawler.fetch.guard import Guard
from searchcrawler.fetch.result import FetchError
from tests.fetch.wire import (
    BROKEN,
    CLOSE,
    CODINGS,
    FRAMINGS,
    PAGE,
    PAUSE,
    SLOPPY,
    WireServer,
    chunked,
    coded,
    head,
    pack,
    sized,
    until_closed,
)

LIMIT = 1 << 20


class Client:
    def __init__(self, server, runner, tls):
        guard = Guard()
        guard.name(server.origin + "/")
        self.server, self.run, self.fetcher = server, runner.run, Fetcher(guard, {}, tls, 30)

    def get(self, path="/", limit=LIMIT, **options):
        options = FetchOptions(lambda _: limit, lambda: None, proxy="", **options)
        return self.run(self.fetcher.fetch(self.server.origin + path, {}, options))

    def error(self, path="/", **options):
        with pytest.raises(FetchError) as raised:
            self.get(path, **options)
        return raised.value

    def robots(self):
        return self.run(download_robots(self.server.origin, self.fetcher.fetch))


@contextmanager
def serving(answers, *, secure=False, loop=uvloop.new_event_loop):
    server_tls, client_tls = None, ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if secure:
        ca, server_tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        ca.issue_cert("127.0.0.1").configure_cert(server_tls)
        ca.configure_trust(client_tls)
    with WireServer(answers, server_tls) as server, asyncio.Runner(loop_factory=loop) as runner:
        client = Client(server, runner, client_tls)
        try:
            yield client
        finally:
            runner.run(client.fetcher.close())


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.mark.parametrize("name", CODINGS)
@pytest.mark.parametrize("framing", FRAMINGS)
def test_a_compressed_body_is_read_if_it_is_whole_and_retried_if_it_is_cut(name, framing):
    body, *lines = coded(name)
    cuts = {f"/{end}": framing(body[:end], *lines) for end in (2, 30, len(body) // 2, len(body) - 30)}
    whole = {"/": framing(body, *lines), "/tail": framing(body + b"\n<!-- cached -->", *lines)}
    with serving(whole | cuts) as client:
        assert all(client.get(path).body == PAGE for path in whole)
        assert all(client.error(path).is_transient for path in cuts)


@pytest.mark.parametrize("name", SLOPPY)
def test_a_sloppy_response_is_read_with_one_request_and_spoils_no_other(name):
    with serving({"/": SLOPPY[name], "/next": sized(b"Next")}) as client:
        assert client.get().body == PAGE
        assert client.get("/next").body == b"Next"
        assert client.server.asked == ["/", "/next"]


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_response_is_retried(name):
    with serving({"/": BROKEN[name]}) as client:
        assert client.error().reason == "interrupted"


@pytest.mark.parametrize("loop", [uvloop.new_event_loop, asyncio.new_event_loop])
@pytest.mark.parametrize("secure", [False, True])
def test_large_bodies_are_read_with_and_without_tls_on_both_event_loops(loop, secure):
    body = PAGE * 12
    answers = {f"/{n}": framing(body) for n, framing in enumerate(FRAMINGS)}
    answers |= {"/closed": [chunked(body), CLOSE], "/tail": [chunked(body) + b"tail", CLOSE]}
    with serving(answers, secure=secure, loop=loop) as client:
        assert all(client.get(path, limit=len(body)).body == body for path in answers)


def test_a_response_may_arrive_in_any_pieces():
    body, pick = b"<p>Short</p>" * 3, random.Random(1)
    for response in (
        sized(body, "X-A: 1"),
        head("Transfer-Encoding: chunked") + b"24\r\n%b\r\n0\r\n\r\n" % body,
    ):
        for split in (response.index(b"\r\n\r\n") + pick.randrange(4), len(response) - pick.randrange(1, 8)):
            with serving({"/": [response[:split], PAUSE, response[split:]]}) as client:
                assert client.get().body == body


def test_a_connection_is_kept_alive_after_every_kind_of_whole_response():
    answers = {
        "/sized": sized(b"One") + b"\r\n",
        "/chunked": chunked(b"Two"),
        "/same": head("Content-Length: 9", "Content-Encoding: gzip", status=304),
        "/none": head("Content-Encoding: gzip", status=204),
        "/empty": sized(b"", "Content-Encoding: gzip"),
    }
    with serving(answers | {"/head": head("Content-Length: 9", "Content-Encoding: br")}) as client:
        assert client.get("/head", method="HEAD").body == b""
        assert [client.get(path).body for path in answers] == [b"One", b"Two", b"", b"", b""]
        assert client.server.connections == 1


def test_bytes_that_come_late_on_a_kept_connection_cost_at_most_one_retry():
    with serving({"/": [sized(b"Page"), PAUSE, b"<!-- cached -->"]}) as client:
        reasons = []
        for _ in range(6):
            try:
                assert client.get().body == b"Page"
            except FetchError as error:
                reasons.append(error.reason)
        assert reasons in ([], ["interrupted"])


def test_an_unknown_coding_is_never_read_as_text():
    packed, pdf = lzma.compress(PAGE), b"%PDF-1.4" + bytes(range(256))
    answers = {"/": sized(packed, "Content-Encoding: xz"), "/pdf": sized(pdf, "Content-Encoding: binary")}
    with serving(answers | {"/robots.txt": sized(packed, "Content-Encoding: xz", type="")}) as client:
        assert client.error().detail == "its content coding 'xz' is unknown"
        assert client.get("/pdf").body == pdf
        with pytest.raises(FetchError, match="cannot be fetched"):
            client.robots()


@pytest.mark.parametrize("name", CODINGS)
def test_a_decompression_bomb_is_not_unpacked(name):
    with serving({"/": sized(*coded(name, bytes(24 * LIMIT)))}) as client:
        tracemalloc.start()
        try:
            assert client.error().reason == "too_large"
            assert tracemalloc.get_traced_memory()[1] < 12 * LIMIT
        finally:
            tracemalloc.stop()


def test_the_limits_hold_for_layers_that_give_no_text():
    empty_blocks = pack(b"")[:10] + b"\0\0\0\xff\xff" * LIMIT
    layered = PAGE
    for _ in range(6):
        layered = pack(layered)
    answers = {
        "/outer": chunked(empty_blocks, "Content-Encoding: gzip"),
        "/inner": sized(pack(empty_blocks), "Content-Encoding: gzip, gzip"),
        "/members": sized(pack(b"") * 20_000, "Content-Encoding: gzip"),
        "/layers": sized(layered, *["Content-Encoding: gzip"] * 6),
    }
    with serving(answers) as client:
        assert [client.error(path).reason for path in answers] == ["too_large"] * 3 + ["broken_file"]


@pytest.mark.parametrize("name", CODINGS)
def test_the_limit_is_exact_and_the_start_of_a_longer_body_can_be_kept(name):
    with serving({"/": chunked(*coded(name))}) as client:
        assert client.get(limit=len(PAGE)).body == PAGE
        assert client.error(limit=len(PAGE) - 1).reason == "too_large"
        assert client.get(limit=200_000, truncate=True).body[:200_000] == PAGE[:200_000]


@pytest.mark.parametrize("status", [301, 404, 503])
def test_a_status_counts_whatever_becomes_of_its_body(status):
    lines = ["Location: /new", "Content-Encoding: gzip"]
    answers = {
        "/short": [head(*lines, "Content-Length: 500", status=status) + b"Half", CLOSE],
        "/chunk": head(*lines, "Transfer-Encoding: chunked", status=status) + b"oops\r\n",
        "/coding": sized(b"Not gzip", *lines, status=status),
        "/cut": until_closed(pack(PAGE)[:500], *lines, status=status),
        "/tail": sized(b"", *lines, status=status) + b"Moved",
    }
    with serving(answers) as client:
        results = [client.get(path) for path in answers]
        assert {(result.status, result.header("location")) for result in results} == {(status, "/new")}


def test_half_a_robots_txt_is_no_answer_and_a_broken_404_means_no_rules():
    rules = b"User-agent: *\n" + PAGE[:2000] + b"\nDisallow: /private"
    answers = [
        until_closed(pack(rules)[:-30], "Content-Encoding: gzip"),
        sized(pack(pack(rules)), "Content-Encoding: gzip, gzip"),
        [head("Content-Length: 500", status=404), CLOSE],
    ]
    with serving({"/robots.txt": lambda count: answers[count - 1]}) as client:
        with pytest.raises(FetchError, match="ends early"):
            client.robots()
        assert [client.robots(), client.robots()] == [rules.decode(), ""]


def test_a_crawl_asks_again_for_a_page_and_a_sitemap_that_were_cut_once(user):
    def cut_once(body, *lines, **options):
        return lambda count: until_closed(body[: len(body) // 2] if count == 1 else body, *lines, **options)

    listed = b"<urlset><!--%b--><url><loc>/listed</loc></url></urlset>" % PAGE[3:30_000]
    answers = {
        "/": cut_once(*coded("gzip", PAGE + b"<a href=/linked>More</a><a href=/noise>More</a>"), 'ETag: "1"'),
        "/robots.txt": sized(b"Sitemap: /map.xml.gz"),
        "/map.xml.gz": cut_once(pack(listed[:50]) + pack(listed[50:]), type="application/gzip"),
        "/linked": sized(b"<p>wren one") + b"tail",
        "/listed": sized(b"<p>wren two", "Content-Length: 11"),
        "/noise": sized(lzma.compress(PAGE), "Content-Encoding: xz"),
    }
    with WireServer(answers) as server:
        user.crawl(server.origin)
    assert user.indexed() == ["/", "/linked", "/listed"]
    assert "'xz' is unknown" in user.why(server.origin + "/noise").reason
