"""Chooses controls: pages that were good in this run, and are asked for again to see that their site still works."""

from bisect import bisect
from collections.abc import Iterable


class Controls:
    def __init__(self, urls: Iterable[str]) -> None:
        self._urls = sorted(set(urls))

    def __bool__(self) -> bool:
        return bool(self._urls)

    def nearest(self, url: str, count: int = 1) -> list[str]:
        """Those that share most folders with the URL, as an outage or a login may cover one folder only."""
        at, folders = bisect(self._urls, url), url.split("/")[:-1]
        starts = ["/".join(folders[:end]) + "/" for end in range(3, len(folders) + 1)]
        near = self._urls[max(0, at - count) : at + count]
        return sorted(near, key=lambda other: -sum(map(other.startswith, starts)))[:count]

    def spread(self, count: int) -> list[str]:
        """One of each folder first."""
        of_folders = list({url.rpartition("/")[0]: url for url in self._urls}.values())
        picked = (urls[:: 1 + len(urls) // count] for urls in (of_folders, self._urls))
        return list(dict.fromkeys(url for urls in picked for url in urls))[:count]
