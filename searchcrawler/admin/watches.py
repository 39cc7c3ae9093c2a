"""Saved queries, and the pages that each has listed. They live in the collection's folder on this machine."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from msgspec import Struct

from searchcrawler.api import Hit, Searcher
from searchcrawler.config.collection import Collection
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.search.filters import parse_for
from searchcrawler.search.planning import strict_plan, watch_plan
from searchcrawler.search.query import LIMITS, parse
from searchcrawler.utils.batching import batches
from searchcrawler.utils.sqlite import Database, delete_database
from searchcrawler.utils.waiting import locked

FORMAT = 1
_NAME = re.compile(r"\w[\w .-]{0,63}")
_SCHEMA = """
    CREATE TABLE watches (name TEXT PRIMARY KEY, query TEXT NOT NULL);
    CREATE TABLE seen (watch TEXT, url TEXT, PRIMARY KEY (watch, url)) WITHOUT ROWID
"""
_LISTING = "SELECT name, query, (SELECT count(*) FROM seen WHERE watch = name) FROM watches ORDER BY name"


class Watch(Struct, frozen=True):
    name: str
    query: str
    seen: int  # pages that it will not list again


class Watches:
    def __init__(self, collection: Collection) -> None:
        collection.make_folder()
        self._collection = collection
        # After a power cut a page may be listed again, but none is missed.
        self._database = Database(_file(collection), _SCHEMA, FORMAT, synchronous="NORMAL")

    @classmethod
    def saved_in(cls, collection: Collection) -> list[Watch]:
        """Creates nothing."""
        if not _file(collection).exists():
            return []
        with closing(cls(collection)) as watches, watches._database.reading() as db:
            return [Watch(*row) for row in db.execute(_LISTING)]

    @classmethod
    def destroy(cls, collection: Collection) -> None:
        delete_database(_file(collection))
        _lock_file(collection).unlink(missing_ok=True)

    def add(self, name: str, query: str, seen: Iterable[str] = ()) -> None:
        """Adding the same watch again changes nothing but `seen`."""
        if not _NAME.fullmatch(name):
            raise SearchcrawlerError(
                f"{name!r} cannot name a watch. Use up to 64 letters, digits, spaces, dots, - and _."
            )
        parsed = parse(query)
        if parsed.ignored or not strict_plan(parsed, ["english"]):
            raise SearchcrawlerError(f"A watch needs a query with a word in it, of at most {LIMITS}.")
        with self._database.writing() as db:
            db.execute("INSERT OR IGNORE INTO watches VALUES (?, ?)", (name, parsed.text))
            (saved,) = db.execute("SELECT query FROM watches WHERE name = ?", [name]).fetchone()
            if saved != parsed.text:
                raise SearchcrawlerError(
                    f"The watch {name!r} already looks for: {saved}. Remove it first, or choose another name."
                )
            db.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?)", ((name, url) for url in seen))

    def remove(self, watch: Watch) -> None:
        with self._database.writing() as db:
            db.execute("DELETE FROM watches WHERE name = ?", [watch.name])
            db.execute("DELETE FROM seen WHERE watch = ?", [watch.name])

    def check(self, watch: Watch, searcher: Searcher, report: Callable[[Hit], None]) -> int:
        """Report each page that newly matches, and return how many. A page is seen once `report` returns.

        A duplicate of a page that was seen is not new, whichever has the better address.
        """
        reported = 0
        with ExitStack() as stack:
            with self._collection.writing():
                stack.enter_context(
                    locked(_lock_file(self._collection))
                )  # or two checks would both list a page
            index = searcher.index
            found = watch_plan(index, parse_for(index, watch.query), index.stemmers())
            groups = index.matching_groups(found.clause) if found else iter(())
            unseen = (group[0] for group in groups if not any(self._has_seen(watch, url) for url in group))
            for urls in batches(unseen):
                for hit in searcher.hits(watch.query, urls):
                    report(hit)
                    with self._database.writing() as db:
                        db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (watch.name, hit.url))
                    reported += 1
        return reported

    def _has_seen(self, watch: Watch, url: str) -> bool:
        with self._database.reading() as db:
            return bool(
                db.execute("SELECT 1 FROM seen WHERE watch = ? AND url = ?", (watch.name, url)).fetchone()
            )

    def close(self) -> None:
        self._database.close()


def named_watches(collection: Collection, names: Sequence[str]) -> list[Watch]:
    """Those with these names, or all. Raises if there is none."""
    saved = {watch.name: watch for watch in Watches.saved_in(collection)}
    if not saved:
        raise SearchcrawlerError(
            f"The collection '{collection.name}' has no watches. Add one: searchcrawler watch add NAME QUERY"
        )
    for name in names:
        if name not in saved:
            raise SearchcrawlerError(f"There is no watch {name!r}. The watches are: {', '.join(saved)}.")
    return [saved[name] for name in dict.fromkeys(names or saved)]


def _file(collection: Collection) -> Path:
    return collection.folder / "watches.sqlite"


def _lock_file(collection: Collection) -> Path:
    return collection.folder / "watch-check.lock"
