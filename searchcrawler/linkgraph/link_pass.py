"""The link pass. It starts from the stored pages each time, so it is safe to kill and run again."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from searchcrawler.errors import StoreError
from searchcrawler.extract.page import Page
from searchcrawler.index.interface import Index, Signals
from searchcrawler.linkgraph import boilerplate, page_lines, translations
from searchcrawler.linkgraph.duplicates import find_duplicates
from searchcrawler.linkgraph.links import LinkTable
from searchcrawler.utils.batching import batches
from searchcrawler.utils.terminal import Progress
from searchcrawler.utils.waiting import locked

T = TypeVar("T")

_BATCH = 200


def run_link_pass(
    index: Index,
    redirects: Iterable[tuple[str, str]],
    folder: Path,
    progress: Progress,
    on_same_text: Callable[[int], None] | None = None,
) -> int:
    """Mark duplicates, translations and boilerplate, give each page its signals and publish.

    Returns how many pages changed.
    `on_same_text` is told how many pages have a new version in which only boilerplate differs.
    `redirects` are (from, to) pairs, added to those that the index remembers. Scratch files go in
    `folder`.
    """
    scratch = folder / "link-pass.sqlite"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / "link-pass.lock"):
            scratch.unlink(missing_ok=True)
            try:
                with closing(sqlite3.connect(scratch)) as db:
                    changed = _update(index, redirects, db, progress, on_same_text)
            finally:
                scratch.unlink(missing_ok=True)
    except (sqlite3.OperationalError, OSError) as error:
        raise StoreError(
            f"The link pass cannot write in {folder}: {error}. Check the disk's free space, and run it again."
        ) from None
    index.publish()
    return changed


def _update(
    index: Index,
    redirects: Iterable[tuple[str, str]],
    db: sqlite3.Connection,
    progress: Progress,
    on_same_text: Callable[[int], None] | None,
) -> int:
    total = index.counts().stored

    def with_progress(stage: str, items: Iterable[T]) -> Iterator[T]:
        for done, item in enumerate(items):
            if done % _BATCH == 0:
                progress(stage, min(done, total), total)
            yield item
        progress(stage, total, total)

    def added_to_table(pages: Iterable[Page]) -> Iterator[Page]:
        for page in pages:
            table.add_page(page)
            page_lines.add_page(db, page)
            translations.add_page(db, page)
            yield page

    table = LinkTable(db)
    table.add_redirects(index.redirects())
    for batch in batches((pair for pair in redirects if not table.is_known_redirect(*pair)), _BATCH):
        index.put_redirects(dict(batch))
        table.add_redirects(batch)
    for duplicate, signals in find_duplicates(
        added_to_table(with_progress("finding duplicates", index.pages())), index.get, db
    ):
        table.mark_duplicate(duplicate, signals)
    for _ in with_progress("counting links", table.count_links()):
        pass
    translations.find_translations(db)
    for _ in with_progress("finding boilerplate", boilerplate.learn(db, index.get)):
        pass
    changed = same_text = 0
    for linked in batches(with_progress("ranking", table.signals()), _BATCH):
        new = {
            url: replace(
                translations.with_translations(db, url, one), learned=boilerplate.learned_of(db, url)
            )
            for url, one in linked
        }
        if on_same_text:
            same_text += sum(_has_same_text(old, new[url]) for url, old in index.signals(list(new)).items())
        changed += index.put_signals(new)
    if on_same_text:
        on_same_text(same_text)
    return changed


def _has_same_text(old: Signals, new: Signals) -> bool:
    before, after = old.learned, new.learned
    return bool(before and after and before.digest != after.digest and before.own_digest == after.own_digest)
