"""Writes a collection's pages as JSON Lines."""

import gzip
import os
import secrets
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from msgspec import json

from searchcrawler.admin.record import MAX_ALIASES, Record
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.extract.page import Page
from searchcrawler.index.interface import Index
from searchcrawler.utils.batching import batches


def export_lines(index: Index) -> Iterator[bytes]:
    """One line for each stored page. The redirects that lead to it are its aliases."""
    sources: dict[str, list[str]] = defaultdict(list)  # in memory, as the disk may be full
    for batch in batches(index.redirects()):
        stored = index.visits([source for source, _ in batch])
        for source, target in batch:
            if source not in stored:
                sources[target].append(source)
    for page in index.pages():
        aliases = list(sources.get(page.url, ()))
        for alias in aliases:  # it grows, and ends since a URL redirects to one other
            aliases += sources.get(alias, ())
        yield json.encode(_record_of(page, tuple(sorted(aliases)[:MAX_ALIASES]))) + b"\n"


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
