"""Search a collection from Python. `searchq` and the results page use nothing else."""

import os
import time
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Self

from searchcrawler.config.collection import Collection
from searchcrawler.config.settings_file import SettingsFile, load_settings
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.index.clauses import Clause, Term
from searchcrawler.index.interface import MAX_DEPTH, MAX_FACET_VALUES, Index, IndexGone, Match
from searchcrawler.search import execution, hits
from searchcrawler.search.analyzed_query import analyze
from searchcrawler.search.completion import completed
from searchcrawler.search.filters import parse_for
from searchcrawler.search.folding import folded
from searchcrawler.search.planning import plan_search, strict_plan
from searchcrawler.search.query import MAX_QUERY_LENGTH, parse
from searchcrawler.search.results import Fragment, Hit, Results
from searchcrawler.search.semantic.queries import QueryReader
from searchcrawler.utils.batching import batches

__all__ = ["MAX_DEPTH", "MAX_QUERY_LENGTH", "Fragment", "Hit", "Results", "Searcher"]

_BATCH = 50


class Searcher:
    """Searches one collection. Safe to share between threads; new pages appear without reopening."""

    def __init__(
        self, index: Index, collection: str | None = None, settings: SettingsFile | None = None
    ) -> None:
        self.index = index
        self._collection, self._settings = collection, settings
        self._is_closed = False
        self._reader = QueryReader()

    @classmethod
    def open(cls, collection: str | None = None, *, config: str | os.PathLike[str] | None = None) -> Self:
        """Open a collection as `searchq` does with -c and --config. Raises NothingCrawled if it is new."""
        settings = load_settings(config)
        named = Collection.named(collection, settings=settings)
        return cls(named.open_index(), named.name, settings)

    def _refuse_if_closed(self) -> None:
        if self._is_closed:
            raise SearchcrawlerError("This searcher is closed. Make another with Searcher.open().")

    def _stemmers(self) -> list[str]:
        """Every search starts here, so this is where a collection that was made anew is reopened."""
        self._refuse_if_closed()
        try:
            return self.index.stemmers()
        except IndexGone:
            if not self._collection:
                raise
        self.index = Collection.named(self._collection, settings=self._settings).open_index()
        return self.index.stemmers()

    def search(
        self,
        query: str,
        *,
        page: int = 1,
        per_page: int = 10,
        site: str | None = None,
        exact: bool = False,
        explain: bool = False,
        count_sites: bool = False,
        typing: bool = False,
    ) -> Results:
        """One page of hits for any text.

        `site` keeps one host, spelled as in `Results.sites`, which `count_sites` fills.
        `exact` takes words as typed. `explain` fills each hit's `explanation`.
        `typing` is for search as you type: an unfinished last word is completed.
        """
        if page < 1 or per_page < 1 or page * per_page > MAX_DEPTH:
            raise SearchcrawlerError(
                f"Cannot show page {page} with {per_page} hits a page. "
                f"Both count from 1, and results end at hit {MAX_DEPTH:,}."
            )
        started = time.perf_counter()
        stemmers = self._stemmers()
        typed = parse_for(self.index, query)
        finished = completed(self.index, stemmers, query) if typing else None
        search = plan_search(
            self.index, parse_for(self.index, finished) if finished else typed, stemmers, exact=exact
        )
        meaning = self._reader.meaning_of(self.index, search.query, search.plan) if search.plan else None
        used = meaning.plan if meaning else search.plan
        host = [Term("host", parse(site).text)] if site else []
        total = all_sites = 0
        shown: list[Hit] = []
        sites: dict[str, int] = {}
        if used:
            wanted = range((page - 1) * per_page, page * per_page)
            clause, total, shown = execution.run(self.index, used, meaning, host, wanted, explain)
            if count_sites:
                sites, all_sites = self._count_sites(folded(self.index, used.clause) if site else clause)
                total = total if site else all_sites  # a crawl may add pages between two requests
        return Results(
            query=typed.text,
            corrected=search.corrected,
            suggested=search.suggested,
            completed=finished,
            ignored=typed.ignored or None,
            total=total,
            page=page,
            pages=min(-(-total // per_page), MAX_DEPTH // per_page),
            per_page=per_page,
            hits=tuple(shown),
            sites=sites if count_sites else None,
            all_sites=all_sites if count_sites else None,
            seconds=round(time.perf_counter() - started, 4),
        )

    def _count_sites(self, clause: Clause) -> tuple[dict[str, int], int]:
        sites = self.index.facet(clause, "host")
        return sites, sum(sites.values()) if len(sites) < MAX_FACET_VALUES else self.index.count([clause])[0]

    def suggest(self, typed: str, *, limit: int = 8) -> list[str]:
        """Whole queries that complete the last word of `typed`, likeliest first."""
        from searchcrawler.search.suggestions import suggest

        stemmers = self._stemmers()
        return suggest(self.index, stemmers, typed, limit)

    def matching_groups(self, query: str) -> Iterator[list[str]]:
        """Every strict match, however many, in no useful order and without spelling correction.

        Duplicates share a list, which starts with the address that results show.
        """
        stemmers = self._stemmers()
        found = strict_plan(parse_for(self.index, query), stemmers)
        return self.index.matching_groups(found.clause) if found else iter(())

    def matching_urls(self, query: str) -> Iterator[str]:
        """The first address of each of `matching_groups`."""
        return (group[0] for group in self.matching_groups(query))

    def hits(self, query: str, urls: Sequence[str] | None = None) -> Iterator[Hit]:
        """Snippets for these stored pages, by default all of `matching_urls`. They are not scored."""
        self._refuse_if_closed()
        wanted = self.matching_urls(query) if urls is None else urls
        analyzed_for = cache(partial(analyze, parse_for(self.index, query)))
        for batch in batches((Match(url, 0.0, 0) for url in wanted), _BATCH):
            yield from hits.hits_for(self.index, batch, analyzed_for, {})

    def close(self) -> None:
        self._is_closed = True
        self.index.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
