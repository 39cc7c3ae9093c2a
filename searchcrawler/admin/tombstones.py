"""Remembers what was deleted, so that `why` can say so. Only a hash of each address is kept."""

import time
from collections.abc import Iterable

from xxhash import xxh3_128_hexdigest

from searchcrawler.frontier.interface import Frontier

_MAX_FOLDERS = 32


def record_deletion(frontier: Frontier, urls: Iterable[str], site: str = "") -> None:
    """`site` is a host or a folder of it, with no scheme and no last slash."""
    names = [site] if site else urls
    frontier.write_state("deleted", dict.fromkeys(map(_key, names), str(time.time())))


def deletion_of(frontier: Frontier, url: str) -> tuple[str, float] | None:
    """What was last deleted, the URL or a site that holds it, and when."""
    parts = url.partition("://")[2].partition("#")[0].partition("?")[0].split("/")
    sites = ("/".join(parts[:end]) for end in range(1, min(len(parts), _MAX_FOLDERS) + 1))
    found = [(name, float(at)) for name in (url, *sites) if (at := frontier.get_state("deleted", _key(name)))]
    return max(found, key=lambda pair: pair[1], default=None)


def _key(name: str) -> str:
    return xxh3_128_hexdigest(name.encode())
