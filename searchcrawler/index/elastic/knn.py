"""Vector search in each server's own terms. A page's passages are nested in its document,
so a query's conditions filter them, and they go when the page goes."""

import re

from searchcrawler.errors import StoreError
from searchcrawler.index.elastic.server import Json, Server
from searchcrawler.index.vectors import Model

PASSAGES = "passages"
_VECTOR = f"{PASSAGES}.vector"
_CANDIDATES = 4  # times the limit, which the graph search keeps as it goes


def settings(server: Server) -> Json:
    return {"settings": {"index.knn": True}} if server.is_opensearch else {}


def mapping(server: Server, model: Model) -> Json:
    vector: Json
    if server.is_opensearch:
        method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
        vector = {"type": "knn_vector", "dimension": model.dimensions, "data_type": "byte", "method": method}
    else:
        vector = {
            "type": "dense_vector",
            "dims": model.dimensions,
            "element_type": "byte",
            "similarity": "cosine",
        }
    return {PASSAGES: {"type": "nested", "properties": {"vector": vector}}}


def source(vectors: list[bytes]) -> Json:
    return {PASSAGES: [{"vector": _numbers(vector)} for vector in vectors]}


def query(server: Server, vector: bytes, pages: Json, limit: int) -> Json:
    """Those of `pages` that have the nearest passages."""
    knn: Json
    if server.is_opensearch:
        knn = {_VECTOR: {"vector": _numbers(vector), "k": _CANDIDATES * limit, "filter": pages}}
    else:
        knn = {
            "field": _VECTOR,
            "query_vector": _numbers(vector),
            "num_candidates": _CANDIDATES * limit,
            "filter": pages,
        }
    return {"nested": {"path": PASSAGES, "query": {"knn": knn}, "score_mode": "max"}}


def raise_if_unsupported(error: StoreError) -> None:
    """For an error from creating an index."""
    if unknown := re.search(
        r"(?:unknown setting|type) \[(?:index\.knn|knn_vector|dense_vector)\]", str(error)
    ):
        raise StoreError(
            f"The search server has no vector search ({unknown[0]}), which search by meaning needs. "
            "On OpenSearch, install the opensearch-knn plugin. Or leave search by meaning off."
        ) from None


def _numbers(vector: bytes) -> list[int]:
    return memoryview(vector).cast("b").tolist()
