import json
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from searchcrawler.admin.watches import Watches, named_watches
from searchcrawler.api import Searcher
from searchcrawler.config.collection import Collection


def story(name, text="The moon is made of cheese."):
    return {"url": f"https://news.example/{name}", "title": f"Story {name}", "text": text}


def news(shell, *names):
    lines = map(json.loads, shell("watch", "check", "--json", *names).splitlines())
    return sorted((line["watch"], line["url"].rpartition("/")[2]) for line in lines)


def test_each_page_is_listed_once_when_it_starts_to_match(shell):
    shell("watch", "add", "hoax", '"made of cheese"')
    shell.add(story("a"), story("b", "The moon is rock."))
    output = shell("watch", "check")
    assert all(part in output for part in ("New for hoax", "https://news.example/a", "made of cheese"))
    assert shell("watch", "check", status=1) == ""
    shell.add(story("a", "Update: still made of cheese."), story("b"), story("c"))
    assert news(shell) == [("hoax", "b"), ("hoax", "c")]


def test_a_group_of_duplicates_is_listed_once_even_when_a_better_address_joins_it(shell):
    shell("watch", "add", "hoax", "cheese")
    shell.add(*(story("a") | {"url": f"https://news.example/{name}"} for name in ("copy", "longer-copy")))
    assert news(shell) == [("hoax", "copy")]
    shell.add(story("a"))
    assert shell.finds("cheese") == ["https://news.example/a"]
    assert shell("watch", "check", status=1) == ""


def test_watches_are_checked_listed_and_removed_by_name(shell):
    shell.add(story("a"))
    shell("watch", "add", "moon", "moon")
    shell("watch", "add", "food", "cheese")
    assert news(shell, "moon") == [("moon", "a")]
    assert "moon: moon  (1 page seen)" in shell("watch", "list")
    assert news(shell) == [("food", "a")]
    shell("watch", "remove", "moon")
    assert json.loads(shell("watch", "list", "--json")) == {"name": "food", "query": "cheese", "seen": 1}
    shell("watch", "add", "moon", "moon")
    assert news(shell) == [("moon", "a")]


def test_from_now_skips_what_matches_already_and_spelling_is_never_corrected(shell):
    shell.add(story("a"))
    shell("watch", "add", "--from-now", "food", "cheese")
    shell("watch", "add", "brand", "cheeze")
    shell.add(story("b"))
    assert news(shell) == [("food", "b")]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["add", "food", "bread"], "already looks for: cheese"),
        (["add", "blank", " "], "needs a query"),
        (["add", "long", "word " * 300], "at most 1,000"),
        (["add", "a\x1bb", "bread"], "cannot name a watch"),
        (["check", "fod"], "The watches are: food"),
        (["remove", "fod"], "The watches are: food"),
        (["check", "-c", "other"], "has no watches"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(shell, arguments, said):
    shell("watch", "add", "food", "cheese")
    assert said in shell("watch", *arguments, status=2)
    assert shell("watch", "list") == "food: cheese  (0 pages seen)\n"


def test_a_check_that_breaks_off_leaves_the_rest_for_the_next(shell):
    shell.add(*map(story, "abc"))
    shell("watch", "add", "food", "cheese")
    printed = []

    def print_one(hit):
        if printed:
            raise KeyboardInterrupt
        printed.append(hit.url[-1])

    collection = Collection.named()
    with (
        Searcher.open() as searcher,
        closing(Watches(collection)) as watches,
        pytest.raises(KeyboardInterrupt),
    ):
        watches.check(*named_watches(collection, []), searcher, print_one)
    assert sorted(printed + [name for _, name in news(shell)]) == ["a", "b", "c"]


def test_a_closed_pipe_is_an_error_and_loses_nothing(shell, user):
    shell.add(story("a"))
    shell("watch", "add", "food", "cheese")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        ["searchcrawler", "watch", "check"], stdout=writer, stderr=subprocess.PIPE, env=user.env
    )
    os.close(writer)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1), done.stderr
    assert news(shell) == [("food", "a")]


def test_a_store_from_a_newer_version_is_refused(shell):
    shell("watch", "add", "food", "cheese")
    with closing(sqlite3.connect(Collection.named().folder / "watches.sqlite")) as db:
        db.execute("PRAGMA user_version = 2")
    assert "Upgrade searchcrawler" in shell("watch", "list", status=2)


def test_a_watch_on_a_field_may_be_saved_before_any_page_has_it(shell):
    shell("watch", "add", "hers", "author:noor")
    shell.add(story("a") | {"fields": {"author": "Noor"}}, story("b", "The author, Noor, denies it."))
    assert news(shell) == [("hers", "a")]
