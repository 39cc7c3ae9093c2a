"""Real workers that share a real Redis and a real search server."""

import json
from collections import Counter
from urllib.parse import urlsplit

import pytest
from redis import Redis

from tests.support.servers import RedisServer, Relay, free_port
from tests.support.site import redirect, text, tree, word
from tests.support.user import wait_until


def start_fleet(user, seed, size=3, **options):
    """Each worker has a home of its own, as on another machine."""
    homes = [user.env["SEARCHQ_HOME"], *(str(user.folder / f"machine{n}") for n in range(1, size))]
    first = user.start_crawl(seed, **options)
    wait_until(lambda: "Crawling" in first.output)
    return [first, *(user.start_crawl(env={"SEARCHQ_HOME": home}) for home in homes[1:])]


def workers_of(user):
    with user.stores() as stores:
        return stores.frontier.workers()


@pytest.fixture
def own_redis(user, tmp_path):
    server = RedisServer(tmp_path, "--appendonly", "yes")
    user.env["SEARCHQ_REDIS_URL"] = server.url
    yield server
    server.kill()


def test_three_workers_lose_no_page_when_one_is_killed(fleet_user, serve):
    site = serve(tree(600), wait=0.8)
    runs = start_fleet(fleet_user, site.url, concurrency=8)
    wait_until(lambda: len(workers_of(fleet_user)) == 3)
    wait_until(lambda: any(w.leases and f"-{runs[2].process.pid}-" in w.name for w in workers_of(fleet_user)))
    runs.pop().kill()
    site.wait = 0
    for run in runs:
        assert "is complete" in run.ends()
    assert fleet_user.finds("about") == sorted(site.pages)


def test_three_workers_are_as_polite_as_one_and_all_stop_when_told(fleet_user, serve):
    delayed = serve(tree(500))
    asked = serve({**tree(500), "/robots.txt": text("User-agent: *\nCrawl-delay: 1")})
    slow = serve(tree(500, fan_out=50), wait=2)
    runs = start_fleet(fleet_user, f"{delayed.url} {asked.url} {slow.url}", delay=0.5, concurrency=2)
    wait_until(lambda: len(workers_of(fleet_user)) == 3)
    so_far = len(delayed.paths)
    wait_until(lambda: len(delayed.paths) > so_far + 12)
    assert len(fleet_user.status()["workers"]) == 3
    assert "Stopped 3 workers" in fleet_user.run("searchcrawler", "stop")
    assert all("Stopped" in run.ends() for run in runs)
    assert delayed.least_gap() > 0.5 * 0.8  # a busy worker may send a little after it noted the time
    assert asked.least_gap() > 1 * 0.8
    assert slow.most_in_flight == 2
    assert len(delayed.paths) > len(slow.paths)
    assert [site.count("/robots.txt") for site in (delayed, asked, slow)] == [1, 1, 1]
    assert len(fleet_user.indexed()) == len(delayed.paths + asked.paths + slow.paths)


def test_workers_on_one_machine_share_the_embedded_index_a_limit_and_cookies(user, own_redis, serve):
    site = serve({}, wait=0.8)
    pages = tree(400)
    site.pages = {
        "*": lambda seen: (
            pages[seen.path] if seen.headers["Cookie"] else redirect(seen.path, Set_Cookie="a=1; Path=/")
        )
    }
    first = user.start_crawl(site.url, max_pages=300, contact="first")
    wait_until(lambda: site.paths)
    second = user.start_crawl(contact="second")
    stranger = user.start_crawl(env={"SEARCHQ_HOME": str(user.folder / "elsewhere")})
    assert "same SEARCHQ_ELASTICSEARCH_URL" in stranger.ends(2)
    wait_until(lambda: any("second" in seen.headers["User-Agent"] for seen in site.seen))
    site.wait = 0
    assert "Reached max_pages" in first.ends()
    second.ends()
    assert len(user.finds("about")) == 300


def test_a_restart_of_redis_loses_no_page(user, own_redis, serve):
    site = serve(tree(500), wait=0.02)
    run = user.start_crawl(site.url)
    wait_until(lambda: len(site.paths) > 100)
    own_redis.kill()
    wait_until(lambda: "Waiting up to" in run.output)
    own_redis.start()
    assert "is complete" in run.ends()
    assert user.indexed() == sorted(site.pages)


