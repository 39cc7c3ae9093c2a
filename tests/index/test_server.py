"""Connecting to a search server, and what is said when that fails."""

import datetime
import socket
import ssl
import sys
import threading
from contextlib import closing, suppress

import pytest
import trustme

from searchcrawler.errors import SearchcrawlerError, StoreError, StoreUnavailable
from searchcrawler.index.elastic import ElasticIndex
from searchcrawler.index.elastic.access import API_KEY, PRIVATE_CA
from searchcrawler.index.elastic.server import Server
from tests.index.backends import page
from tests.index.certificates import add_key_usage, ca_without_key_usage
from tests.support.site import Reply
from tests.support.user import wait_until

EVERYTHING = {"match_all": {}}


def ask(server):
    return server.count("searchcrawler-none*", EVERYTHING)


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    """Makes certificate files. Their CA is trusted unless another is given."""
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "trusted.pem")
    monkeypatch.setenv(PRIVATE_CA, str(tmp_path / "trusted.pem"))

    def certificate(host="127.0.0.1", ca=trusted, **options):
        ca.issue_cert(host, **options).private_key_and_cert_chain_pem.write_to_path(tmp_path / "issued.pem")
        return tmp_path / "issued.pem"

    return certificate


@pytest.fixture(params=["at the start", "later"])
def request_over_tls(request, nginx, certificate):
    """Makes a request through nginx. At the start one client asks every server; later it is the server's own."""
    url = f"https://{nginx.address}"
    if request.param == "at the start":
        yield lambda: Server(url)
        return
    nginx.start(certificate=certificate())
    with closing(Server(url)) as server:
        assert ask(server) == 0
        yield lambda: ask(server)


def test_a_server_that_is_away_is_one_line_without_the_password():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with pytest.raises(StoreUnavailable, match="does not answer") as error:
            Server(f"http://me:hunter2@127.0.0.1:{unanswered.getsockname()[1]}")
    assert "hunter2" not in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "url", ["127.0.0.1:9200", "http://", "http://me:hun/ter2@127.0.0.1:1", "http://127.0.0.1:port"]
)
def test_a_malformed_url_is_explained(url):
    with pytest.raises(SearchcrawlerError, match="must look like"):
        Server(url)


def test_an_api_key_of_two_lines_is_refused_without_being_shown(serve, monkeypatch):
    monkeypatch.setenv(API_KEY, "hunter\nhunter")
    with pytest.raises(SearchcrawlerError, match=f"{API_KEY} must be one line") as error:
        Server(serve({}).url)
    assert "hunter" not in str(error.value)


@pytest.mark.parametrize(
    "reply", ["<p>Welcome", Reply("{}", type="application/json"), Reply("x", type="image/png")]
)
def test_a_web_server_is_not_mistaken_for_a_search_server(serve, reply):
    with pytest.raises(StoreError, match="is not Elasticsearch"):
        Server(serve({"/": reply}).url)


def test_a_proxy_that_drops_the_product_header_is_named(serve):
    site = serve({"/": Reply('{"version": {"number": "8.19.0"}}', type="application/json")})
    with pytest.raises(StoreError, match="no X-Elastic-Product header"):
        Server(site.url)


def test_a_proxy_may_keep_the_security_api_to_itself(nginx):
    nginx.start("location /_security { default_type application/octet-stream; return 404 no; }")
    with closing(Server(f"http://{nginx.address}")) as server:
        assert ask(server) == 0


def test_a_host_name_that_does_not_resolve_is_named(request_over_tls, nginx, monkeypatch):
    def no_such_name(*args, **kwargs):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    nginx.kill()
    monkeypatch.setattr(socket, "getaddrinfo", no_such_name)
    with pytest.raises(StoreUnavailable, match=r"host name, 127\.0\.0\.1, does not resolve"):
        request_over_tls()


def test_https_sent_to_a_plain_port_is_named(request_over_tls, nginx):
    nginx.start()
    with pytest.raises(StoreError, match=r"does not use TLS\. Write http://"):
        request_over_tls()


def test_http_sent_to_the_tls_port_of_a_proxy_is_named(nginx, certificate):
    nginx.start(certificate=certificate())
    with pytest.raises(StoreError, match=r"expects TLS\. Write https://"):
        Server(f"http://{nginx.address}")


def test_a_certificate_for_another_name_is_named(request_over_tls, nginx, certificate):
    nginx.start(certificate=certificate("search.example"))
    with pytest.raises(StoreError, match=r"certificate is not for 127\.0\.0\.1"):
        request_over_tls()


def test_an_expired_certificate_is_named(request_over_tls, nginx, certificate):
    nginx.start(certificate=certificate(not_after=datetime.datetime(2020, 1, 1)))
    with pytest.raises(StoreError, match="certificate has expired"):
        request_over_tls()


