"""A site of any size, made on the fly: words by Zipf's law, a menu, and links that favour popular pages."""

import asyncio
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import cast

import uvloop

from benchmarks.harness import free_port

_COMMON = "the of and to a in is for that with on as it by this are be or from at".split()  # noqa: SIM905
_SYLLABLES = [start + vowel for start in [*"bcdfghklmnprstvw", "st", "tr", "pl", "ch"] for vowel in "aeiou"]
_CHILDREN = 8


def _vocabulary(size: int) -> list[str]:
    chance, words = random.Random(1), dict.fromkeys(_COMMON)
    while len(words) < size:
        syllables = chance.choices(_SYLLABLES, k=chance.randint(2, 4))
        words["".join(syllables) + chance.choice(["", "", "n", "r", "l", "s", "ing"])] = None
    return list(words)


WORDS = _vocabulary(300_000)
_ZIPF = list(accumulate(1 / (rank + 2.7) for rank in range(len(WORDS))))
_STREAM = random.Random(2).choices(WORDS, cum_weights=_ZIPF, k=1 << 21)


def title_of(number: int) -> str:
    """Three words, from common to rare, that the page is about."""
    spread = number * 2654435761
    return " ".join(
        WORDS[20 + (spread >> shift) % span] for shift, span in ((3, 2000), (11, 40_000), (17, 250_000))
    )


def page(number: int, size: int, words: int = 600) -> str:
    chance, topic = random.Random(number), title_of(number).split()

    def link(to: int) -> str:
        return f'<a href="/articles/{to}">{title_of(to)}</a>'

    def paragraph() -> str:
        picked = [_STREAM[chance.getrandbits(21)] for _ in range(58)] + chance.sample(topic, 2)
        sentences = " ".join(" ".join(picked[start::4]).capitalize() + "." for start in range(4))
        return f"<p>{sentences} See {link(int(size * chance.random() ** 3))}.</p>"

    paragraphs = max(1, round(chance.lognormvariate(-0.125, 0.5) * words / 60))
    body = "".join(
        (f'<h2 id="part-{n}">{chance.choice(_STREAM)} {topic[n % 3]}</h2>' if n % 4 == 3 else "")
        + paragraph()
        for n in range(paragraphs)
    )
    children = range(number * _CHILDREN + 1, min(size, (number + 1) * _CHILDREN + 1))
    return (
        f'<!doctype html><html lang="en"><title>{title_of(number)}</title>'
        f"<nav>{' '.join(map(link, range(min(size, 12))))}</nav><main><h1>{title_of(number)}</h1>{body}"
        f"<ul>{''.join(f'<li>{link(child)}' for child in children)}</ul></main><footer>All rights reserved.</footer>"
    )


class Hosts:
    """Loopback hosts that each serve a site of `size` pages, and the times at which pages were asked for."""

    def __init__(self, count: int, size: int, latency: float, words: int) -> None:
        self.size, self.latency, self.words, self.port = size, latency, words, free_port()
        self.addresses = [f"127.0.0.{1 + number}" for number in range(count)]
        self.seeds = [f"http://{address}:{self.port}/articles/0" for address in self.addresses]
        self.requests: list[tuple[float, str]] = []

    def steady_rate(self) -> float:
        """Pages a second between the first fifth of the requests and the last tenth."""
        first, last = len(self.requests) // 5, len(self.requests) * 9 // 10
        return (last - first) / (self.requests[last][0] - self.requests[first][0])


class _Connection(asyncio.Protocol):
    def __init__(self, hosts: Hosts) -> None:
        self._hosts = hosts

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        hosts, (folder, _, name) = self._hosts, data.split(b" ", 2)[1].rpartition(b"/")
        status, body = "404 Not Found", b""
        if folder == b"/articles" and name.isdigit():
            hosts.requests.append((time.monotonic(), self._transport.get_extra_info("sockname")[0]))
            status, body = "200 OK", page(int(name), hosts.size, hosts.words).encode()
        head = f"HTTP/1.1 {status}\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: {len(body)}\r\n\r\n"
        asyncio.get_running_loop().call_later(hosts.latency, self._send, head.encode() + body)

    def _send(self, answer: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(answer)


@contextmanager
def serving(size: int, *, hosts: int = 1, latency: float = 0.0, words: int = 600) -> Iterator[Hosts]:
    served, loop = Hosts(hosts, size, latency, words), uvloop.new_event_loop()
    server = loop.run_until_complete(
        loop.create_server(lambda: _Connection(served), served.addresses, served.port)
    )
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    yield served
    loop.call_soon_threadsafe(server.close)
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
