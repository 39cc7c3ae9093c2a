"""One server, while its collection is crawled, rebuilt, deleted or out of reach."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from tests.site.conftest import Server
from tests.support.servers import Relay, free_port
from tests.support.site import tree


def add_page(user, text, env=None):
    (user.folder / "page.jsonl").write_text(f'{{"url": "https://a.example/", "text": "{text}"}}')
    user.run("searchcrawler", "import", "page.jsonl", env=env)


def test_it_follows_a_collection_from_before_its_crawl_to_after_its_deletion(user, serve):
    server = Server(user)
    assert server.json("/health") == {"status": "ok", "pages": 0}
    assert all("searchcrawler crawl https://" in server.get(path).text for path in ("/", "/?q=a", "/crawl"))
    assert (
        server.json("/api/search", q="about")["hits"]
        == server.json("/api/suggest", q="ab")["suggestions"]
        == []
    )
    assert not (user.folder / "home").exists()

    done, paths = (
        threading.Event(),
        ["/?q=about", "/api/search?q=page", "/api/suggest?q=ab", "/health", "/crawl"],
    )

    def client(number):
        statuses = set()
        while not done.wait(1):
            answer = server.get(paths[number % len(paths)])
            if not answer.headers["Retry-After"]:  # a loaded machine may turn a search away
                statuses.add(answer.status)
        return statuses

    with ThreadPoolExecutor(50) as pool:
        clients = pool.map(client, range(50))
        try:
            user.crawl(serve(tree(60)).url)
            user.run("searchcrawler", "reindex")
        finally:
            done.set()
    assert set().union(*clients) == {200}, server.run.output
    assert server.json("/api/search", q="about")["total"] == 60

    user.run("searchcrawler", "delete", "--all", "--yes")
    assert server.json("/health")["pages"] == 0
    add_page(user, "About something new")
    assert server.json("/api/search", q="about")["total"] == 1
    server.run.process.send_signal(signal.SIGINT)
    assert all("too many are waiting" in line for line in server.run.ends().splitlines()[1:])


def test_readers_learn_nothing_of_a_store_that_is_away(user):
    port = free_port()
    server = Server(user, env={"SEARCHQ_ELASTICSEARCH_URL": f"http://ann:hunter2@127.0.0.1:{port}"})
    for path in ("/", "/?q=kite", "/api/search?q=kite", "/api/suggest?q=ki", "/health", "/crawl"):
        answer = server.get(path)
        assert answer.status == 503
        assert "try again" in answer.text
        assert not any(secret in answer.text for secret in (str(port), "hunter2", str(user.folder)))
    assert server.run.output.count(f"127.0.0.1:{port}") == 1
    assert "hunter2" not in server.run.output


def test_it_recovers_when_the_search_server_returns(fleet_user, search_server_url):
    place = urlsplit(search_server_url)
    if place.scheme != "http":
        pytest.skip("needs a search server without TLS, to put a relay before it")
    add_page(fleet_user, "Kites soar")
    relay = Relay((place.hostname, place.port))
    relayed = search_server_url.replace(f"{place.hostname}:{place.port}", f"127.0.0.1:{relay.port}")
    server = Server(fleet_user, env={"SEARCHQ_ELASTICSEARCH_URL": relayed})
    assert server.json("/health")["pages"] == 1
    relay.stop()
    assert server.get("/health").status == 503
    relay.start()
    assert server.json("/api/search", q="kite")["total"] == 1
    relay.stop()
