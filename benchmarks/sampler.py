"""Watches a running crawl from outside: where its CPU goes, and how much disk it takes."""

import os
import shutil
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

_EVERY = 0.25  # seconds; a thread's last moments go unseen
_ANALYSIS = "analysis, storing and links"
_TANTIVY = {"thrd-tantivy": "Tantivy's indexing", "merge_thread": "Tantivy's merges"}  # by the thread's name


class Sampler:
    def __init__(self, folder: Path) -> None:
        self.peak_disk_bytes = 0
        self._folder, self._used_before = folder, shutil.disk_usage(folder).used
        self._threads: dict[Path, tuple[str, float]] = {}
        self._due = time.monotonic() + _EVERY

    def sample(self, pid: int) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _EVERY
        added = shutil.disk_usage(self._folder).used - self._used_before
        self.peak_disk_bytes = max(self.peak_disk_bytes, added)
        main = Path(f"/proc/{pid}/task/{pid}")
        with suppress(OSError):  # a thread has just ended
            for thread in main.parent.iterdir():
                self._record(thread, "Scrapy, HTTP and the frontier" if thread == main else _ANALYSIS)
                for child in (Path("/proc", pid) for pid in (thread / "children").read_text().split()):
                    is_parser = b"parser_process" in (child / "cmdline").read_bytes()
                    self._record(child, "parsing and main text" if is_parser else _ANALYSIS)

    def _record(self, thread: Path, part: str) -> None:
        name, _, rest = (thread / "stat").read_text().partition("(")[2].rpartition(")")
        ticks = sum(map(int, rest.split()[11:13]))
        self._threads[thread] = _TANTIVY.get(name[:12], part), ticks / os.sysconf("SC_CLK_TCK")

    def cpu_by_part(self) -> Counter[str]:
        parts: Counter[str] = Counter()
        for part, seconds in self._threads.values():
            parts.update({part: seconds})
        return parts
