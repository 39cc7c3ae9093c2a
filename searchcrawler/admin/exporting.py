"""Writes a collection's pages as JSON Lines."""

import gzip
import os
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from msgspec import json

from searchcrawler.admin.record import MAX_ALIASES, Record
from searchcrawler.admin.scratch import scratch_database
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.extract.page import Page
from searchcrawler.index.interface import Index
from searchcrawler.utils.batching import batches

_SCHEMA = """
    CREATE TABLE aliases (source TEXT PRIMARY KEY, target TEXT NOT NULL) WITHOUT ROWID;
    CREATE INDEX aliases_by_target ON aliases (target);
"""
_ALIASES = f"""
    WITH RECURSIVE found (url) AS (
        SELECT source FROM aliases WHERE target = ?
        UNION SELECT source FROM aliases JOIN found ON target = url)
    SELECT url FROM found ORDER BY url LIMIT {MAX_ALIASES}
"""


def export_lines(index: Index) -> Iterator[bytes]:
    """One line for each searchable page. Its duplicates, and the redirects to it, are its aliases."""
    with scratch_database(_SCHEMA) as db:
        _add_redirects(index, db)
        if index.counts().duplicates:
            _add_duplicates(index, db)
        for page in index.pages():
            if not db.execute("SELECT 1 FROM aliases WHERE source = ?", [page.url]).fetchone():
                aliases = tuple(url for (url,) in db.execute(_ALIASES, [page.url]))
                yield json.encode(_record_of(page, aliases)) + b"\n"


def _add_redirects(index: Index, db: sqlite3.Connection) -> None:
    for batch in batches(index.redirects()):
        stored = index.visits([source for source, _ in batch])
        db.executemany("INSERT INTO aliases VALUES (?, ?)", (pair for pair in batch if pair[0] not in stored))


def _add_duplicates(index: Index, db: sqlite3.Connection) -> None:
    for urls in batches(page.url for page in index.pages()):
        duplicates = {
            url: visit.duplicate_of for url, visit in index.visits(urls).items() if visit.duplicate_of
        }
        # Until the next link pass, a duplicate may still point at a page that has gone.
        kept = {
            url for url, visit in index.visits(list(duplicates.values())).items() if not visit.duplicate_of
        }
        rows = (pair for pair in duplicates.items() if pair[1] in kept)
        db.executemany("INSERT OR REPLACE INTO aliases VALUES (?, ?)", rows)


def _record_of(page: Page, aliases: tuple[str, ...]) -> Record:
    return Record(
        url=page.url,
        title=page.title,
        text=page.text,
        main_text=page.main_text,
        lang=page.lang,
        description=page.description,
        date=page.date or None,
        type=page.type,
        fields=page.fields,
        media_type=page.media_type,
        fetched_at=page.fetched_at,
        authenticated=page.authenticated,
        canonical=page.canonical,
        aliases=aliases,
        main=page.main,
        sections=page.sections,
        terms=page.terms,
        ids=page.ids,
        links=page.links,
    )


@contextmanager
def export_file(file: Path | None, stdout: BinaryIO, *, compress: bool) -> Iterator[BinaryIO | gzip.GzipFile]:
    """Where the lines go. A file is replaced only once all of them are on the disk."""
    try:
        with _replacing(file) if file else nullcontext(stdout) as raw:
            with gzip.GzipFile("", "wb", 6, raw, mtime=0) if compress else nullcontext(raw) as stream:
                yield stream
            raw.flush()
    except BrokenPipeError:
        raise  # the reader has seen enough
    except OSError as error:
        raise SearchcrawlerError(
            f"Cannot write {file or 'the export'}: {error.strerror}. Check the folder and the disk's free space."
        ) from None


@contextmanager
def _replacing(file: Path) -> Iterator[BinaryIO]:
    if file.exists() and not file.is_file():  # a pipe or a device cannot be replaced
        with file.open("wb") as stream:
            yield stream
        return
    file = file.resolve()
    draft = file.with_name(f".export-{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as stream:
            if file.exists():
                shutil.copymode(file, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
