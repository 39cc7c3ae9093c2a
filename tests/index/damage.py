"""Damages a stored page behind the index's back."""

import sqlite3
from base64 import b64decode, b64encode
from contextlib import closing

from searchcrawler.index.elastic import layout
from searchcrawler.index.elastic.server import Server
from searchcrawler.index.interface import Signals


def flip_a_bit(packed):
    """Near its end, where the frame still decompresses."""
    return packed[:-12] + bytes([packed[-12] ^ 1]) + packed[-11:]


def damage(collection, url, change=flip_a_bit):
    if collection.elasticsearch_url:
        with closing(collection.open_index()) as index:
            source = layout.page_source(index.get([url])[url], Signals())
        source["store"]["page"] = b64encode(change(b64decode(source["store"]["page"]))).decode()
        overwrite(collection, source)
        return
    with closing(sqlite3.connect(collection.folder / "pages.sqlite")) as db, db:
        [(id_, packed)] = db.execute(
            "SELECT id, page FROM pages JOIN contents USING (id) WHERE url = ?", [url]
        )
        db.execute("UPDATE contents SET page = ? WHERE id = ?", [change(packed), id_])


def overwrite(collection, source):
    with closing(Server(collection.elasticsearch_url)) as server:
        alias = f"searchcrawler-{collection.name}"
        assert not server.bulk(alias, [{"_id": source["store"]["key"], "_source": source}])
        server.call("indices.refresh", index=alias)
