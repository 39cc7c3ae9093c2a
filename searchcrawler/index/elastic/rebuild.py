"""Builds a new index beside the one in use, and moves the alias over to it.

Writes go on to the old index while it is copied. They are blocked only for the last comparison,
and a writer that is turned away then tries again and reaches the new one.
"""

import os
import time
from collections.abc import Iterator
from heapq import merge
from itertools import groupby

from searchcrawler.errors import StoreError
from searchcrawler.index.elastic import layout
from searchcrawler.index.elastic.server import Json, Server
from searchcrawler.utils.batching import batches

_BATCH = 100
_GRACE_SECONDS = 1  # for searches that were already on their way to the old index


def rebuild(server: Server, alias: str) -> None:
    old, notes = layout.describe(server, alias)
    for abandoned in layout.drafts(server, alias):
        server.call("indices.delete", index=abandoned)
    new = f"{alias}.{os.urandom(4).hex()}"
    draft = f"{new}.draft"  # writes need an alias
    _unblock(server, old)  # an earlier rebuild may have been killed
    server.call("indices.create", index=new, body=layout.definition(draft, notes["identity"]))
    _copy_differences(server, old, draft)
    _copy_differences(server, old, draft)  # what came meanwhile, so that little is left for the block
    try:
        server.call("indices.add_block", index=old, block="write")  # returns once writes in flight have ended
        _copy_differences(server, old, draft)
        server.call("indices.refresh", index=new)
        swap = [
            {"remove": {"index": new, "alias": draft}},
            {"add": {"index": new, "alias": alias}},
            {"remove": {"index": old, "alias": alias}},
        ]
        server.call("indices.update_aliases", body={"actions": swap})
    except BaseException:
        _unblock(server, old)
        raise
    time.sleep(_GRACE_SECONDS)
    server.call("indices.delete", index=old)


def _unblock(server: Server, index: str) -> None:
    server.call("indices.put_settings", index=index, body={"index.blocks.write": False})


def _copy_differences(server: Server, old: str, draft: str) -> None:
    server.call("indices.refresh", index=f"{old},{draft}")
    both = merge(_stamps(server, old), _stamps(server, draft))
    stale = (key for key, group in groupby(both, lambda pair: pair[0]) if not _is_same_twice(list(group)))
    for keys in batches(stale, _BATCH):
        documents = server.documents(old, keys, ("page", "signals", "redirect", "stamp", "key", "kind"))
        actions = [
            {"_id": key, "_source": _derived_anew(documents[key]["_source"])}
            if key in documents
            else {"_id": key, "_op_type": "delete"}
            for key in keys
        ]
        for refusal in server.bulk(draft, actions).values():
            raise StoreError(f"{refusal}. The old index is still in use.")


def _stamps(server: Server, index: str) -> Iterator[tuple[str, str]]:
    for hit in server.scan(index, {"match_all": {}}, {"_source": False, "docvalue_fields": ["stamp"]}):
        yield hit["_id"], hit["fields"]["stamp"][0]


def _is_same_twice(stamps: list[tuple[str, str]]) -> bool:
    return len(stamps) == 2 and stamps[0] == stamps[1]


def _derived_anew(source: Json) -> Json:
    if source["kind"] == "redirect":
        return source
    return layout.with_signals(source, layout.signals_in(source)) | {"stamp": source["stamp"]}
