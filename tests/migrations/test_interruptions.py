"""A migration that is killed, or overtaken by another process, at each of its steps."""

import signal
import sys
from itertools import count

import pytest

from searchcrawler.api import Searcher
from searchcrawler.index.interface import Counts
from tests.index.backends import page, server_url
from tests.index.gateway import gateway_to
from tests.migrations.saved import indexes_of, restored
from tests.migrations.site import ORIGIN

# Searches, and kills itself just before its nth SQL statement that is not a read.
DIES_AT_STATEMENT = """
import itertools, os, signal, sqlite3, sys
from searchcrawler import Searcher

connect, statements = sqlite3.connect, itertools.count(1)

def trace(statement):
    if not statement.startswith("SELECT") and next(statements) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)

def traced(*args, **options):
    db = connect(*args, **options)
    db.set_trace_callback(trace)
    return db

sqlite3.connect = traced
Searcher.open().search("bird")
"""
OPENS = "from searchcrawler import Searcher; Searcher.open()"


def assert_whole(user):
    with user.stores() as stores:
        searcher = Searcher(stores.index)
        assert [searcher.search(query).total for query in ("bird", "type:pdf", "raptor")] == [8, 1, 2]
        assert (stores.index.counts(), len(list(stores.index.redirects()))) == (Counts(8, 1), 1)


def test_an_embedded_migration_survives_a_kill_before_any_statement(tmp_path):
    for step in count(1):
        with restored("embedded", "finished", tmp_path / str(step)) as user:
            status = user.start(sys.executable, "-c", DIES_AT_STATEMENT, step).process.wait()
            assert_whole(user)
            assert len(list(user.folder.glob("home/*/tantivy-*"))) == 1
        if status != -signal.SIGKILL:
            break
    assert (status, step > 15) == (0, True)


def at_each_request(folder, interrupt, check):
    """Opens a new copy of the collection again and again, with `interrupt` before its next request."""
    for step in count(1):
        with restored("servers", "finished", folder / str(step)) as user, gateway_to(server_url()) as gateway:
            requests = count(1)
            gateway.before = lambda path: next(requests) == step and interrupt(user, user.runs[0])  # noqa: B023
            run = user.start(sys.executable, "-c", OPENS, env={"SEARCHQ_ELASTICSEARCH_URL": gateway.url})
            run.process.wait()
            if next(requests) <= step:
                assert step > 10
                return
            check(user, run)
            assert len(indexes_of(user.env["SEARCHQ_COLLECTION"])) == 1


def test_a_migration_on_a_server_survives_a_kill_at_any_request(tmp_path):
    at_each_request(tmp_path, lambda user, run: run.kill(), lambda user, run: assert_whole(user))


def test_a_slow_migration_does_not_undo_what_is_written_after_a_quick_one(tmp_path):
    def overtake(user, run):
        with user.stores() as stores:
            stores.index.put([page(f"{ORIGIN}/last", "A loud bird.", fetched_at=2e10)])
            stores.index.remove([f"{ORIGIN}/slow"])

    def check(user, run):
        run.ends()
        with user.stores() as stores:
            stores.index.publish()
            assert stores.index.counts() == Counts(7, 1)
        assert (user.finds("loud"), user.finds("patient")) == (["/last"], [])

    at_each_request(tmp_path, overtake, check)


@pytest.mark.parametrize("back_ends", ["embedded", "servers"])
def test_a_new_row_of_the_schema_is_all_that_a_new_field_takes(back_ends, tmp_path):
    script = """
from searchcrawler.index.schema import FIELDS, Kind, PageField
FIELDS["links"] = PageField(Kind.INTEGER, lambda p: len(p.page.links))
from searchcrawler import Searcher
from searchcrawler.index.clauses import Range
print(Searcher.open().index.facet(Range("links", 1), "links"))
"""
    with restored(back_ends, "finished", tmp_path) as user:
        assert_whole(user)
        assert user.run(sys.executable, "-c", script).endswith("{'1': 1, '8': 1}\n")
