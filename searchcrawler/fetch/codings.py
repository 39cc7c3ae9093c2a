"""Undoes content codings. No layer may grow past the size limit, and each must come to its end."""

import re
import sys
import zlib
from collections.abc import Callable
from functools import partial

import brotli

from searchcrawler.fetch.result import FetchError, FetchResult

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
GZIP_MAGIC = b"\x1f\x8b"
CODING_BLOCK = 256 * 1024  # a decompressor may need this much input before it gives any output

_MOST_CODINGS = 5
_MOST_MEMBERS = 10_000  # empty ones cost time, and never reach the size limit
_STEP = 64 * 1024  # bytes of input at a time, as a decompressor copies all that follows its stream
_ZSTD_FRAME = re.compile(rb"\x28(?:\xb5|\Z)|[\x50-\x5f]\x2a\x4d\x18")  # of data, or one to skip
_GZIP_MEMBER = re.compile(rb"\x1f(?:\x8b|\Z)")
_TEXT_TYPE = re.compile(r"\s*(?:text/|[^;]*[/+]xml\b|;|$)", re.IGNORECASE)
_CONTROL_BYTE = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
_SNIFFED_BYTES = 1024
_READABLE_STARTS = (b"\xff\xfe", b"\xfe\xff", b"%PDF-", GZIP_MAGIC)

# Takes input and the most output wanted. Gives the output, and where the stream ended: None if it did not.
_Decoder = Callable[[bytes, int], tuple[bytes, int | None]]


def decode_body(result: FetchResult, limit: int) -> bytes:
    """Raises FetchError. A body that is too large comes back longer than `limit`, and incomplete."""
    body = result.body
    codings = _codings(result)
    if len(codings) > _MOST_CODINGS:
        raise FetchError("broken_file", f"it has more than {_MOST_CODINGS} content codings")
    for name in reversed(codings):
        if name in _DECODERS:
            body = _whole(_DECODERS[name], body, limit)
    if body.startswith(GZIP_MAGIC) and len(body) <= limit:
        # A gzipped file, such as a sitemap, can be cut too. One that claims to be text lacks only its header.
        unpacked = _whole(_gunzip, body, limit)
        return unpacked if _is_text(result) else body
    # Browsers pass over an unknown name, which is most often a mistake such as "utf-8" or "none".
    unknown = [name for name in codings if name not in _DECODERS]
    if unknown and _is_text(result) and _is_noise(body):
        raise FetchError("broken_file", f"its content coding {unknown[0]!a} is unknown")
    return body


def decode_start(result: FetchResult, size: int) -> bytes:
    """Up to `size` bytes from a body that is still arriving. What is wrong with it is left to `decode_body`."""
    body = result.body
    codings = _codings(result)
    if len(codings) > _MOST_CODINGS or not _DECODERS.keys() >= set(codings):
        return b""
    try:
        for inner, name in reversed(list(enumerate(codings))):
            body, _ = _DECODERS[name](body, CODING_BLOCK if inner else size)
        if body.startswith(GZIP_MAGIC) and _is_text(result):
            body, _ = _gunzip(body, size)
    except (zlib.error, zstd.ZstdError, brotli.error, FetchError):
        return b""
    return body[:size]


def _codings(result: FetchResult) -> list[str]:
    named = (name.strip().lower() for name in ",".join(result.headers.get("content-encoding", ())).split(","))
    return [name for name in named if name not in ("", "identity")]


def _whole(decoder: _Decoder, data: bytes, limit: int) -> bytes:
    try:
        output, end = decoder(data, limit + 1)
    except (zlib.error, zstd.ZstdError, brotli.error):
        raise FetchError("interrupted", "the body is badly compressed") from None
    if end is None and len(output) <= limit:
        raise (
            too_large(limit)
            if len(data) > limit
            else FetchError("interrupted", "the compressed body ends early")
        )
    return output


def too_large(limit: int) -> FetchError:
    return FetchError("too_large", f"the limit is {limit:,} bytes")


def _is_text(result: FetchResult) -> bool:
    return bool(_TEXT_TYPE.match(result.header("content-type")))