def test_an_unknown_ca_is_named(request_over_tls, nginx, certificate):
    nginx.start(certificate=certificate(ca=trustme.CA()))
    with pytest.raises(StoreError, match=f"not from a known CA.*{PRIVATE_CA}"):
        request_over_tls()


def test_a_ca_without_key_usage_is_named_and_the_documented_command_repairs_it(
    request_over_tls, nginx, tmp_path, monkeypatch
):
    if sys.version_info < (3, 13):  # ask OpenSSL for the checks that later versions ask for
        wrap_socket = ssl.SSLContext.wrap_socket

        def strictly(context, *args, **kwargs):
            context.verify_flags |= ssl.VERIFY_X509_STRICT
            return wrap_socket(context, *args, **kwargs)

        monkeypatch.setattr(ssl.SSLContext, "wrap_socket", strictly)
    nginx.start(certificate=ca_without_key_usage(tmp_path))
    (tmp_path / "trusted.pem").write_bytes((tmp_path / "ca.pem").read_bytes())
    with pytest.raises(StoreError, match=r"Python 3\.13.*key usage"):
        request_over_tls()
    monkeypatch.setenv(PRIVATE_CA, str(add_key_usage(tmp_path)))
    with closing(Server(f"https://{nginx.address}")) as server:
        assert ask(server) == 0


@pytest.mark.parametrize(
    ("content", "problem"), [(None, "not a readable file"), ("text", "holds no certificate")]
)
def test_a_ca_file_that_cannot_be_used_is_named(serve, tmp_path, monkeypatch, content, problem):
    if content:
        (tmp_path / "ca.pem").write_text(content)
    monkeypatch.setenv(PRIVATE_CA, str(tmp_path / "ca.pem"))
    with pytest.raises(SearchcrawlerError, match=f"{PRIVATE_CA}.*{problem}"):
        Server(serve({}).url.replace("http", "https"))


def test_a_tls_handshake_that_is_cut_is_an_outage_and_not_a_matter_of_trust(request_over_tls, nginx):
    nginx.kill()
    with socket.create_server(("127.0.0.1", nginx.port)) as stopping:

        def hang_up():
            with suppress(OSError):
                while True:
                    with stopping.accept()[0] as connection:
                        connection.recv(1 << 16)

        threading.Thread(target=hang_up, daemon=True).start()
        with pytest.raises(StoreUnavailable, match="does not answer"):
            request_over_tls()
        stopping.shutdown(socket.SHUT_RDWR)


def test_a_busy_server_is_asked_again_and_an_outage_can_be_waited_out(gateway, name):
    with closing(ElasticIndex(gateway.url, name, create=True)) as index:
        gateway.busy_bulks = 1
        assert index.put([page("/a", "owl")]) == {}
        gateway.is_away = True
        with pytest.raises(StoreUnavailable):
            index.put([page("/b", "owl")])
        gateway.is_away = False
        index.put([page("/b", "owl")])
        assert (index.counts().searchable, gateway.busy_bulks) == (2, 0)


@pytest.fixture
def index_with_a_missing_shard(server, name):
    index = f"searchcrawler-{name}-halved"
    nodes = server.call("cluster.health")["number_of_data_nodes"]
    settings = {
        "number_of_shards": nodes + 1,
        "number_of_replicas": 0,
        "routing.allocation.total_shards_per_node": 1,
    }
    server.call("indices.create", index=index, body={"settings": settings}, wait_for_active_shards=0)
    wait_until(lambda: server.call("cluster.health", index=index)["active_shards"] == nodes)
    yield index
    server.call("indices.delete", index=index)


def test_an_answer_from_some_of_the_shards_never_passes_as_whole(server, index_with_a_missing_shard):
    index = index_with_a_missing_shard
    for request in (
        lambda: server.count(index, EVERYTHING),
        lambda: server.search(index, {"query": EVERYTHING}),
        lambda: server.documents(index, [str(n) for n in range(50)], ["url"]),
    ):
        with pytest.raises(StoreUnavailable, match="shards that failed or are unavailable"):
            request()


def test_a_shard_that_fails_a_request_is_noticed(server, name):
    both, query = f"searchcrawler-{name}-*", {"term": {"n": "owl"}}
    for kind in ("keyword", "long"):  # the query is an error on the second alone
        server.call(
            "indices.create",
            index=both.replace("*", kind),
            body={"mappings": {"properties": {"n": {"type": kind}}}},
        )
    try:
        with pytest.raises(StoreError, match="owl"):
            server.count(both, query)
        with pytest.raises(StoreUnavailable, match="shards that failed"):
            server.call("count", index=both, body={"query": query})
    finally:
        for kind in ("keyword", "long"):
            server.call("indices.delete", index=both.replace("*", kind))
