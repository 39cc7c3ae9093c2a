"""Words for a terminal. Text from pages and servers stays text."""

import re
import shutil
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime

Progress = Callable[[str, int, int], object]  # a stage's name, the pages done and their total

# Control characters could drive the terminal, and direction overrides could disguise an address.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Made harmless, and kept at its length."""
    return _UNSAFE.sub(" ", text)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def moment(unix_time: float) -> str:
    return datetime.fromtimestamp(int(unix_time), UTC).isoformat().replace("+00:00", "Z")


class Console:
    """Progress on stderr: one live line in a terminal, a plain line now and then in a pipe."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._interval = 0.1 if self._live else 10.0
        self._shown_at = time.monotonic()
        self._line_open = False

    def progress(self, line: str) -> None:
        if time.monotonic() - self._shown_at < self._interval:
            return
        self._shown_at = time.monotonic()
        if self._live:
            self._line_open = True
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{printable(line)[:width]:<{width}}", end="", file=sys.stderr, flush=True)
        else:
            self.say(line)

    def stage(self, stage: str, done: int, total: int) -> None:
        self.progress(f"{stage}: {done:,} of {total:,}" if total else f"{stage}: {done:,}")

    def clear(self) -> None:
        if self._line_open:
            self._line_open = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def say(self, message: str) -> None:
        self.clear()
        print(printable(message), file=sys.stderr, flush=True)
