"""Fresh collections on each index back end, and pages to put in them."""

import os
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
import pytest

from searchcrawler.config.collection import Collection
from searchcrawler.errors import NothingCrawled
from searchcrawler.extract import read
from searchcrawler.extract.page import Page
from searchcrawler.index.interface import Index

SITE = "https://example.com"
BACK_ENDS = ["embedded", "server"]


def server_url() -> str:
    if not (url := os.environ.get("SEARCHCRAWLER_TEST_SEARCH_URL")):
        pytest.skip(
            "needs a search server: set SEARCHCRAWLER_TEST_SEARCH_URL to Elasticsearch's or OpenSearch's URL"
        )
    return url


@contextmanager
def new_collection(back_end: str, folder: Path) -> Iterator[Collection]:
    name = f"test-{uuid.uuid4().hex[:12]}"
    if back_end == "embedded":
        yield Collection(name, folder / name)
        return
    collection = Collection(name, folder / name, elasticsearch_url=server_url())
    try:
        yield collection
    finally:
        with suppress(NothingCrawled):
            collection.open_index().destroy()


@contextmanager
def new_index(back_end: str, folder: Path) -> Iterator[Index]:
    with new_collection(back_end, folder) as collection, closing(collection.open_index(create=True)) as index:
        yield index


def page(path: str, html: str, **changes: object) -> Page:
    url = path if "://" in path else SITE + path
    extracted = read(url, "text/html; charset=utf-8", html.encode()).page
    return msgspec.structs.replace(extracted, **{"fetched_at": 1.0, **changes})
