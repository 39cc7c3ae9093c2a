"""The search server back end behind the index interface."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from searchcrawler.analysis import analyzer as analysis
from searchcrawler.errors import NothingCrawled, StoreError, StoreUnavailable
from searchcrawler.extract.page import Page
from searchcrawler.index import codec
from searchcrawler.index.clauses import Clause
from searchcrawler.index.elastic import layout
from searchcrawler.index.elastic.errors import RequestRejected
from searchcrawler.index.elastic.rebuild import rebuild
from searchcrawler.index.elastic.server import Json, Server
from searchcrawler.index.elastic.translate import translate
from searchcrawler.index.interface import MAX_SITES, Counts, IndexGone, Match, Ranking, Signals, Visit

_PAGES_AT_ONCE = 100
_ATTEMPTS = 10
_CONFLICT = "version_conflict_engine_exception"


class ElasticIndex:
    def __init__(self, url: str, collection_name: str, *, create: bool = False) -> None:
        self._server = Server(url)
        self._alias = f"searchcrawler-{collection_name}"
        self._is_writer = create
        self.location = f"{self._server.url}/{self._alias}"
        try:
            self.identity: str = self._open(collection_name, create)["identity"]
            if create:
                self._wait_for_shards()
        except BaseException:
            self.close()
            raise

    def _open(self, collection_name: str, create: bool) -> Json:
        try:
            return layout.describe(self._server, self._alias)[1]
        except IndexGone:
            if not create:
                raise NothingCrawled(collection_name) from None
        try:
            # A fixed name, so that of workers who start together only one succeeds.
            definition = layout.definition(self._alias, os.urandom(16).hex())
            self._server.call("indices.create", index=f"{self._alias}.first", body=definition)
        except RequestRejected as refusal:
            if refusal.kind != "resource_already_exists_exception":
                raise
        return layout.describe(self._server, self._alias)[1]

    def _wait_for_shards(self) -> None:
        """An index that another worker is creating can be seen a moment before it can be read."""
        for _ in range(_ATTEMPTS):
            with suppress(StoreUnavailable):
                self._server.documents(self._alias, ["any"], ["key"])
                return
            time.sleep(0.1)

    def put(self, pages: Sequence[Page]) -> dict[str, str]:
        packed, refused = codec.pack_pages(pages)
        new = {page.url: (page, content) for page, content in packed}

        def source_for(url: str, stored: Json | None) -> Json | None:
            if stored and stored["fetched_at"] > new[url][0].fetched_at:
                return None
            return layout.page_source(*new[url], layout.signals_in(stored) if stored else Signals())

        return refused | self._rewrite(list(new), ("fetched_at", "signals"), source_for)

    def remove(self, urls: Sequence[str]) -> None:
        self._prepare_to_write()
        self._write_all([{"_op_type": "delete", "_id": layout.key_of(url)} for url in urls])

    def visits(self, urls: Sequence[str]) -> dict[str, Visit]:
        return {
            url: codec.unpack_visit(layout.packed_page(source), layout.signals_in(source).duplicate_of)
            for url, source in self._sources(urls, ("page", "signals"))
        }

    def get(self, urls: Sequence[str]) -> dict[str, Page]:
        return {
            url: codec.unpack_page(layout.packed_page(source))
            for url, source in self._sources(urls, ("page",))
        }

    def pages(self) -> Iterator[Page]:
        self._see_all_writes()
        stored = {"terms": {"kind": ["page", "copy"]}}
        for hit in self._server.scan(self._alias, stored, {"_source": ["page"]}, _PAGES_AT_ONCE):
            yield codec.unpack_page(layout.packed_page(hit["_source"]))

    def counts(self) -> Counts:
        self._see_all_writes()
        kinds = self._tally({"match_all": {}}, "kind")
        return Counts(kinds.get("page", 0), kinds.get("copy", 0))

    def put_signals(self, signals: Mapping[str, Signals]) -> int:
        stored = self._sources(list(signals), ("signals",))
        changed = [url for url, source in stored if layout.signals_in(source) != signals[url]]
        refused = self._rewrite(
            changed, ("page",), lambda url, stored: stored and layout.with_signals(stored, signals[url])
        )
        for url, reason in refused.items():
            raise StoreError(f"Cannot update {url}. {reason}")
        return len(changed)

    def put_redirects(self, redirects: Mapping[str, str]) -> None:
        self._prepare_to_write()
        sources = [layout.redirect_source(*pair) for pair in redirects.items()]
        self._write_all([{"_id": source["key"], "_source": source} for source in sources])

    def redirects(self) -> Iterator[tuple[str, str]]:
        self._see_all_writes()
        for hit in self._server.scan(self._alias, {"term": {"kind": "redirect"}}, {"_source": ["redirect"]}):
            yield hit["_source"]["redirect"]["from"], hit["_source"]["redirect"]["to"]

    def rank(self, clause: Clause, limit: int) -> Ranking:
        body = {
            "query": self._query(clause),
            "size": limit,
            "track_total_hits": True,
            "stored_fields": "_none_",
            "docvalue_fields": ["url", "text_digest"],
        }
        found = self._server.search(self._alias, body)["hits"]
        matches = [
            Match(hit["fields"]["url"][0], hit["_score"], hit["fields"]["text_digest"][0])
            for hit in found["hits"]
        ]
        return Ranking(found["total"]["value"], matches)

    def count(self, clauses: Sequence[Clause]) -> list[int]:
        return [
            self._server.call("count", index=self._alias, body={"query": self._query(clause)})["count"]
            for clause in clauses
        ]

    def sites(self, clause: Clause) -> dict[str, int]:
        return self._tally(self._query(clause), "host")

    def matching(self, clause: Clause) -> Iterator[str]:
        for hit in self._server.scan(
            self._alias, self._query(clause), {"_source": False, "docvalue_fields": ["url"]}
        ):
            yield hit["fields"]["url"][0]

    def stemmers(self) -> list[str]:
        self._check_index()
        return list(self._tally({"match_all": {}}, "stemmer"))

    def publish(self) -> None:
        self._server.call("indices.refresh", index=self._alias)

    def rebuild(self) -> None:
        rebuild(self._server, self._alias)

    def destroy(self) -> None:
        for index in (
            *layout.drafts(self._server, self._alias),
            layout.describe(self._server, self._alias)[0],
        ):
            self._server.call("indices.delete", index=index)
        self.close()

    def close(self) -> None:
        self._server.close()

    def _check_index(self) -> None:
        notes = layout.describe(self._server, self._alias)[1]
        if notes["identity"] != self.identity:
            raise IndexGone(self.location)
        if notes["analysis"] != analysis.VERSION:
            raise StoreError(
                f"{self.location} was indexed by a searchcrawler that splits or stems words differently. "
                "Use the same version on every machine, and run: searchcrawler reindex"
            )

    def _prepare_to_write(self) -> None:
        self._check_index()
        self._is_writer = True

    def _see_all_writes(self) -> None:
        """A reader may lack the privilege to refresh, and can do with a view that is a second old."""
        if self._is_writer:
            self.publish()

    def _query(self, clause: Clause) -> Json:
        return translate(clause, self._server.bm25_factor)

    def _tally(self, query: Json, field: str) -> dict[str, int]:
        body = {"query": query, "size": 0, "aggs": {"tally": {"terms": {"field": field, "size": MAX_SITES}}}}
        buckets = self._server.search(self._alias, body)["aggregations"]["tally"]["buckets"]
        return {bucket["key"]: bucket["doc_count"] for bucket in buckets}

    def _sources(self, urls: Sequence[str], fields: Sequence[str]) -> Iterator[tuple[str, Json]]:
        by_key = {layout.key_of(url): url for url in urls}
        for key, found in self._server.documents(self._alias, list(by_key), fields).items():
            yield by_key[key], found["_source"]

    def _write_all(self, actions: list[Json]) -> None:
        for refusal in self._server.bulk(self._alias, actions).values():
            raise refusal

    def _rewrite(
        self,
        urls: Sequence[str],
        fields: Sequence[str],
        source_for: Callable[[str, Json | None], Json | None],
    ) -> dict[str, str]:
        """Replace each document with what `source_for` makes of it, again if another worker wrote between."""
        self._prepare_to_write()
        waiting = {layout.key_of(url): url for url in urls}
        refused: dict[str, str] = {}
        for _ in range(_ATTEMPTS):
            stored = self._server.documents(self._alias, list(waiting), fields)
            actions = (
                {"_id": key, "_source": source, **_if_unchanged(stored.get(key))}
                for key, url in waiting.items()
                if (source := source_for(url, stored[key]["_source"] if key in stored else None))
            )
            failures = self._server.bulk(self._alias, actions)
            refused |= {waiting[key]: str(why) for key, why in failures.items() if why.kind != _CONFLICT}
            waiting = {key: waiting[key] for key, why in failures.items() if why.kind == _CONFLICT}
            if not waiting:
                return refused
        raise StoreUnavailable(f"Other workers keep changing the same pages in {self.location}. Try again.")


def _if_unchanged(stored: Json | None) -> Json:
    if stored is None:
        return {"_op_type": "create"}
    return {"if_seq_no": stored["_seq_no"], "if_primary_term": stored["_primary_term"]}
