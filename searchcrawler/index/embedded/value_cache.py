"""Saves analyzing a new page again when the link pass gives it its first signals."""

import threading
from array import array
from contextlib import suppress
from os import SEEK_END
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import zstandard
from msgspec import msgpack

from searchcrawler.index.schema import PageValues

_LENGTH_BYTES = 4
_UNKNOWN = -1
_decode = msgpack.Decoder(tuple[str, PageValues]).decode


class ValueCache:
    """A temporary file, so that it costs eight bytes of memory a page and goes with the process."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._guard = threading.Lock()
        self._file: IO[bytes] | None = None
        self._offsets = array("q")  # by page id

    def put(self, id_: int, digest: str, values: PageValues) -> None:
        packed = zstandard.compress(msgpack.encode((digest, values)), 1)
        with self._guard:
            self._file = self._file or TemporaryFile(dir=self._folder)  # noqa: SIM115
            self._offsets.extend(array("q", [_UNKNOWN]) * (id_ + 1 - len(self._offsets)))
            offset = self._file.seek(0, SEEK_END)
            self._file.write(len(packed).to_bytes(_LENGTH_BYTES) + packed)
            self._offsets[id_] = offset

    def get(self, id_: int, digest: str) -> PageValues | None:
        with self._guard:
            if not self._file or id_ >= len(self._offsets) or self._offsets[id_] == _UNKNOWN:
                return None
            self._file.seek(self._offsets[id_])
            packed = self._file.read(int.from_bytes(self._file.read(_LENGTH_BYTES)))
        kept_digest, values = _decode(zstandard.decompress(packed))
        return values if kept_digest == digest else None

    def clear(self) -> None:
        with self._guard:
            file, self._file, self._offsets = self._file, None, array("q")
        if file:
            with suppress(OSError):  # a full disk refuses the last write, which nobody needs
                file.close()