def _is_noise(body: bytes) -> bool:
    """A tenth of compressed bytes are control characters. Real text has the odd one."""
    start = body[:_SNIFFED_BYTES]
    return not start.startswith(_READABLE_STARTS) and len(_CONTROL_BYTE.findall(start)) > len(start) // 50


def unpack_gzip(data: bytes, limit: int) -> bytes:
    """Up to `limit` bytes of a gzipped file. Raises FetchError."""
    return _whole(_gunzip, data, limit)[:limit]


def _gunzip(data: bytes, most: int) -> tuple[bytes, int | None]:
    return _members(_gzip_member, _GZIP_MEMBER, data, most)


def _members(
    member: Callable[[memoryview, int], tuple[bytes, int | None]],
    start: re.Pattern[bytes],
    data: bytes,
    most: int,
) -> tuple[bytes, int | None]:
    """Streams may follow each other. Other bytes after the last are ignored."""
    parts, position = [], 0
    for _ in range(_MOST_MEMBERS):
        part, length = member(memoryview(data)[position:], most)
        parts.append(part)
        most -= len(part)
        if length is None or not most:
            return b"".join(parts), None
        position += length
        if not start.match(data, position):
            return b"".join(parts), position
    raise FetchError("too_large", f"it has more than {_MOST_MEMBERS:,} compressed parts")


def _stream(
    decompressor: "zlib._Decompress | zstd.ZstdDecompressor", data: bytes | memoryview, most: int
) -> tuple[bytes, int | None]:
    parts = []
    for position in range(0, len(data), _STEP):
        step = data[position : position + _STEP]
        parts.append(decompressor.decompress(step, most))
        most -= len(parts[-1])
        if decompressor.eof:
            return b"".join(parts), position + len(step) - len(decompressor.unused_data)
        if not most:
            break
    return b"".join(parts), None


def _gzip_member(data: memoryview, most: int) -> tuple[bytes, int | None]:
    decompressor = zlib.decompressobj(wbits=31)
    output, end = _stream(decompressor, data, most)
    if end is None and len(output) < most:
        trailer = zlib.crc32(output).to_bytes(4, "little") + len(output).to_bytes(4, "little")
        end = len(data) if _lacks_only(trailer, decompressor) else None
    return output, end


def _inflate(data: bytes, most: int) -> tuple[bytes, int | None]:
    """The standard has a zlib header, which some servers leave out."""
    has_header = len(data) > 1 and data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
    decompressor = zlib.decompressobj(wbits=15 if has_header else -15)
    output, end = _stream(decompressor, data, most)
    if end is None and has_header and len(output) < most:
        end = len(data) if _lacks_only(zlib.adler32(output).to_bytes(4), decompressor) else None
    return output, end


def _lacks_only(trailer: bytes, decompressor: "zlib._Decompress") -> bool:
    """Some servers never send the checksum. Then all the text is there, and the trailer ends the stream."""
    for received in range(len(trailer)):
        attempt = decompressor.copy()
        try:
            if not attempt.decompress(trailer[received:], 1) and attempt.eof:
                return True
        except zlib.error:
            continue
    return False


def _unbrotli(data: bytes, most: int, careful_from: int | None = None) -> tuple[bytes, int | None]:
    """The library refuses a step that runs past the stream's end, so that step is redone byte by byte."""
    decompressor, parts, position = brotli.Decompressor(), [], 0
    left = most
    while position < len(data) and left > 0 and not decompressor.is_finished():
        step = _STEP if careful_from is None or position < careful_from else 1
        try:
            parts.append(decompressor.process(data[position : position + step], output_buffer_limit=left))
        except brotli.error:
            if careful_from is not None:
                raise
            parts.clear()
            return _unbrotli(data, most, position)
        left -= len(parts[-1])
        position += step
    return b"".join(parts)[:most], min(position, len(data)) if decompressor.is_finished() else None


_DECODERS: dict[str, _Decoder] = {
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": partial(_members, lambda data, most: _stream(zstd.ZstdDecompressor(), data, most), _ZSTD_FRAME),
}
