"""Exact nearest-neighbour search over the stored vectors, with NumKong's SIMD kernels.

Unlike a graph index it has no file to keep in step with the pages, and loses nothing under a filter.
Its time and memory grow with the number of passages.
"""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numkong
import numpy as np
from numpy.typing import NDArray

from searchcrawler.index.vectors import unpack_embedding

# Pages are held in blocks by id, so that a change reloads only its own block.
_BLOCKS = "SELECT id / 1024, count(*), max(version) FROM embeddings WHERE stage > 0 GROUP BY id / 1024"
_BLOCK = "SELECT id, embedding FROM embeddings WHERE id BETWEEN ?1 * 1024 AND ?1 * 1024 + 1023 AND +stage > 0"


class _Block(NamedTuple):
    ids: NDArray[np.int64]
    starts: NDArray[np.int64]  # each page's first row
    rows: NDArray[np.int8]
    norms: NDArray[np.float64]


class VectorSearch:
    def __init__(self, read: Callable[..., list[Any]]) -> None:
        self._read = read
        self._guard = threading.Lock()
        self._version: object = None
        self._blocks: dict[tuple[int, int, int], _Block | None] = {}

    def ranked_pages(self, vector: bytes) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The id of every page that has vectors and the cosine of its nearest passage, the nearest first."""
        query = np.frombuffer(vector, np.int8)[None]
        blocks = [block for block in self._current() if block and block.rows.shape[1] == len(vector)]
        ids, nearest = [np.empty(0, np.int64)], [np.empty(0)]
        for block in blocks:
            products = np.asarray(numkong.cdist(query, block.rows, metric="dot"))[0]
            nearest.append(np.maximum.reduceat(products / block.norms, block.starts))
            ids.append(block.ids)
        similarities = np.concatenate(nearest) / np.linalg.norm(query)
        order = np.argsort(-similarities)
        return np.concatenate(ids)[order], similarities[order]

    def _current(self) -> list[_Block | None]:
        with self._guard:
            version = self._read("SELECT version FROM model")
            if version != self._version:
                self._blocks = {
                    key: self._blocks.get(key) or self._load(key[0]) for key in self._read(_BLOCKS)
                }
                self._version = version
            return list(self._blocks.values())

    def _load(self, number: int) -> _Block | None:
        stored = ((id_, unpack_embedding(packed)) for id_, packed in self._read(_BLOCK, number))
        pages = {id_: embedding for id_, embedding in stored if embedding and embedding.passages}
        if not pages:
            return None
        edges = np.cumsum([0, *(len(embedding.passages) for embedding in pages.values())])
        rows = np.frombuffer(b"".join(one.vectors for one in pages.values()), np.int8).reshape(edges[-1], -1)
        return _Block(np.array(list(pages)), edges[:-1], rows, np.sqrt(np.asarray(numkong.dot(rows, rows))))
