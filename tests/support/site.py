"""A real HTTP server on loopback whose pages a test writes, and which records what it was asked."""

import socket
import struct
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

_SO_TIMESTAMP = 29  # on Linux; Python has no name for it


@dataclass
class Reply:
    body: object = ""  # text, bytes, or an iterator of chunks
    status: int = 200
    type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)
    wait: float = 0


@dataclass
class Seen:
    path: str
    headers: object
    at: float  # Unix time
    status: int = 0


def redirect(to, status=302, **headers):
    return Reply(
        status=status, headers={"Location": to, **{k.replace("_", "-"): v for k, v in headers.items()}}
    )


def text(body):
    return Reply(body, type="text/plain")


def links(*paths):
    return "".join(f'<a href="{path}">more</a> ' for path in paths)


def word(number):
    """A word of letters that only this number has."""
    return "zq" + "".join("bcdfghjklm"[int(digit)] for digit in str(number)) + "x"


def tree(size, fan_out=3):
    """Pages that each have one inlink, so that losing one loses all below it."""

    def page(n):
        children = range(n * fan_out + 1, min(size, n * fan_out + fan_out + 1))
        return f"<title>Page {word(n)}</title><p>About {word(n)}.</p>" + links(
            *(f"/p/{child}" for child in children)
        )

    return {f"/p/{n}" if n else "/": page(n) for n in range(size)}


def _is_guess(path):
    """A crawler asks for these though nothing links to them. A proxy, whose paths are URLs, lists them too."""
    return path == "/robots.txt" or (path.startswith("/") and path.endswith("/sitemap.xml"))


class Site(ThreadingHTTPServer):
    """A page is HTML, a Reply, a list of those to give in turn, or a function of the request.

    "*" answers all other paths. Without a "/", the home page links to every page.
    """

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, pages, *, wait=0, tls=None, port=0, address="127.0.0.1"):
        super().__init__((address, port), _Handler)
        self.is_timed_by_kernel = sys.platform == "linux" and not tls
        if self.is_timed_by_kernel:
            self.socket.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMP, 1)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.origin = f"{'https' if tls else 'http'}://{address}:{self.server_port}"
        self.url = f"{self.origin}/"
        listed = [path for path in pages if path not in ("*", "/robots.txt", "/sitemap.xml")]
        self.pages = {"/": f"<title>Start</title><p>Start here.</p>{links(*listed)}", **pages}
        self.wait = wait
        self.seen = []
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self.closed = False
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def reply_to(self, seen):
        fallback = None if _is_guess(seen.path) else self.pages.get("*")
        page = self.pages.get(seen.path, fallback)
        if isinstance(page, list):
            page = page[min(self.count(seen.path), len(page)) - 1]
        if callable(page):
            page = page(seen)
        return Reply("Not found", 404) if page is None else page if isinstance(page, Reply) else Reply(page)

    @property
    def paths(self):
        """The pages that were asked for, in order."""
        return [seen.path for seen in self.seen if not _is_guess(seen.path)]

    def count(self, path):
        return sum(seen.path == path for seen in self.seen)

    def least_gap(self, path=None):
        times = sorted(seen.at for seen in self.seen if path in (None, seen.path))
        return min(later - earlier for earlier, later in pairwise(times))

    def close(self):
        self.closed = True
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A crawler may hang up at any time."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_one_request(self):
        """A busy test process reads a request late, which would seem to shorten the gap before the next."""
        self.arrived = None
        if self.server.is_timed_by_kernel:
            for _, _, stamp in self.connection.recvmsg(1, 64, socket.MSG_PEEK)[1]:
                seconds, microseconds = struct.unpack("ll", stamp)
                self.arrived = seconds + microseconds / 1e6
        super().handle_one_request()

    def do_GET(self):
        site, seen = self.server, Seen(self.path, self.headers, self.arrived or time.time())
        if site.closed:
            raise ConnectionAbortedError
        with site.lock:
            site.seen.append(seen)
            site.in_flight += 1
            site.most_in_flight = max(site.most_in_flight, site.in_flight)
        try:
            reply = site.reply_to(seen)
            time.sleep(reply.wait or site.wait)
        finally:
            with site.lock:
                site.in_flight -= 1
        validators = (("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since"))
        unchanged = any(
            name in reply.headers and self.headers[asked] == reply.headers[name] for name, asked in validators
        )
        seen.status = 304 if unchanged else reply.status
        self._send(seen.status, reply, b"" if unchanged else reply.body)

    def do_HEAD(self):
        self.do_GET()

    def _send(self, status, reply, body):
        body = body.encode() if isinstance(body, str) else body
        framing = {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response(status)
        for name, value in {"Content-Type": reply.type, **framing, **reply.headers}.items():
            if value != "":
                self.send_header(name, value)
        self.end_headers()
        if self.command == "HEAD":
            return
        for chunk in [body] if isinstance(body, bytes) else body:
            self.wfile.write(chunk)

    def log_message(self, *args):
        pass
