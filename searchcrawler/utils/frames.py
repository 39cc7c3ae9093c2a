"""Messages between a process and its child: MessagePack, each behind its length."""

import os
from collections.abc import Iterator
from typing import IO

from msgspec import msgpack

LENGTH_BYTES = 4


def frame(message: object) -> bytes:
    packed = msgpack.encode(message)
    return len(packed).to_bytes(LENGTH_BYTES) + packed


def frames_in(stream: IO[bytes]) -> Iterator[bytes]:
    """Until the other process closes the stream or dies."""
    while length := int.from_bytes(stream.read(LENGTH_BYTES)):
        if len(packed := stream.read(length)) < length:
            return
        yield packed


def take_stdout() -> IO[bytes]:
    """For a child's results. What a library prints must not pass for one, so that goes to stderr."""
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return results
