"""Replaces an index of an older format, or one that lacks a field, with a current one.

There is no lock to expire. The old index is made read-only, and every process derives the same name
for the new one. So processes that open it together, or after a crash, all do the same work on one draft.
"""

import logging
import threading

from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_fixed

from searchcrawler.analysis import analyzer as analysis
from searchcrawler.errors import StoreError, StoreUnavailable
from searchcrawler.index import schema
from searchcrawler.index.elastic import layout
from searchcrawler.index.elastic.draft import Draft
from searchcrawler.index.elastic.server import Server

_one_thread = threading.Lock()  # or each request to `serve` would start copying


def migrate(server: Server, alias: str) -> None:
    with _one_thread:
        if not (old := layout.describe(server, alias)).needs_migration:
            return
        location = f"{server.url}/{alias}"
        logging.getLogger(__name__).warning("Migrating %s, which an older searchcrawler wrote.", location)
        try:
            _replace(server, alias, old)
        except StoreError as error:
            if not layout.describe(server, alias).needs_migration:  # another process finished first
                return
            kind = StoreUnavailable if isinstance(error, StoreUnavailable) else StoreError
            raise kind(
                f"{location} must be migrated before it can be used, and that failed. {error} "
                "No page is lost. If you can only read, run this once with the credentials that crawls use: "
                "searchcrawler status"
            ) from None


# A draft that another process is creating can be seen a moment before it can be read.
@retry(
    retry=retry_if_exception_type(StoreUnavailable),
    stop=stop_after_attempt(4),
    wait=wait_fixed(0.3),
    reraise=True,
)
def _replace(server: Server, alias: str, old: layout.Description) -> None:
    version = f"{old.index} {old.identity} {layout.FORMAT} {analysis.VERSION} {sorted(schema.FIELDS)}"
    draft = Draft(server, old, f"{alias}.{layout.key_of(version)[:8]}", old.model)
    server.call("indices.add_block", index=old.index, block="write")
    draft.catch_up()
    draft.put_in_use(alias, delete_old=True)
