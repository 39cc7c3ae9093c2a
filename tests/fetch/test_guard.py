"""The address guard, with a stub resolver: every connection here goes to this test's own loopback server."""

import asyncio
import socket
import ssl

import pytest
from aiohttp.abc import AbstractResolver

from searchcrawler.fetch.client import Fetcher, FetchOptions
from searchcrawler.fetch.guard import Guard, is_public
from searchcrawler.fetch.result import FetchError


class LoopbackResolver(AbstractResolver):
    async def resolve(self, host, port=0, family=socket.AF_INET):
        return [
            {
                "hostname": host,
                "host": "127.0.0.1",
                "port": port,
                "family": socket.AF_INET,
                "proto": 0,
                "flags": 0,
            }
        ]

    async def close(self):
        pass


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in ("http_proxy", "all_proxy", "no_proxy"):
        monkeypatch.setenv(name, "")


def outcome(guard, url):
    async def fetch():
        fetcher = Fetcher(guard, {}, ssl.create_default_context(), 30, LoopbackResolver())
        try:
            return (await fetcher.fetch(url, {}, FetchOptions(lambda _: 1000, lambda: None))).status
        except FetchError as fault:
            return fault.reason
        finally:
            await fetcher.close()

    return asyncio.run(fetch())


def test_a_name_that_resolves_to_a_private_address_is_reached_only_if_the_user_named_it(serve):
    site, guard = serve({}), Guard()
    guard.name(f"http://wiki.example.com:{site.server_port}/")
    guard.name("http://other-port.example.com/")
    for host in ("other-port.example.com", "sub.wiki.example.com", "rebound.example.org", "127.0.0.1"):
        assert outcome(guard, f"http://{host}:{site.server_port}/") == "private"
    assert site.seen == []
    assert outcome(guard, f"http://wiki.example.com:{site.server_port}/") == 200


def test_behind_a_proxy_the_name_is_resolved_and_judged_first(serve, monkeypatch):
    proxy, guard = serve({"*": "<p>anything</p>"}), Guard()
    monkeypatch.setenv("http_proxy", proxy.origin)
    guard.name("http://named.example.com/")
    assert [outcome(guard, f"http://{name}.example.com/") for name in ("other", "named")] == ["private", 200]
    assert proxy.paths == ["http://named.example.com/"]


def test_a_seed_names_its_https_twin_and_under_scope_domain_its_subdomains():
    guard = Guard()
    guard.name("http://www.example.com/", with_subdomains=True)
    guard.name("https://secure.example.org/")
    assert guard.is_named("www.example.com", 443)
    assert guard.is_named("wiki.example.com", 80)
    for host, port in (("wiki.example.com", 6379), ("notexample.com", 80), ("secure.example.org", 80)):
        assert not guard.is_named(host, port)


def test_private_addresses_are_known_in_every_wrapping():
    private = "10.1.2.3 172.16.0.1 192.168.1.1 127.9.9.9 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1 fd00::1"
    wrapped = "::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: ::10.0.0.1 fec0::1"
    assert not [address for address in f"{private} {wrapped}".split() if is_public(address)]
    assert all(map(is_public, ["93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822"]))
