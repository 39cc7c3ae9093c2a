import json
import re
from base64 import b64decode
from contextlib import closing
from pathlib import Path

import pytest
import urllib3
from msgspec.structs import replace

from searchcrawler.analysis import analyzer as analysis
from searchcrawler.errors import NothingCrawled, StoreError, StoreUnavailable
from searchcrawler.extract.page import Page
from searchcrawler.index import codec
from searchcrawler.index.clauses import Term
from searchcrawler.index.elastic import ElasticIndex, layout
from searchcrawler.index.groups import group_of
from searchcrawler.index.interface import IndexGone, Signals
from tests.index.backends import SITE, page, server_url
from tests.index.gateway import gateway_to

DOCS = (Path(__file__).parents[2] / "docs" / "index.md").read_text("utf-8")
OWL = Term("forms", "owl")


def test_a_page_that_the_server_refuses_fails_alone(gateway, name):
    with closing(ElasticIndex(gateway.url, name, create=True)) as index:
        refused = index.put([Page(url=f"{SITE}/a", lang="x" * 40_000), page("/b", "owl")])
        assert list(refused) == [f"{SITE}/a"]
        assert "refused" in refused[f"{SITE}/a"]
        assert index.counts().searchable == 1


def test_an_index_deleted_just_before_a_bulk_request_is_not_created_by_it(gateway, name):
    with closing(ElasticIndex(gateway.url, name, create=True)) as index:
        gateway.before = lambda path: "_bulk" in path and ElasticIndex(server_url(), name).destroy()
        with pytest.raises(IndexGone):
            index.put([page("/a", "owl")])
    with pytest.raises(NothingCrawled):
        ElasticIndex(server_url(), name)


def test_an_index_that_we_did_not_make_is_never_changed(server, name):
    server.call("indices.create", index=f"searchcrawler-{name}")
    try:
        with pytest.raises(StoreError, match="did not make"):
            ElasticIndex(server_url(), name, create=True)
        assert server.call("indices.get_mapping", index=f"searchcrawler-{name}*") == {
            f"searchcrawler-{name}": {"mappings": {}}
        }
    finally:
        server.call("indices.delete", index=f"searchcrawler-{name}")


def test_a_newer_format_is_refused(name, monkeypatch):
    ElasticIndex(server_url(), name, create=True).close()
    with monkeypatch.context() as older:
        older.setattr(layout, "FORMAT", 0)
        with pytest.raises(StoreError, match="Upgrade"):
            ElasticIndex(server_url(), name, create=True)


def test_a_change_of_analysis_asks_for_a_rebuild(name, monkeypatch):
    with closing(ElasticIndex(server_url(), name, create=True)) as index:
        index.put([page("/a", "owl")])
        monkeypatch.setattr(analysis, "VERSION", "another")
        with pytest.raises(StoreError, match="searchcrawler reindex"):
            index.stemmers()
        index.rebuild()
        assert (index.stemmers(), index.count([OWL])) == (["english"], [1])


def test_a_rebuild_cut_short_while_writes_are_blocked_is_finished_by_the_next(server, name):
    with gateway_to(server_url()) as gateway, closing(ElasticIndex(gateway.url, name, create=True)) as index:
        index.put([page("/a", "owl")])
        gateway.before = lambda path: "_aliases" in path and setattr(gateway, "is_away", True)
        with pytest.raises(StoreUnavailable):
            index.rebuild()
        gateway.before, gateway.is_away = lambda path: None, False
        with pytest.raises(StoreUnavailable, match="searchcrawler reindex"):
            index.put([page("/b", "owl")])
        index.rebuild()
        index.put([page("/b", "owl")])
        assert index.counts().searchable == 2
    assert len(server.call("indices.get", index=f"searchcrawler-{name}*")) == 1


