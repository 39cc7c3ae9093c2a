"""The embedded back end's vectors. They share a file with the pages, so the two change in one transaction."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from searchcrawler.index.clauses import Clause
from searchcrawler.index.embedded.store import PageStore
from searchcrawler.index.vectors import (
    Embedding,
    Model,
    Neighbour,
    Stage,
    Vectors,
    pack_embedding,
    unpack_embedding,
)

if TYPE_CHECKING:
    from searchcrawler.index.embedded.vector_search import VectorSearch

_TRIED_FIRST = 2  # times the limit: most filters pass enough of the nearest pages
_PENDING = (
    "SELECT id, url FROM embeddings JOIN pages USING (id) WHERE stage = ? AND id > ? ORDER BY id LIMIT 100"
)
_GET = """
    SELECT url, stage, embedding FROM pages JOIN embeddings USING (id)
    WHERE url IN (SELECT value FROM json_each(?))
"""
_PUT = """
    UPDATE embeddings SET stage = ?1, embedding = ?2, version = (SELECT version FROM model)
    WHERE stage <= ?1 AND id = (SELECT id FROM pages WHERE url = ?3 AND digest = ?4)
"""


class EmbeddedVectors(Vectors):
    def __init__(
        self, store: PageStore, groups_of: Callable[[Clause, list[int] | None], dict[int, int]]
    ) -> None:
        """`groups_of` gives the group of each of a clause's matches, by id: among some pages, or among all."""
        self._store, self._groups_of = store, groups_of
        self._reader, self._writer = store.connections

    def model(self) -> Model | None:
        with self._reader.reading() as db:
            return _model_in(db)

    def set_model(self, model: Model | None) -> None:
        schema = Path(__file__).with_name("vectors.sql").read_text(encoding="utf-8")
        with self._writer.writing() as db:
            db.executescript(f"BEGIN IMMEDIATE; {schema}")  # it commits the empty transaction first
            if not (model and (old := _model_in(db)) and old.fingerprint == model.fingerprint):
                db.execute("DELETE FROM embeddings")
                db.execute("INSERT INTO embeddings (id) SELECT id FROM pages WHERE ?", [model is not None])
            description = msgspec.json.encode(model) if model else None
            db.execute("UPDATE model SET description = ?, version = version + 1", [description])

    def pending(self, stage: Stage) -> Iterator[str]:
        for earlier in range(stage):
            after = 0
            while rows := self._read(_PENDING, earlier, after):
                yield from (url for _, url in rows)
                after = rows[-1][0]

    def count_pending(self, stage: Stage) -> int:
        return sum(count for (count,) in self._read("SELECT count(*) FROM embeddings WHERE stage < ?", stage))

    def get(self, urls: Sequence[str]) -> dict[str, Embedding]:
        return {
            url: replace(embedding, stage=Stage(stage))
            for url, stage, packed in self._read(_GET, json.dumps(list(urls)))
            if (embedding := unpack_embedding(packed))
        }

    def put(self, embeddings: Mapping[str, Embedding]) -> None:
        with self._writer.writing() as db:
            if model := _model_in(db):
                db.execute("UPDATE model SET version = version + 1")
                for url, one in embeddings.items():
                    if one.model == model.fingerprint:
                        db.execute(_PUT, (one.stage, pack_embedding(one), url, one.digest))

    def nearest(self, vector: bytes, clause: Clause, limit: int) -> list[Neighbour]:
        ids, similarities = self._search.ranked_pages(vector)
        tried = ids[: _TRIED_FIRST * limit].tolist()
        groups = self._groups_of(clause, tried)
        if len(groups) < limit and len(tried) < len(ids):
            tried, groups = ids.tolist(), self._groups_of(clause, None)
        best = dict(islice(((id_, place) for place, id_ in enumerate(tried) if id_ in groups), limit))
        urls = self._store.urls_of(best)
        return [
            Neighbour(urls[id_], float(similarities[best[id_]]), groups[id_]) for id_ in best if id_ in urls
        ]

    @cached_property
    def _search(self) -> "VectorSearch":
        from searchcrawler.index.embedded.vector_search import VectorSearch  # needs the extra

        return VectorSearch(self._read)

    def _read(self, select: str, *values: object) -> list[Any]:
        with self._reader.reading() as db:
            return db.execute(select, values).fetchall() if _has_tables(db) else []


def _has_tables(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = 'model'").fetchall())


def _model_in(db: sqlite3.Connection) -> Model | None:
    description = db.execute("SELECT description FROM model").fetchall()[0][0] if _has_tables(db) else None
    return msgspec.json.decode(description, type=Model) if description else None
