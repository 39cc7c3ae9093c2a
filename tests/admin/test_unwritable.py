"""Commands on a full disk and in a read-only home. Each runs in a namespace of its own, so no mount is left."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from searchcrawler.config.collection import Collection
from tests.conftest import NO_NAMESPACES
from tests.support.site import word

IN_A_NAMESPACE = ["unshare", "--map-root-user", "--mount"]
CONDITIONS = {
    "full disk": (
        IN_A_NAMESPACE,
        'mount -t tmpfs -o size=4m none disk && cp -a home disk && export SEARCHQ_HOME="$PWD/disk/home" '
        'TMPDIR="$PWD/disk" && ! cat /dev/zero >disk/filler 2>/dev/null',
    ),
    "read-only mount": (IN_A_NAMESPACE, "mount --bind home home && mount -o remount,bind,ro home"),
    "no permission": (["unshare", "--user"], "chmod -R a-w home"),  # there, root has no privileges
}
# Ends as if killed: its last page is only in the write-ahead log, and it never leaves the frontier.
KILLED_WORKER = """
import os
from searchcrawler.config.collection import Collection
from searchcrawler.crawl.heartbeat import Heartbeat
from searchcrawler.extract.page import Page
from searchcrawler.index.embedded.store import PageStore
collection = Collection.named()
frontier, store = collection.open_frontier(create=True), PageStore(collection.folder / "pages.sqlite")
frontier.join(Heartbeat(collection.folder).name)
store.put([Page(url="https://a.example/last", text="wren")])
os._exit(0)
"""


@pytest.fixture(autouse=True)
def collection(user, shell):
    if not shutil.which("unshare") or subprocess.run([*IN_A_NAMESPACE, "true"]).returncode:
        pytest.skip(NO_NAMESPACES)
    shell.add(*({"url": f"https://a.example/{n}", "text": f"owl {word(n)}"} for n in range(30)))
    shell("watch", "add", "owls", "owl")
    Path("disk").mkdir()
    yield Collection.named()
    subprocess.run(["chmod", "-R", "u+w", "home"], check=True)


def under(condition, script):
    prefix, setup = CONDITIONS[condition]
    return [*prefix, "sh", "-c", f"{setup} && {script}"]


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("last_run", ["finished", "killed", "killed, and its -shm lost"])
def test_searchq_status_and_export_work(user, collection, condition, last_run):
    if last_run != "finished":
        user.run(sys.executable, "-c", KILLED_WORKER)
    if "-shm" in last_run:
        (collection.folder / "pages.sqlite-shm").unlink()
    output = user.run(
        *under(condition, "searchq owl && searchcrawler status && searchcrawler export out.jsonl")
    )
    assert "of 30 pages" in output
    assert ("cannot be searched yet" in output) == (last_run != "finished")
    assert len(Path("out.jsonl").read_text().splitlines()) == (30 if last_run == "finished" else 31)


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("command", ["import pages.jsonl", "reindex", "delete -y a.example/1"])
def test_a_command_that_writes_says_what_to_check(user, condition, command):
    assert "space" in user.run(*under(condition, f"searchcrawler {command}"), status=2)


@pytest.mark.parametrize("last_run", ["finished", "killed"])
def test_a_collection_is_deleted_from_a_full_disk(user, last_run):
    if last_run == "killed":
        user.run(sys.executable, "-c", KILLED_WORKER)
    output = user.run(*under("full disk", 'searchcrawler delete --all -y && rmdir "$SEARCHQ_HOME"'))
    assert output.endswith("Deleted.\n")


@pytest.mark.parametrize("command", ["searchq owl", "searchcrawler export"])
def test_output_to_a_full_disk_is_a_plain_error(user, command):
    output = user.run(*under("full disk", f"{command} >disk/out"), status=2, env={"PYTHONUNBUFFERED": ""})
    assert "No space left" in output
    assert output.count("\n") == 1


def test_a_reader_of_a_read_only_mount_sees_what_the_owner_adds(user, shell):
    command = under("read-only mount", "exec searchq --json -")
    with subprocess.Popen(command, env=user.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        for added in range(3):
            reader.stdin.write(b"owl\n")
            reader.stdin.flush()
            assert json.loads(reader.stdout.readline())["total"] == 30 + added
            shell.add({"url": f"https://b.example/{added}", "text": f"another owl {added}"})