def test_another_program_reads_searches_and_highlights_pages_and_sees_nothing_else(server, name):
    metadata = {"description": "Birds", "date": "2024-05-17", "fields": {"author": ("Noor",)}}
    kites = page(
        "/kites", "<html lang=en><title>Red kites</title><p>Kites soar over the valley.</p>", **metadata
    )
    with closing(ElasticIndex(server_url(), name, create=True)) as index:
        index.put([kites, replace(kites, url=f"{SITE}/again")])
        index.put_signals({f"{SITE}/again": Signals(kites.url, group_of(kites), group_of(kites))})
        index.put_redirects({f"{SITE}/moved": kites.url})
        index.rebuild()

    def hits(body):
        return server.search(f"searchcrawler-{name}", body)["hits"]["hits"]

    assert len(hits({})) == 2
    (everything,) = hits({"collapse": {"field": "ranking.group"}, "sort": ["ranking.address_rank"]})
    stored = everything["_source"].pop("store")
    assert everything["_source"] == {
        "url": kites.url, "title": "Red kites", "text": "Kites soar over the valley.", "type": "html", "lang": "en",
        "description": "Birds", "date": "2024-05-17", "fields": {"author": ["Noor"]},
    }  # fmt: skip
    assert codec.unpack_page(b64decode(stored["page"])).text == ""
    (documented,) = hits(json.loads(re.search(r"-d '(.*?)'", DOCS, re.DOTALL)[1]))
    assert documented["highlight"] == {"text": ["Kites soar over the <em>valley</em>."]}
    by_title, _ = hits({"query": {"match": {"title": "KITES"}}, "highlight": {"fields": {"title": {}}}})
    assert by_title["highlight"] == {"title": ["Red <em>kites</em>"]}
    assert hits({"query": json.loads(re.search(r'`({"term".*?)`', DOCS)[1])})
    assert hits({"query": {"range": {"date": {"gte": "2024-05"}}}})


def test_duplicates_on_different_shards_are_one_group(server, name):
    template = {
        "index_patterns": [f"searchcrawler-{name}.*"],
        "template": {"settings": {"number_of_shards": 3}},
    }
    server.call("indices.put_index_template", name=name, body=template)
    try:
        with closing(ElasticIndex(server_url(), name, create=True)) as index:
            index.put([page(f"/{copy}/{n}", f"owl {n}") for copy in "ab" for n in range(30)])
            index.publish()
            assert server.search(f"searchcrawler-{name}", {})["_shards"]["total"] == 3
            assert len(index.repeated_groups(Term("forms", "owl"))) == 30
    finally:
        server.call("indices.delete_index_template", name=name)


def test_the_server_highlights_a_text_of_over_a_million_characters(server, name):
    with closing(ElasticIndex(server_url(), name, create=True)) as index:
        index.put([Page(url=f"{SITE}/book", text="Kites soar. " * 90_000 + "The valley.")])
        index.publish()
    body = {"query": {"match": {"text": "valley"}}, "_source": False, "highlight": {"fields": {"text": {}}}}
    (hit,) = server.search(f"searchcrawler-{name}", body)["hits"]["hits"]
    assert "<em>valley</em>" in hit["highlight"]["text"][0]


def test_the_owners_field_names_never_reach_the_mapping(server, name):
    with closing(ElasticIndex(server_url(), name, create=True)) as index:
        before = server.call("indices.get_mapping", index=f"searchcrawler-{name}")
        fields = [
            {f"f{n}.{m}": ("x",) for m in range(97)} | {"a": ("1",), "a.b": ("2",), "a..": ("3",)}
            for n in range(20)
        ]
        assert index.put([page(f"/{n}", "owl", fields=some) for n, some in enumerate(fields)]) == {}
        assert index.counts().searchable == 20
    assert server.call("indices.get_mapping", index=f"searchcrawler-{name}") == before


def test_where_source_excludes_are_refused_the_index_is_made_without_them(gateway, server, name):
    cause = {"type": "mapper_parsing_exception", "reason": "Parameter [excludes] is not allowed in source"}
    error = cause | {"root_cause": [cause], "reason": f"Failed to parse mapping: {cause['reason']}"}
    relay = gateway.pool.request

    def refuse_excludes(method, url, body, **options):
        if b'"excludes"' not in (body or b""):
            return relay(method, url, body=body, **options)
        headers = {"content-type": "application/json", "x-elastic-product": "Elasticsearch"}
        return urllib3.HTTPResponse(json.dumps({"error": error, "status": 400}).encode(), headers, 400)

    gateway.pool.request = refuse_excludes
    with closing(ElasticIndex(gateway.url, name, create=True)) as index:
        index.put([owl := page("/a", "owl")])
        index.rebuild()
        assert (index.count([OWL]), index.get([owl.url])) == ([1], {owl.url: owl})
    (hit,) = server.search(f"searchcrawler-{name}", {})["hits"]["hits"]
    assert {"text", "ranking"} <= hit["_source"].keys()
