"""Pages that meet the request limit of a real proxy."""

import secrets
from contextlib import closing

import pytest

from searchcrawler.errors import StoreError
from searchcrawler.index.elastic import ElasticIndex
from searchcrawler.index.interface import Signals
from tests.index.backends import SITE, page
from tests.support.site import links

LIMIT = "client_max_body_size 100k;"


def words(kilobytes):
    """They become several times as much in a request."""
    return " ".join(secrets.token_hex(5) for _ in range(kilobytes * 90))


@pytest.fixture
def proxied(nginx, name):
    nginx.start(LIMIT)
    with closing(ElasticIndex(f"http://{nginx.address}", name, create=True)) as index:
        yield index


@pytest.fixture
def stored_before_the_limit(nginx, proxied):
    nginx.start()
    assert proxied.put([page("/large", words(100)), page("/small", "owl")]) == {}
    nginx.start(LIMIT)


def test_a_batch_is_split_and_only_the_pages_that_cannot_fit_fail(proxied):
    refused = proxied.put([page(f"/{n}", words(100 if n in (0, 11) else 5)) for n in range(20)])
    assert sorted(refused) == [f"{SITE}/0", f"{SITE}/11"]
    assert "client_max_body_size" in refused[f"{SITE}/0"]
    assert proxied.counts().searchable == 18


def test_later_batches_are_sent_in_pieces_that_fit(nginx, proxied, tmp_path):
    log = tmp_path / "statuses"
    nginx.start(f"{LIMIT} access_log {log};")
    assert proxied.put([page(f"/{n}", words(5)) for n in range(40)]) == {}
    refusals = log.read_text().count('" 413 ')
    assert proxied.put([page(f"/more/{n}", words(3)) for n in range(40)]) == {}
    assert log.read_text().count('" 413 ') == refusals > 0


def test_a_page_that_no_longer_fits_keeps_its_old_signals(proxied, stored_before_the_limit, caplog):
    signals = {f"{SITE}/{path}": Signals(popularity=1) for path in ("large", "small")}
    assert proxied.put_signals(signals) == 1
    assert f"{SITE}/large keeps its old link signals" in caplog.text
    assert proxied.counts().searchable == 2


def test_a_rebuild_names_the_page_that_no_longer_fits_and_loses_nothing(
    nginx, proxied, stored_before_the_limit
):
    with pytest.raises(StoreError, match=f"Cannot copy {SITE}/large.*client_max_body_size"):
        proxied.rebuild()
    assert proxied.put([page("/new", "owl")]) == {}
    nginx.start()
    proxied.rebuild()
    assert proxied.counts().searchable == 3


def test_a_crawl_reports_the_page_that_cannot_fit_and_stores_the_rest(nginx, name, user, serve):
    nginx.start(LIMIT)
    user.env |= {"SEARCHQ_ELASTICSEARCH_URL": f"http://{nginx.address}", "SEARCHQ_COLLECTION": name}
    site = serve({"/": "Home" + links("/large", "/small"), "/large": words(100), "/small": "owl"})
    user.crawl(site.url, delay=0)
    assert user.indexed() == ["/", "/small"]
    assert "client_max_body_size" in user.run("searchcrawler", "why", f"{site.url}large")
