"""How far a collection's embedding is."""

from msgspec import Struct

from searchcrawler.index.interface import Index
from searchcrawler.index.vectors import Stage
from searchcrawler.utils.terminal import counted


class EmbeddingStatus(Struct, frozen=True):
    model: str
    revision: str | None
    languages: tuple[str, ...]  # none means all
    pages: int  # duplicates included
    begun: int  # at least their first passages are embedded
    embedded: int  # or in a language that the model does not know

    def __str__(self) -> str:
        if self.embedded == self.pages:
            return f"Search by meaning: every page is embedded, with {self.model}."
        return (
            f"Search by meaning: {self.embedded:,} of {counted(self.pages, 'page')} embedded, and the first "
            f"passages of {self.begun - self.embedded:,} more. A crawl or `searchcrawler reindex` goes on with it."
        )


def embedding_status(index: Index) -> EmbeddingStatus | None:
    if not (model := index.vectors.model()):
        return None
    pages = index.counts().stored
    opened, whole = (
        max(0, pages - index.vectors.count_pending(stage)) for stage in (Stage.OPENING, Stage.WHOLE)
    )
    return EmbeddingStatus(model.name, model.revision or None, model.languages, pages, opened, whole)
