"""What an index stores for search by meaning: the model, and the vectors of each page's passages."""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Protocol

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from searchcrawler.index.clauses import Clause


class Model(Struct, frozen=True, kw_only=True):
    name: str  # on the hub, or the absolute path of a folder
    revision: str = ""  # the hub's commit
    weights: str  # the ONNX file, inside the model's folder
    fingerprint: str  # of every file that decides a vector
    dimensions: int
    languages: tuple[str, ...]  # none means all
    baseline: float  # the similarity of unrelated texts

    def knows(self, lang: str) -> bool:
        return not (lang and self.languages) or lang in self.languages


class Stage(IntEnum):
    """How much of a page, as it is stored now, has vectors."""

    NONE = 0
    OPENING = 1
    WHOLE = 2


class EmbeddedPassage(Struct, frozen=True, array_like=True, gc=False):
    key: int  # a hash of the text that was embedded
    start: int  # in `Page.text`
    end: int


class Embedding(Struct, frozen=True):
    model: str  # its fingerprint
    digest: str  # of the page that it was made from
    stage: Stage  # NONE once that page has changed: the vectors are then kept only to be reused
    passages: tuple[EmbeddedPassage, ...] = ()
    vectors: bytes = b""  # of each passage in turn, a signed byte a dimension, to be compared by cosine

    def each_vector(self) -> list[bytes]:
        size = len(self.vectors) // (len(self.passages) or 1)
        return [self.vectors[n * size : (n + 1) * size] for n in range(len(self.passages))]

    def first(self, count: int) -> "Embedding":
        return replace(self, passages=self.passages[:count], vectors=b"".join(self.each_vector()[:count]))


class Neighbour(Struct, frozen=True):
    url: str
    similarity: float  # the cosine of its nearest passage
    group: int


class Vectors(Protocol):
    """A page's embedding goes when the page is removed, and stays through link passes and rebuilds."""

    def model(self) -> Model | None:
        """None if search by meaning is off."""

    def set_model(self, model: Model | None) -> None:
        """Every embedding goes, unless the fingerprint stays the same."""

    def pending(self, stage: Stage) -> Iterator[str]:
        """The URL of each page that has not reached the stage, in bounded memory."""

    def count_pending(self, stage: Stage) -> int: ...

    def get(self, urls: Sequence[str]) -> dict[str, Embedding]:
        """Of those pages that have one, as of the last `put` by anyone."""

    def put(self, embeddings: Mapping[str, Embedding]) -> None:
        """Durably. One is dropped if its page or the model has changed, or if the page is at a later stage."""

    def nearest(self, vector: bytes, clause: Clause, limit: int) -> list[Neighbour]:
        """The clause's matches that have the most similar passages, the nearest first. It may be approximate."""


_decode = msgspec.msgpack.Decoder(Embedding).decode


def pack_embedding(embedding: Embedding) -> bytes:
    return msgspec.msgpack.encode(embedding)


def unpack_embedding(packed: bytes) -> Embedding | None:
    """None if it is damaged."""
    try:
        return _decode(packed)
    except ValueError:
        return None
