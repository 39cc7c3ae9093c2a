"""Crawls of one page at a quarter of a limit, just under it and far past it, each process capped at 2 GiB.

python -m benchmarks.limits        (needs prlimit)
"""

import gzip
import json
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.harness import BIN, crawl_command, environment, measure, scratch
from searchcrawler.extract.limits import MAX_DEPTH, MAX_LINKS, MAX_TAGS, MAX_TEXT
from searchcrawler.settings import DOWNLOAD_MAXSIZE


def padded(size: int) -> bytes:
    return b"<p>Text.</p><script>" + b" " * size


CASES: dict[str, tuple[int, Callable[[int], bytes]]] = {
    "size": (DOWNLOAD_MAXSIZE, padded),
    "compression": (DOWNLOAD_MAXSIZE, lambda size: gzip.compress(padded(size))),
    "text": (
        MAX_TEXT,
        lambda size: b"".join(
            b"<p>Line %07d of a very long text, said at length.\n" % n for n in range(size // 50)
        ),
    ),
    "tags": (MAX_TAGS, lambda count: b"Text." + b"<br>" * count),
    "nesting": (MAX_DEPTH, lambda depth: b"<div>" * depth + b"Text."),
    "links": (MAX_LINKS, lambda count: b"".join(b'<a href="/%d">To</a> ' % n for n in range(count))),
}


class Handler(BaseHTTPRequestHandler):
    body = b""

    def do_GET(self) -> None:
        self.send_response(200 if self.path == "/" else 404)
        self.send_header("Content-Type", "text/html")
        if self.body.startswith(b"\x1f\x8b"):
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        if self.path == "/":
            self.wfile.write(self.body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    def handle_error(self, request: object, client_address: object) -> None:
        """The crawler hangs up on a body past its limit."""


def main() -> None:
    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/"
    for name, (limit, make) in {"a tiny page": (10, padded), **CASES}.items():
        for share in (0.25, 0.98, 1.2, 10):
            Handler.body = make(int(limit * share))
            with scratch() as home:
                command = ["prlimit", f"--data={2 << 30}", *crawl_command([url], max_pages=1)]
                cost = measure(command, environment(home), check=False)
                why = json.loads(
                    measure([BIN / "searchcrawler", "why", "--json", url], environment(home)).output
                )
            outcome = f"{why['status']}: {why['reason']}"
            print(f"{name:12} {share:5.0%} {cost.seconds:5.1f} s {cost.own_megabytes:4.0f} MB  {outcome}")


if __name__ == "__main__":
    main()
