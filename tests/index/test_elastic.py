import socket
import ssl
import threading
from contextlib import closing
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import trustme

from searchcrawler.analysis import analyzer as analysis
from searchcrawler.errors import NothingCrawled, SearchcrawlerError, StoreError, StoreUnavailable
from searchcrawler.extract.page import Page
from searchcrawler.index.clauses import Term
from searchcrawler.index.elastic import ElasticIndex, layout
from searchcrawler.index.elastic.access import API_KEY, PRIVATE_CA
from searchcrawler.index.elastic.server import Server
from searchcrawler.index.interface import IndexGone
from tests.index.backends import SITE, new_collection, page, server_url
from tests.index.gateway import gateway_to

OWL = Term("forms", "owl")


@pytest.fixture
def name(tmp_path):
    with new_collection("server", tmp_path) as collection:
        yield collection.name


@pytest.fixture(params=["elasticsearch client", "own client"])
def gateway(request):
    with gateway_to(server_url()) as gateway:
        gateway.as_elasticsearch = request.param == "elasticsearch client"
        yield gateway


@pytest.fixture
def server():
    with closing(Server(server_url())) as server:
        yield server


def test_a_server_that_is_away_is_one_line_without_the_password():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with pytest.raises(StoreUnavailable, match="does not answer") as error:
            ElasticIndex(f"http://me:hunter2@127.0.0.1:{unanswered.getsockname()[1]}", "test")
    assert "hunter2" not in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "url", ["127.0.0.1:9200", "http://", "http://me:hun/ter2@127.0.0.1:1", "http://127.0.0.1:port"]
)
def test_a_malformed_url_is_explained(url):
    with pytest.raises(SearchcrawlerError, match="must look like"):
        ElasticIndex(url, "test")


def test_a_web_server_is_not_mistaken_for_a_search_server(tmp_path):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.handle_request, daemon=True).start()
        with pytest.raises(StoreError, match="is not Elasticsearch"):
            ElasticIndex(f"http://127.0.0.1:{web.server_port}", "test")


def test_a_password_or_an_api_key_opens_a_guarded_server(gateway, name, monkeypatch):
    gateway.authorization = "Basic bWU6cEBzcw=="
    with pytest.raises(StoreError, match=f"{API_KEY}.*SEARCHQ_ELASTICSEARCH_URL"):
        ElasticIndex(gateway.url, name)
    with closing(ElasticIndex(gateway.url.replace("//", "//me:p%40ss@"), name, create=True)) as index:
        assert index.put([page("/a", "owl")]) == {}
        assert index.location == f"{gateway.url}/searchcrawler-{name}"
    gateway.authorization = "ApiKey c2VjcmV0"
    monkeypatch.setenv(API_KEY, "c2VjcmV0")
    with closing(ElasticIndex(gateway.url, name)) as index:
        assert len(index.visits([f"{SITE}/a"])) == 1


@pytest.mark.parametrize("as_elasticsearch", [True, False])
def test_a_private_ca_is_trusted_only_when_named(name, tmp_path, monkeypatch, as_elasticsearch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with gateway_to(server_url(), tls) as gateway:
        gateway.as_elasticsearch = as_elasticsearch
        with pytest.raises(StoreError, match=PRIVATE_CA):
            ElasticIndex(gateway.url, name)
        monkeypatch.setenv(PRIVATE_CA, str(tmp_path / "ca.pem"))
        with pytest.raises(NothingCrawled):
            ElasticIndex(gateway.url, name)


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


def test_a_page_that_the_server_refuses_fails_alone(gateway, name):
    with closing(ElasticIndex(gateway.url, name, create=True)) as index:
        refused = index.put([Page(url=f"{SITE}/a", lang="x" * 40_000), page("/b", "owl")])
        assert list(refused) == [f"{SITE}/a"]
        assert "refused" in refused[f"{SITE}/a"]
        assert index.counts().searchable == 1


def test_an_index_deleted_just_before_a_bulk_request_is_not_created_by_it(gateway, name):
    with closing(ElasticIndex(gateway.url, name, create=True)) as index:
        gateway.before = lambda path: "_bulk" in path and ElasticIndex(server_url(), name).destroy()
        with pytest.raises(IndexGone):
            index.put([page("/a", "owl")])
    with pytest.raises(NothingCrawled):
        ElasticIndex(server_url(), name)


def test_an_index_that_we_did_not_make_is_never_changed(server, name):
    server.call("indices.create", index=f"searchcrawler-{name}")
    try:
        with pytest.raises(StoreError, match="did not make"):
            ElasticIndex(server_url(), name, create=True)
        assert server.call("indices.get_mapping", index=f"searchcrawler-{name}*") == {
            f"searchcrawler-{name}": {"mappings": {}}
        }
    finally:
        server.call("indices.delete", index=f"searchcrawler-{name}")


def test_a_newer_format_is_refused(name, monkeypatch):
    ElasticIndex(server_url(), name, create=True).close()
    with monkeypatch.context() as older:
        older.setattr(layout, "FORMAT", 0)
        with pytest.raises(StoreError, match="Upgrade"):
            ElasticIndex(server_url(), name, create=True)


def test_a_change_of_analysis_asks_for_a_rebuild(name, monkeypatch):
    with closing(ElasticIndex(server_url(), name, create=True)) as index:
        index.put([page("/a", "owl")])
        monkeypatch.setattr(analysis, "VERSION", "another")
        with pytest.raises(StoreError, match="searchcrawler reindex"):
            index.stemmers()
        index.rebuild()
        assert (index.stemmers(), index.count([OWL])) == (["english"], [1])


def test_a_rebuild_cut_short_while_writes_are_blocked_is_mended_by_the_next(server, name):
    with gateway_to(server_url()) as gateway, closing(ElasticIndex(gateway.url, name, create=True)) as index:
        index.put([page("/a", "owl")])
        gateway.before = lambda path: "_aliases" in path and setattr(gateway, "is_away", True)
        with pytest.raises(StoreUnavailable):
            index.rebuild()
        gateway.before, gateway.is_away = lambda path: None, False
        with pytest.raises(StoreUnavailable, match="searchcrawler reindex"):
            index.put([page("/b", "owl")])
        index.rebuild()
        index.put([page("/b", "owl")])
        assert index.counts().searchable == 2
    assert len(server.call("indices.get", index=f"searchcrawler-{name}*")) == 1
