"""The pages of a site, read from disk as if they were served at ORIGIN."""

import gzip
import json
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from searchcrawler.extract import read
from searchcrawler.extract.page import Page
from searchcrawler.urls.normalize import normalize

ORIGIN = "https://docs.example/"


def url_of(path: str) -> str:
    return normalize(path, ORIGIN) or path


def linked_pages(folder: Path, deny: re.Pattern[str]) -> Iterator[Page]:
    """The HTML files that can be reached from index.html."""
    queue = deque([f"{ORIGIN}index.html"])
    seen = set(queue)
    while queue:
        url = queue.popleft()
        file = folder / unquote(url.removeprefix(ORIGIN))
        if file.suffix == ".html" and file.is_file() and not deny.search(url):
            page = read(url, "text/html", file.read_bytes()).page
            yield page
            new = sorted({link.url for link in page.links if link.url.startswith(ORIGIN)} - seen)
            seen.update(new)
            queue.extend(new)


def packed_pages(file: Path, deny: re.Pattern[str]) -> Iterator[Page]:
    """Each line of the gzipped file is a JSON object with `path` and `html`."""
    with gzip.open(file) as lines:
        for record in map(json.loads, lines):
            if not deny.search(url := url_of(record["path"])):
                yield read(url, "text/html; charset=utf-8", record["html"].encode()).page
