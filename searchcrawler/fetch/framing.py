"""Finds where a response's head and body end, by the rules of a browser.

aiohttp has no lenient mode. It refuses a repeated Content-Length, a malformed header line and bytes past
the body. So a protocol between the socket and aiohttp hands it each response in a well-formed shape.
"""

import asyncio
import re
from collections.abc import Generator
from typing import Any, NamedTuple, cast

import aiohttp
from aiohttp.connector import Connection
from cachetools import LRUCache

from searchcrawler.fetch.result import FetchError

MAX_HEAD_BYTES = 256 * 1024  # as in Chromium

_MOST_HOSTS_REMEMBERED = 10_000
_STATUS_LINE = re.compile(rb"\s*.{0,4}?HTTP/(\d(?:\.\d)?)[ \t]+([1-9]\d\d)(?!\d)", re.IGNORECASE)
_HEAD_END = re.compile(rb"\n\r?\n")
_LINE_END = re.compile(rb"\n")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_FIELD = re.compile(rb"\n([\w!#$%&'*+.^`|~-]+)[ \t]*:([^\0\r\n]*)")
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,15})\s*(?:;|$)")
_LENGTH = re.compile(rb"\d{1,18}")
_LAST_CHUNK = b"0\r\n\r\n"

_Parsing = Generator[None, None, None]  # yields when it needs more input


class _Head(NamedTuple):
    status: int
    lines: list[bytes]  # without those that say where the body ends
    length: int | None
    is_chunked: bool


class LenientConnector(aiohttp.TCPConnector):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # Stray bytes that come late would pass for the next response, so these hosts get a new connection each time.
        self._sloppy_hosts: LRUCache[str, bool] = LRUCache(_MOST_HOSTS_REMEMBERED)

    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any) -> Connection:
        host = req.url.raw_authority
        while True:
            connection = await super().connect(req, *args, **kwargs)
            if not (transport := connection.transport) or transport.is_closing():
                connection.close()
                raise aiohttp.ServerDisconnectedError
            framer = transport.get_protocol()
            if not isinstance(framer, _Framer):
                framer = _Framer(transport, host, self._sloppy_hosts)
                transport.set_protocol(framer)
            elif framer.is_spoiled or host in self._sloppy_hosts:
                connection.close()
                continue
            framer.expect_response(has_body=req.method != "HEAD")
            return connection


class _Framer(asyncio.Protocol):
    def __init__(self, transport: asyncio.Transport, host: str, sloppy_hosts: LRUCache[str, bool]) -> None:
        self.is_spoiled = False
        self._transport, self._aiohttp = transport, cast(asyncio.Protocol, transport.get_protocol())
        self._host, self._sloppy_hosts = host, sloppy_hosts
        self._input = bytearray()
        self._output: list[bytes | bytearray] = []
        self._parsing: _Parsing | None = None
        self._ends_by_closing = False
        self._error: FetchError | None = None

    def expect_response(self, *, has_body: bool) -> None:
        self._parsing = self._response(has_body)

    def data_received(self, data: bytes) -> None:
        self._input += data
        try:
            if self._parsing:
                next(self._parsing)
        except StopIteration:
            self._parsing = None
        except FetchError as error:
            self._parsing, self._error = None, error
        if not self._parsing:
            if self._error or self._input.strip():
                self.is_spoiled = self._sloppy_hosts[self._host] = True
                self._transport.pause_reading()
            self._input.clear()
        if self._output:
            output, self._output = b"".join(self._output), []
            self._aiohttp.data_received(output)
        if self._error:
            self._transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._ends_by_closing and not exc:  # after a reset, the body is incomplete
            self._aiohttp.data_received(_LAST_CHUNK)
        self._parsing = None
        self._aiohttp.connection_lost(self._error or exc)

    def pause_writing(self) -> None:
        self._aiohttp.pause_writing()

    def resume_writing(self) -> None:
        self._aiohttp.resume_writing()

    def _response(self, has_body: bool) -> _Parsing:
        head = None
        while not head:
            head = _parse_head((yield from self._through(_HEAD_END)))
        self._output += head.lines
        has_body = has_body and head.status not in (204, 304)
        if head.length is not None:
            self._output.append(b"Content-Length: %d\r\n" % head.length)
        elif has_body:  # then aiohttp can tell a whole body from one that broke off
            self._output.append(b"Transfer-Encoding: chunked\r\n")
        self._output.append(b"\r\n")
        if not has_body:
            return
        if head.length is not None:
            yield from self._pass_body(head.length)
        elif head.is_chunked:
            yield from self._pass_chunks()
        else:
            self._ends_by_closing = True
            while True:
                yield from self._pass_body(len(self._input), as_chunks=True)
                yield

    def _pass_body(self, length: int, *, as_chunks: bool = False) -> _Parsing:
        while length:
            while not self._input:
                yield
            part = self._input[:length]
            del self._input[:length]
            length -= len(part)
            self._output += (b"%x\r\n" % len(part), part, b"\r\n") if as_chunks else (part,)

    def _pass_chunks(self) -> _Parsing:
        while line := _CHUNK_SIZE.match((yield from self._through(_LINE_END))):
            if not (size := int(line[1], 16)):
                while (yield from self._through(_LINE_END)).strip():  # trailers
                    pass
                self._output.append(_LAST_CHUNK)
                return
            yield from self._pass_body(size, as_chunks=True)
            if (yield from self._through(_LINE_END)).strip():
                break
        raise _invalid("a chunk is malformed")

    def _through(self, end: re.Pattern[bytes]) -> Generator[None, None, bytes]:
        searched = 0
        while not (found := end.search(self._input, searched, MAX_HEAD_BYTES)):
            if len(self._input) >= MAX_HEAD_BYTES:
                raise _invalid(f"its head is longer than {MAX_HEAD_BYTES:,} bytes")
            searched = max(0, len(self._input) - 2)
            yield
        taken = bytes(self._input[: found.end()])
        del self._input[: len(taken)]
        return taken


def _parse_head(head: bytes) -> _Head | None:
    """None for blank lines or an interim response. A malformed header line is left out."""
    if head.isspace():
        return None
    if not (start := _STATUS_LINE.match(head)):
        raise _invalid("it has no status line")
    if (status := int(start[2])) < 200:
        return None
    lines = [b"HTTP/%b %d \r\n" % (b"1.0" if start[1] < b"1.1" else b"1.1", status)]
    framing: dict[bytes, list[bytes]] = {b"content-length": [], b"transfer-encoding": []}
    for name, value in _FIELD.findall(_FOLD.sub(b" ", head[start.end() :])):
        if (values := framing.get(name.lower())) is None:
            lines.append(b"%b:%b\r\n" % (name, value))
        else:
            values += value.lower().replace(b",", b" ").split()
    lengths, codings = framing.values()
    lines += (b"Content-Encoding: %b\r\n" % name for name in codings if name != b"chunked")
    is_chunked = b"chunked" in codings
    return _Head(status, lines, None if is_chunked else _length_of(lengths), is_chunked)


def _length_of(values: list[bytes]) -> int | None:
    lengths = {int(value) if _LENGTH.fullmatch(value) else None for value in values}
    if len(lengths) > 1:
        raise _invalid("it gives several lengths")
    return lengths.pop() if lengths else None


def _invalid(cause: str) -> FetchError:
    return FetchError("interrupted", f"the response is not valid HTTP: {cause}")
