"""Our index on the server: its mapping, and the documents in it."""

import os
from base64 import b64decode, b64encode
from hashlib import sha256

from searchcrawler.analysis import analyzer as analysis
from searchcrawler.errors import StoreError, check_format
from searchcrawler.extract.page import Page
from searchcrawler.index import codec, document
from searchcrawler.index.elastic.server import Json, Server
from searchcrawler.index.interface import Signals

FORMAT = 1
_PRODUCT = "searchcrawler"
_TEXT_FIELDS = (*document.WITH_POSITIONS, *document.WITH_COUNTS, *document.WITH_PRESENCE)


def definition(alias: str, identity: str) -> Json:
    return {
        "aliases": {alias: {}},
        "mappings": {
            "_meta": {
                "product": _PRODUCT,
                "format": FORMAT,
                "analysis": analysis.VERSION,
                "identity": identity,
            },
            "dynamic": "strict",
            "_source": {"excludes": list(_TEXT_FIELDS)},  # they are derived from `page`
            "properties": {
                "key": {"type": "keyword"},  # the id again, since `_id` cannot be sorted on
                "kind": {"type": "keyword"},  # page, copy or redirect
                "stamp": {"type": "keyword", "index": False},  # differs for each write
                "page": {"type": "binary"},
                "signals": {"type": "binary"},
                "redirect": {"type": "object", "enabled": False},
                "fetched_at": {"type": "double", "index": False},
                "text_digest": {"type": "keyword", "index": False},
                **{field: {"type": "keyword"} for field in document.KEYWORDS},
                **{field: _text(field, "positions") for field in document.WITH_POSITIONS},
                **{field: _text(field, "freqs") for field in document.WITH_COUNTS},
                **{field: _text(field, "docs") for field in document.WITH_PRESENCE},
            },
        },
    }


def _text(field: str, detail: str) -> Json:
    return {"type": "text", "analyzer": "whitespace", "index_options": detail, "norms": detail != "docs"}


def describe(server: Server, alias: str) -> tuple[str, Json]:
    """The index behind our alias, and what we noted in it. Refuses one that we did not make."""
    found = server.call("indices.get_mapping", index=alias)
    name = next(iter(found), "")
    notes = found[name]["mappings"].get("_meta", {}) if name else {}
    if len(found) != 1 or name == alias or notes.get("product") != _PRODUCT:
        raise StoreError(
            f"{server.url} has an index {alias} that searchcrawler did not make, and will not touch. "
            "Use another collection name."
        )
    check_format(f"The index {alias} at {server.url}", notes["format"], FORMAT)
    return name, notes


def drafts(server: Server, alias: str) -> list[str]:
    """Our indexes for the collection that its alias does not lead to: rebuilds, unfinished or running."""
    found = server.call("indices.get", index=f"{alias}.*")
    return [
        name
        for name in found
        if found[name]["mappings"].get("_meta", {}).get("product") == _PRODUCT
        and alias not in found[name]["aliases"]
    ]


def key_of(url: str) -> str:
    """A URL may be longer than an id can be."""
    return sha256(url.encode(errors="surrogatepass")).hexdigest()[:32]


def page_source(page: Page, packed: bytes, signals: Signals) -> Json:
    return {
        "key": key_of(page.url),
        "kind": "copy" if signals.duplicate_of else "page",
        "stamp": os.urandom(8).hex(),
        "page": b64encode(packed).decode(),
        "signals": b64encode(codec.pack_signals(signals)).decode(),
        "fetched_at": page.fetched_at,
        "text_digest": page.text_digest,
        **({} if signals.duplicate_of else document.fields_of(page, signals)),
    }


def redirect_source(source: str, target: str) -> Json:
    return {
        "key": key_of(f"redirect {source}"),
        "kind": "redirect",
        "stamp": os.urandom(8).hex(),
        "redirect": {"from": source, "to": target},
    }


def packed_page(source: Json) -> bytes:
    return b64decode(source["page"])


def signals_in(source: Json) -> Signals:
    return codec.unpack_signals(b64decode(source["signals"]))


def with_signals(source: Json, signals: Signals) -> Json:
    packed = packed_page(source)
    return page_source(codec.unpack_page(packed), packed, signals)
