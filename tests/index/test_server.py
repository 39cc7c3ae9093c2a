import socket
import ssl
import threading
from contextlib import closing
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import trustme

from searchcrawler.errors import NothingCrawled, SearchcrawlerError, StoreError, StoreUnavailable
from searchcrawler.index.elastic import ElasticIndex
from searchcrawler.index.elastic.access import API_KEY, PRIVATE_CA
from tests.index.backends import SITE, page, server_url
from tests.index.gateway import gateway_to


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
        threading.Thread(target=web.serve_forever, daemon=True).start()
        with pytest.raises(StoreError, match="is not Elasticsearch"):
            ElasticIndex(f"http://127.0.0.1:{web.server_port}", "test")
        web.shutdown()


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


def test_a_private_ca_is_trusted_only_when_named(name, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with gateway_to(server_url(), tls) as gateway:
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
