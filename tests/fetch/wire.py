"""A server that sends exactly the bytes that a test gives, and responses both sloppy and broken."""

import gzip
import socket
import struct
import threading
import time
import zlib
from socketserver import StreamRequestHandler, ThreadingTCPServer

import brotli
import zstandard

from tests.support.site import word

PAGE = f"<p>{' '.join(word(n * 7919 % 100_003) for n in range(30_000))}</p><p>The end</p>".encode()
CLOSE, RESET, PAUSE = object(), object(), object()


class WireServer(ThreadingTCPServer):
    """By path: bytes, or a list of bytes and actions. A function gives those by the number of the request."""

    daemon_threads = True

    def __init__(self, answers, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_address[1]}"
        self.answers, self.asked, self.connections = answers, [], 0
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client may hang up at any time."""


class _Handler(StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections += 1
        while request := self.rfile.readline():
            while self.rfile.readline().strip():
                pass
            self.server.asked.append(path := request.split()[1].decode())
            answer = self.server.answers.get(path, sized(b"", status=404))
            answer = answer(self.server.asked.count(path)) if callable(answer) else answer
            for step in [answer] if isinstance(answer, bytes) else answer:
                if step is RESET:
                    self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                    self.connection.close()
                if step is CLOSE or step is RESET:
                    return
                time.sleep(0.05) if step is PAUSE else self.wfile.write(step)


def head(*lines, status=200, type="text/html"):
    return "\r\n".join([f"HTTP/1.1 {status} Status", f"Content-Type: {type}", *lines, "\r\n"]).encode()


def sized(body, *lines, **options):
    return head(*lines, f"Content-Length: {len(body)}", **options) + body


def chunks(body, size=5000):
    parts = [body[at : at + size] for at in range(0, len(body), size)]
    return b"".join(b"%x\r\n%b\r\n" % (len(part), part) for part in [*parts, b""])


def chunked(body, *lines, **options):
    return head(*lines, "Transfer-Encoding: chunked", **options) + chunks(body)


def until_closed(body, *lines, **options):
    return [head(*lines, **options) + body, CLOSE]


FRAMINGS = [sized, chunked, until_closed]


def pack(body):
    return gzip.compress(body, 1)


def pack_brotli(body):
    return brotli.compress(body, quality=1)


# Name: the values of Content-Encoding, and the encoder.
CODINGS = {
    "gzip": (["gzip"], pack),
    "x-gzip": (["X-Gzip"], pack),
    "deflate": (["deflate"], zlib.compress),
    "bare deflate": (["deflate"], lambda body: zlib.compress(body, wbits=-15)),
    "br": (["br"], pack_brotli),
    "zstd": (["zstd"], zstandard.compress),
    "gzip twice": (["gzip, gzip"], lambda body: pack(pack(body))),
    "two headers": (["br", "gzip"], lambda body: pack(pack_brotli(body))),
    "three codings": (
        ["zstd,deflate , br"],
        lambda body: pack_brotli(zlib.compress(zstandard.compress(body))),
    ),
    "identity and gzip": (["identity, gzip"], pack),
    "gzip and an unknown name": (["gzip,aws-chunked"], pack),
    "gzip members": (["gzip"], lambda body: pack(body[:100]) + pack(b"") + pack(body[100:])),
    "zstd frames": (["zstd"], lambda body: zstandard.compress(body[:100]) + zstandard.compress(body[100:])),
    "gzip without its header": ([], pack),
}


def coded(name, body=PAGE):
    """The body and its header lines."""
    values, encode = CODINGS[name]
    return encode(body), *(f"Content-Encoding: {value}" for value in values)


_LENGTH = f"Content-Length: {len(PAGE)}"

SLOPPY = {
    "identity": sized(PAGE, "Content-Encoding: identity"),
    "a charset as the coding": sized(PAGE, "Content-Encoding: UTF-8"),
    "an empty coding": sized(PAGE, "Content-Encoding:"),
    "gzip without its trailer": sized(pack(PAGE)[:-8], "Content-Encoding: gzip"),
    "gzip with half a trailer": sized(pack(PAGE)[:-3], "Content-Encoding: gzip"),
    "deflate without its checksum": sized(zlib.compress(PAGE)[:-4], "Content-Encoding: deflate"),
    "gzip as a transfer coding": head("Transfer-Encoding: gzip, chunked") + chunks(pack(PAGE)),
    "5,000 headers": sized(PAGE, *(f"X-N{n}: 1" for n in range(5000))),
    "a header of 200 KB": sized(PAGE, "Content-Security-Policy: " + "x" * 200_000),
    "a repeated length": sized(PAGE, _LENGTH),
    "a listed length": head(f"{_LENGTH}, {len(PAGE)}") + PAGE,
    "a length that is no number": until_closed(PAGE, "Content-Length: many"),
    "a negative length": until_closed(PAGE, "Content-Length: -1"),
    "a length beside chunks": chunked(PAGE, "Content-Length: 5"),
    "chunked twice": chunked(PAGE, "Transfer-Encoding: chunked"),
    "bytes past the length": sized(PAGE) + b"<!-- cached -->",
    "bytes past the last chunk": chunked(PAGE) + b"<!-- cached -->",
    "a response past the length": sized(PAGE) + sized(b"Another page"),
    "chunk extensions and trailers": head("Transfer-Encoding: chunked")
    + b"%X ;a=b\r\n%b\r\n0\r\nExpires: 0\r\n\r\n" % (len(PAGE), PAGE),
    "malformed header lines": sized(PAGE, "no colon", "Two Words: 1", ": 1", "X-Space : 1", "X-Bell: \a"),
    "a folded header": sized(pack(PAGE), "Content-Encoding:", " gzip"),
    "bare line feeds": head(_LENGTH).replace(b"\r", b"") + PAGE,
    "an interim response": b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + sized(PAGE),
    "a blank line first": b"\r\n" + sized(PAGE),
    "an odd status line": sized(PAGE).replace(b"HTTP/1.1 200 Status", b"http/2  200"),
}

BROKEN = {
    "two lengths": sized(PAGE, "Content-Length: 5"),
    "two listed lengths": head(f"{_LENGTH}, 5") + PAGE,
    "a head of 300 KB": sized(PAGE, *(f"X-N{n}: {'x' * 1000}" for n in range(300))),
    "fewer bytes than the length": [sized(PAGE)[:-1], CLOSE],
    "no last chunk": [chunked(PAGE)[:-5], CLOSE],
    "a malformed chunk": [chunked(PAGE)[:-5], PAUSE, b"oops\r\n"],
    "a chunk longer than it says": head("Transfer-Encoding: chunked") + b"5\r\n%b\r\n0\r\n\r\n" % PAGE,
    "a reset": [head() + PAGE[:1000], PAUSE, RESET],
    "a wrong checksum": sized(pack(PAGE)[:-8] + bytes(8), "Content-Encoding: gzip"),
    "no body after the head": until_closed(b"", "Content-Encoding: gzip"),
    "a cut inner coding": sized(pack(pack(PAGE)[:-100]), "Content-Encoding: gzip, gzip"),
    "not HTTP": [b"220 Ready\r\n\r\n"],
    **{
        f"text called {name}": sized(PAGE, f"Content-Encoding: {name}")
        for name in ("gzip", "deflate", "br", "zstd")
    },
}
