"""Saves collections that a release wrote, for the tests to open. `format_1/` came from 0.1.0 (d5be53e):

    python -m tests.migrations.save_collections RELEASE_VENV/bin SEARCH_SERVER_URL tests/migrations/format_1

Each archive holds the collection's folder as `collection/`. Those of a fleet add Redis's `dump.rdb`,
and the search server's mapping and documents as `index.json`.
"""

import json
import os
import shutil
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import redis

from searchcrawler.index.elastic.server import Server
from tests.migrations.site import PAGES, PORT
from tests.support.servers import RedisServer
from tests.support.site import Reply, Site
from tests.support.user import User, wait_until

NAME = "saved"
_NO_HOST_NAME = "import socket; socket.gethostname = lambda: 'host'"  # workers are named after it


def crawl(user: User, killed: bool) -> None:
    with closing(Site(PAGES | {"/slow": Reply(wait=60)} if killed else PAGES, port=PORT)) as site:
        run = user.start_crawl(site.url)
        if killed:
            wait_until(
                lambda: (
                    site.count("/slow") and sum(user.status()[key] for key in ("pages", "duplicates")) == 7
                )
            )
            run.kill()
        else:
            run.ends()
            user.run("searchcrawler", "watch", "add", "birds", "bird")
            user.run("searchcrawler", "watch", "check")
            user.run("searchcrawler", "watch", "add", "hills", "hills")


def save_index(server_url: str, file: Path) -> None:
    with closing(Server(server_url)) as server:
        server.call("indices.refresh", index=f"searchcrawler-{NAME}")
        [(index, found)] = server.call("indices.get_mapping", index=f"searchcrawler-{NAME}").items()
        hits = server.search(index, {"size": 100})["hits"]["hits"]
        file.write_text(json.dumps(found | {"documents": {hit["_id"]: hit["_source"] for hit in hits}}))
        server.call("indices.delete", index=index)


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def save(commands: str, server_url: str, archive: Path, killed: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        saved = Path(scratch, "saved")
        saved.mkdir()
        Path(scratch, "sitecustomize.py").write_text(_NO_HOST_NAME)
        env = {
            "PATH": f"{commands}{os.pathsep}{os.defpath}",
            "PYTHONPATH": scratch,
            "SEARCHQ_COLLECTION": NAME,
        }
        if server_url:
            frontier = RedisServer(saved)
            env |= {"SEARCHQ_REDIS_URL": frontier.url, "SEARCHQ_ELASTICSEARCH_URL": server_url}
        user = User(Path(scratch), **env)
        crawl(user, killed)
        if server_url:
            redis.from_url(frontier.url).save()
            frontier.kill()
            save_index(server_url, saved / "index.json")
        elif not killed:
            user.run("searchcrawler", "export", archive.with_name("export.jsonl.gz"))
        shutil.move(Path(user.env["SEARCHQ_HOME"], NAME), saved / "collection")
        with tarfile.open(archive, "w:xz") as tar:
            tar.add(saved, ".", filter=without_owner)


if __name__ == "__main__":
    commands, server_url, folder = sys.argv[1:]
    for back_ends, url in (("embedded", ""), ("servers", server_url)):
        for state in ("finished", "killed"):
            save(commands, url, Path(folder, f"{back_ends}-{state}.tar.xz").absolute(), state == "killed")
