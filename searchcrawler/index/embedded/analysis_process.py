"""Analyzes stored pages in a child process. In a thread, that work would hold up a crawl's event loop."""

import gc
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from subprocess import DEVNULL, PIPE, Popen

from msgspec import msgpack

from searchcrawler.errors import StoreError
from searchcrawler.index import codec
from searchcrawler.index.interface import Signals
from searchcrawler.index.schema import PageValues, page_values
from searchcrawler.utils.frames import frame, frames_in, take_stdout

_WORTH_A_PROCESS = 50  # pages at once
Packed = tuple[bytes, Signals]
_decode_pages = msgpack.Decoder(list[Packed]).decode
_decode = msgpack.Decoder(PageValues | None).decode


class AnalysisProcess:
    """For one thread at a time. The child ends when its stdin closes, so it never outlives its parent."""

    def __init__(self) -> None:
        self._child: Popen[bytes] | None = None

    def analyze(self, packed_pages: Sequence[Packed]) -> list[PageValues | None]:
        """None for a damaged page."""
        if not self._child and len(packed_pages) < _WORTH_A_PROCESS:
            return list(map(_values_of, packed_pages))
        command = (sys.executable, "-P", "-m", __name__)
        # In a session of its own, so that Ctrl-C leaves it to finish.
        child = self._child or Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True)
        self._child = child
        assert child.stdin and child.stdout
        with suppress(BrokenPipeError):
            child.stdin.write(frame(packed_pages))
            child.stdin.flush()
        values = list(map(_decode, islice(frames_in(child.stdout), len(packed_pages))))
        if len(values) < len(packed_pages):
            self.close()
            raise StoreError(
                f"The process that analyzes pages ended with status {child.returncode}. "
                "Check the machine's free memory, and run the command again."
            )
        return values

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.communicate()


def _values_of(packed: Packed) -> PageValues | None:
    page = codec.unpack_page(packed[0])
    return page_values(page, packed[1]) if page else None


def _serve() -> None:
    results = take_stdout()
    gc.set_threshold(50_000)  # a page makes many objects, and no cycles
    for message in frames_in(sys.stdin.buffer):
        results.writelines(frame(_values_of(page)) for page in _decode_pages(message))
        results.flush()


if __name__ == "__main__":
    _serve()
