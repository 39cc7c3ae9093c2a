"""Pages stored in and searched by Elasticsearch or OpenSearch."""

from searchcrawler.index.elastic.index import ElasticIndex

__all__ = ["ElasticIndex"]
