"""A proxy in front of the test server, with which a test makes it busy or absent at a chosen request."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import urllib3

_PASSED_ON = ("accept", "content-type", "x-elastic-product", "x-opensearch-version")


class Gateway(ThreadingHTTPServer):
    def __init__(self, upstream: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.upstream = urllib3.util.parse_url(upstream)
        self.pool = urllib3.PoolManager(maxsize=8)
        self.busy_bulks = 0
        self.is_away = False
        self.before = lambda path: None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Gateway

    def relay(self) -> None:
        gateway = self.server
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        gateway.before(self.path)
        if gateway.is_away:
            self.close_connection = True
        elif gateway.busy_bulks and "_bulk" in self.path:
            gateway.busy_bulks -= 1
            self.answer(429, {"content-type": "text/plain"}, b"Too Many Requests")
        else:
            headers = _passed_on(self.headers)
            if gateway.upstream.auth:
                headers |= urllib3.make_headers(basic_auth=gateway.upstream.auth)
            url = gateway.upstream._replace(auth=None).url.rstrip("/") + self.path
            response = gateway.pool.request(self.command, url, body=body or None, headers=headers)
            self.answer(response.status, _passed_on(response.headers), response.data)

    def answer(self, status: int, headers: dict[str, str], content: bytes) -> None:
        self.send_response(status)
        for header in (headers | {"content-length": str(len(content))}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *args: object) -> None:
        pass


def _passed_on(headers) -> dict[str, str]:
    return {name: headers[name] for name in _PASSED_ON if name in headers}


@contextmanager
def gateway_to(upstream: str) -> Iterator[Gateway]:
    with Gateway(upstream) as gateway:
        threading.Thread(target=gateway.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield gateway
        finally:
            gateway.shutdown()
            gateway.pool.clear()