def test_when_redis_stays_away_the_worker_fails_and_the_next_run_resumes(user, own_redis, serve):
    site = serve(tree(300), wait=0.02)
    run = user.start_crawl(site.url, settings={"STORE_PATIENCE": 1})
    wait_until(lambda: len(site.paths) > 50)
    own_redis.kill()
    assert "Cannot reach Redis" in run.ends(1)
    own_redis.start()
    user.crawl(site.url)
    assert user.indexed() == sorted(site.pages)


def test_an_outage_of_the_search_server_loses_no_page(fleet_user, search_server_url, serve):
    server = urlsplit(search_server_url)
    relay = Relay((server.hostname, server.port))
    relayed = {
        "SEARCHQ_ELASTICSEARCH_URL": search_server_url.replace(
            f"{server.hostname}:{server.port}", f"127.0.0.1:{relay.port}"
        )
    }
    site = serve(tree(700), wait=0.03)
    run = fleet_user.start_crawl(site.url, env=relayed, settings={"STORE_PATIENCE": 4})
    wait_until(lambda: len(site.paths) > 60)
    relay.stop()
    wait_until(lambda: "Waiting up to" in run.output)
    relay.start()
    wait_until(
        lambda: fleet_user.why(site.origin + site.paths[-1]).status != "indexed" and len(site.paths) > 350
    )
    relay.stop()
    assert "Nothing is lost" in run.ends(1)
    site.wait = 0
    fleet_user.crawl(site.url)
    assert fleet_user.finds("about") == sorted(site.pages)


def test_a_waiting_worker_takes_the_seeds_that_others_push(user, own_redis, serve):
    first, second = serve(tree(5)), serve(tree(5))
    client = Redis.from_url(own_redis.url)
    run = user.start_crawl(wait="true", max_depth=1)
    wait_until(lambda: "Waiting for new seeds" in run.output)
    client.lpush("web:start_urls", first.url, "ftp://no", json.dumps({"url": second.url, "meta": {}}))
    wait_until(lambda: "8 new" in run.output)
    client.lpush("web:start_urls", first.url)
    wait_until(lambda: run.output.count("is complete") == 2)
    assert "4 pages in" in run.output
    assert (Counter(first.paths)["/"], Counter(second.paths)["/"]) == (2, 1)
    user.run("searchcrawler", "stop")
    assert "A pushed seed was dropped" in run.ends()
    assert client.llen("web:start_urls") == 0


def test_a_crawl_of_its_own_seeds_leaves_pushed_ones_for_a_worker_without(user, own_redis, serve):
    public, intranet = serve(tree(30), wait=0.2), serve(tree(2))
    client = Redis.from_url(own_redis.url)
    client.lpush("web:start_urls", intranet.url)
    assert "30 new" in user.crawl(public.url)
    assert intranet.seen == []
    assert "2 new" in user.crawl(collection="intranet")
    assert client.llen("web:start_urls") == 0


def test_servers_given_as_settings_are_remembered_without_secrets(user, search_server_url, serve, tmp_path):
    redis, site = RedisServer(tmp_path, "--requirepass", "s3cret"), serve(tree(3))
    with_password = redis.url.replace("//", "//:s3cret@")
    try:
        user.crawl(site.url, settings={"REDIS_URL": with_password})
        settings = {
            "REDIS_URL": redis.url,
            "REDIS_PARAMS": '{"password": "s3cret"}',
            "ELASTICSEARCH_URL": search_server_url,
        }
        assert "switch_index=true" in user.crawl(site.url, settings=settings, status=2)
        user.crawl(site.url, settings=settings, switch_index="true")
        assert f"{site.origin}/p/2" in user.run("searchq", word(2))
        assert "SEARCHQ_REDIS_URL" in user.run("searchcrawler", "status", status=2)
        assert not [
            file
            for file in (tmp_path / "home").rglob("*")
            if file.is_file() and b"s3cret" in file.read_bytes()
        ]
        user.env["SEARCHQ_REDIS_URL"] = with_password
        with user.stores() as stores:
            assert stores.index.location.startswith("http")
            assert stores.index.counts().searchable == 3
            stores.index.destroy()
    finally:
        redis.kill()


@pytest.mark.parametrize("setting", ["REDIS_URL=redis", "ELASTICSEARCH_URL=http"])
def test_a_server_that_is_away_at_the_start_is_one_line_without_its_password(user, setting):
    address = f"127.0.0.1:{free_port()}"
    output = user.run(
        "scrapy",
        "crawl",
        "web",
        "-a",
        f"seed=http://{address}/",
        "-s",
        f"{setting}://me:s3cret@{address}",
        status=1,
    )
    assert output.count("\n") == 1
    assert address in output
    assert "s3cret" not in output
