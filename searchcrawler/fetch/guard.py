"""The address guard: a page must not steer the crawler into a private network."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from searchcrawler.urls.normalize import hostname_of, port_of
from searchcrawler.urls.scope import domain_of, is_under

_ENDS_IN_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::/96"), ip_network("::ffff:0:0/96"))


@lru_cache(maxsize=4096)
def literal_address(hostname: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(hostname)
    except ValueError:
        return None


def is_loopback(url: str) -> bool:
    hostname = hostname_of(url)
    address = literal_address(hostname)
    return address.is_loopback if address else is_under(hostname, "localhost")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if any(ip in network for network in _ENDS_IN_IPV4):
            ip = IPv4Address(int(ip) & 0xFFFFFFFF)
        elif ip.sixtofour:
            ip = ip.sixtofour
        elif ip.is_site_local or ip.is_reserved:
            return False
    return ip.is_global and not ip.is_multicast


class Guard:
    """Allows any public address, and a private one for a host and port that the user named."""

    def __init__(self) -> None:
        self._hosts: set[tuple[str, int]] = set()
        self._domains: set[tuple[str, int]] = set()

    def name(self, url: str, *, with_subdomains: bool = False) -> None:
        hostname, port = hostname_of(url), port_of(url)
        for twin in (port, 443) if port == 80 else (port,):
            self._hosts.add((hostname, twin))
            if with_subdomains and not literal_address(hostname):
                self._domains.add((domain_of(hostname), twin))

    def is_named(self, hostname: str, port: int) -> bool:
        return (hostname, port) in self._hosts or any(
            port == named_port and is_under(hostname, domain) for domain, named_port in self._domains
        )

    def allows(self, hostname: str, port: int, address: str) -> bool:
        return self.is_named(hostname, port) or is_public(address)
