"""Pages in SQLite, searched through a Tantivy index that is derived from them."""

from searchcrawler.index.embedded.index import EmbeddedIndex

__all__ = ["EmbeddedIndex"]
