"""What is particular to SQLite or to Redis."""

import sqlite3
from contextlib import closing

import pytest
import trustme
from redis import Redis

from searchcrawler.errors import StoreError, StoreUnavailable
from searchcrawler.frontier.records import Discovery, Outcome, Report, Status
from searchcrawler.frontier.redis import RedisFrontier
from searchcrawler.frontier.sqlite import SqliteFrontier
from tests.support.servers import RedisServer, free_port

HOME = Discovery(["https://a.test/"], 1, 0)


@pytest.fixture
def start_redis(tmp_path):
    servers = []

    def start_redis(*options, **more):
        servers.append(RedisServer(tmp_path, *options, **more))
        return servers[-1]

    yield start_redis
    for server in servers:
        server.kill()


def joined(url, params=None):
    frontier = RedisFrontier(url, params or {}, "docs", create=True)
    frontier.join("a")
    frontier.activate([1])
    frontier.admit([HOME])
    return frontier


def test_a_newer_sqlite_frontier_is_refused_untouched(tmp_path):
    SqliteFrontier(tmp_path, "docs", create=True).close()
    with closing(sqlite3.connect(tmp_path / "frontier.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    before = (tmp_path / "frontier.sqlite").read_bytes()
    with pytest.raises(StoreError, match=r"format 99.*Upgrade"):
        SqliteFrontier(tmp_path, "docs", create=True)
    assert (tmp_path / "frontier.sqlite").read_bytes() == before


def test_urls_that_share_a_key_stay_apart(tmp_path, monkeypatch):
    monkeypatch.setattr("searchcrawler.frontier.sqlite.steps.key_of", lambda url: 7)
    frontier = SqliteFrontier(tmp_path, "docs", create=True)
    for path in "abab":
        frontier.admit([Discovery([f"https://a.test/{path}"], 1, 0)])
    frontier.forget(["https://a.test/a"])
    assert [entry.url for entry in frontier.entries([Status.QUEUED])] == ["https://a.test/b"]
    assert frontier.entry("https://a.test/a") is None
    frontier.admit([Discovery(["https://a.test/c"], 2, 0)])
    assert frontier.entry("https://a.test/b").seed == 1


def test_a_damaged_sqlite_frontier_is_named(tmp_path):
    (tmp_path / "frontier.sqlite").write_text("not a database" * 100)
    with pytest.raises(StoreError, match=r"frontier\.sqlite is damaged"):
        SqliteFrontier(tmp_path, "docs")


def test_a_newer_redis_frontier_is_refused_untouched(start_redis):
    client = Redis.from_url((server := start_redis()).url)
    client.hset("searchcrawler:docs:meta", "format", 99)
    with pytest.raises(StoreError, match=r"format 99.*Upgrade"):
        RedisFrontier(server.url, {}, "docs", create=True)
    assert client.hgetall("searchcrawler:docs:meta") == {b"format": b"99"}


def test_only_the_collections_own_keys_are_touched(start_redis):
    client = Redis.from_url((server := start_redis()).url)
    client.set("theirs", 1)
    RedisFrontier(server.url, {}, "docs-2", create=True)
    frontier = joined(server.url)
    frontier.exchange("a", Report(), 5)
    others = {b"theirs", b"searchcrawler:docs-2:meta"}
    assert all(key.startswith(b"searchcrawler:docs:") for key in set(client.keys()) - others)
    frontier.destroy()
    assert set(client.keys()) == others


def test_a_page_costs_one_round_trip_however_many_links_it_has(start_redis):
    client = Redis.from_url((server := start_redis()).url)
    frontier = joined(server.url)
    [home] = frontier.exchange("a", Report(), 5).leases
    client.config_resetstat()
    found = Discovery([f"https://a.test/{n}" for n in range(500)], 1, 1, home.id)
    frontier.exchange("a", Report(found=[found], outcomes=[Outcome(home.id, Status.INDEXED)]), 5)
    assert client.info("commandstats")["cmdstat_evalsha"]["calls"] == 1


def test_after_redis_goes_back_in_time_a_page_is_not_finished_without_its_links(start_redis):
    server = start_redis()
    frontier = joined(server.url)
    [home] = frontier.exchange("a", Report(), 5).leases
    Redis.from_url(server.url).save()
    frontier.exchange("a", Report(found=[Discovery(["https://a.test/child"], 1, 1, home.id)]), 0)
    server.kill()
    with pytest.raises(StoreUnavailable):
        frontier.tally()
    server.start()
    grant = frontier.exchange("a", Report(outcomes=[Outcome(home.id, Status.INDEXED)]), 5)
    assert grant.lost
    assert [lease.url for lease in grant.leases] == [home.url]


def test_a_redis_that_lost_everything_says_how_to_keep_it(start_redis):
    frontier = joined((server := start_redis()).url)
    Redis.from_url(server.url).flushall()
    with pytest.raises(StoreError, match="appendonly"):
        frontier.exchange("a", Report(), 5)


def test_a_full_redis_changes_nothing_and_can_be_asked_again(start_redis):
    client = Redis.from_url((server := start_redis()).url)
    frontier = joined(server.url)
    client.config_set("maxmemory", 1)
    with pytest.raises(StoreUnavailable, match="refuses work"):
        frontier.exchange("a", Report(), 5)
    client.config_set("maxmemory", 0)
    grant = frontier.exchange("a", Report(), 5)
    assert (grant.lost, len(grant.leases)) == (False, 1)


@pytest.mark.parametrize(("as_set", "push"), [(False, "RPUSH"), (True, "SADD")])
def test_pushed_seeds_stay_in_their_list_or_set_until_dropped(start_redis, as_set, push):
    client = Redis.from_url((server := start_redis()).url)
    client.execute_command(push, "mine", "a", "b")
    options = {"create": True, "start_urls_key": "mine"}
    frontier = RedisFrontier(server.url, {}, "docs", start_urls_as_set=as_set, **options)
    assert sorted(frontier.pushed_seeds()) == sorted(frontier.pushed_seeds()) == [b"a", b"b"]
    frontier.drop_pushed([b"a"])
    assert frontier.pushed_seeds() == [b"b"]
    with pytest.raises(StoreError, match=f"REDIS_START_URLS_AS_SET={as_set}.*REDIS_START_URLS_KEY"):
        RedisFrontier(server.url, {}, "docs", start_urls_as_set=not as_set, **options).pushed_seeds()


def test_a_redis_that_evicts_is_refused(start_redis):
    with pytest.raises(StoreError, match="noeviction"):
        joined(start_redis("--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru").url)


def test_a_password_and_tls_with_a_private_ca_work(start_redis, tmp_path):
    ca = trustme.CA()
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    ca.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "server.pem")
    tls = ("--port", 0, "--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no")
    server = start_redis(*tls, "--requirepass", "s3cret", port_option="--tls-port")
    trust = {"ssl_ca_certs": str(tmp_path / "ca.pem")}
    frontier = joined(f"rediss://:s3cret@127.0.0.1:{server.port}", trust)
    assert frontier.entry("https://a.test/").status == Status.QUEUED
    assert "s3cret" not in frontier.location
    with pytest.raises(StoreError, match="refused the login") as refusal:
        joined(f"rediss://:wr0ng@127.0.0.1:{server.port}", trust)
    assert "wr0ng" not in str(refusal.value)
    with pytest.raises(StoreUnavailable, match="certificate"):
        joined(f"rediss://:s3cret@127.0.0.1:{server.port}")


@pytest.mark.parametrize(
    "form",
    [
        "redis://:s3cret@127.0.0.1:{}",
        "redis://127.0.0.1:{}?password=s3cret",
        "redis://:s3/cret@127.0.0.1:{}",
        "http://:s3cret@127.0.0.1:{}",
    ],
)
def test_no_error_shows_the_password(form):
    with pytest.raises(StoreError) as refusal:
        joined(form.format(free_port()))
    assert "s3" not in str(refusal.value)
    assert "cret" not in str(refusal.value)
