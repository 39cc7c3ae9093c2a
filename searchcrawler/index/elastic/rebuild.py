"""Builds a new index beside the one in use, and replaces that.

Writes go on to the old index while it is copied. They are blocked only for the last comparison,
and a writer that is turned away then tries again and reaches the new one.
"""

import os
import time

from searchcrawler.index.elastic import layout
from searchcrawler.index.elastic.draft import Draft
from searchcrawler.index.elastic.server import Server
from searchcrawler.index.vectors import Model

_GRACE_SECONDS = 1  # for searches that were already on their way to the old index


def rebuild(server: Server, alias: str, model: Model | None) -> None:
    old = layout.describe(server, alias)
    for abandoned in layout.drafts(server, alias):
        server.call("indices.delete", index=abandoned)
    _unblock(server, old.index)  # an earlier rebuild may have been killed
    draft = Draft(server, old, f"{alias}.{os.urandom(4).hex()}", model)
    draft.catch_up()
    draft.catch_up()  # what was written meanwhile, so that the block is short
    try:
        server.call("indices.add_block", index=old.index, block="write")  # waits for writes in flight
        draft.catch_up()
        draft.put_in_use(alias, delete_old=False)
    except BaseException:
        _unblock(server, old.index)
        raise
    time.sleep(_GRACE_SECONDS)
    server.call("indices.delete", index=old.index)


def _unblock(server: Server, index: str) -> None:
    server.call("indices.put_settings", index=index, body={"index.blocks.write": False})
