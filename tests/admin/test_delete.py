import json
import os
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from searchcrawler.config.collection import Collection
from searchcrawler.errors import NothingCrawled
from tests.support.site import Reply


def page(address, text=None):
    return {"url": f"https://{address}", "text": text or f"All about {address}"}


def kept():
    with closing(Collection.named().open_index()) as index:
        return sorted(url.removeprefix("https://") for url in index.urls())


def test_without_a_terminal_it_says_what_would_go_and_refuses(shell):
    shell.add(page("a.example/one"))
    output = shell("delete", "a.example/one", input="y\n", status=2)
    assert "https://a.example/one" in output
    assert "--yes" in output
    assert kept() == ["a.example/one"]


def test_at_a_terminal_it_asks_and_the_default_is_no(shell, user):
    pty = pytest.importorskip("pty")
    shell.add(page("a.example/one"))
    for answer, left in ((b"\n", ["a.example/one"]), (b"y\n", [])):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, answer)
        subprocess.run(["searchcrawler", "delete", "a.example/one"], stdin=terminal, env=user.env)
        os.close(keyboard)
        os.close(terminal)
        assert kept() == left


def test_a_page_goes_with_its_duplicates_and_a_duplicate_goes_alone(shell):
    shell.add(*(page(f"a.example/{name}", "A secret plan.") for name in ("plan", "plan-copy", "plan-print")))
    assert "the page that this one is a duplicate of" in shell("delete", "-y", "a.example/plan-print")
    assert shell.finds("secret") == ["https://a.example/plan"]
    assert "1 duplicate of it\n    https://a.example/plan-copy" in shell("delete", "-y", "a.example/plan")
    assert shell.finds("secret") == kept() == []


def test_a_site_ends_at_its_host_and_folder(shell):
    others = ["a.example.org/docs/x", "a.example/docs-old", "a.example:81/docs/x", "www.a.example/docs/x"]
    insecure = {"url": "http://a.example/docs/y", "text": "Plain"}
    shell.add(*map(page, [*others, "a.example/docs", "a.example/docs/x"]), insecure)
    assert "Deleted 3 pages" in shell("delete", "-y", "--site", "A.example/docs/")
    assert kept() == others


def test_a_duplicate_on_another_site_is_announced_and_takes_over(shell):
    shell.add(page("a.example/", "The same story."), page("mirror.example/", "The same story."))
    assert "in results\n    https://mirror.example/" in shell("delete", "-y", "--site", "a.example")
    assert shell.finds("story") == ["https://mirror.example/"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "one of URL, --site and --all"),
        (["a.example/one", "--all"], "one of URL, --site and --all"),
        (["", "--all"], "one of URL, --site and --all"),
        (["--site", ""], "not an http or https address"),
        (["a.example"], "add --site"),
        (["--site", "b.example"], "Its largest sites: a.example"),
    ],
)
def test_an_unclear_target_deletes_nothing(shell, arguments, said):
    shell.add(page("a.example/one"))
    assert said in shell("delete", "-y", *arguments, status=2)
    assert kept() == ["a.example/one"]


def test_a_collection_goes_and_other_files_stay(shell, user):
    shell.add(page("a.example/one"))
    shell("import", "-c", "other", "pages.jsonl")
    shell("watch", "add", "all", "about")
    folder = Path(user.env["SEARCHQ_HOME"], user.env["SEARCHQ_COLLECTION"])
    (folder / "notes.txt").touch()
    output = shell("delete", "--all", "-y")
    assert "1 watch" in output
    assert "Other files stay" in output
    assert [file.name for file in folder.iterdir()] == ["notes.txt"]
    assert shell.finds("about", "other") == ["https://a.example/one"]


@pytest.mark.parametrize("who", ["user", "fleet_user"])
def test_frontier_and_index_agree_after_each_kind_of_deletion(request, shell, serve, who):
    user = request.getfixturevalue(who)
    shell.share_collection_with(user)
    site = serve({"/kite": "<p>Kites soar.</p>", "/owl": "<p>Owls hoot.</p>"})
    site.pages["/"] = Reply(site.pages["/"], headers={"ETag": '"1"'})
    other = serve({"/": "<p>Another site.</p>"})
    user.crawl(f"{site.url} {other.url}")

    assert "deny" in shell("delete", "-y", f"{site.url}kite")
    assert (user.why(f"{site.url}kite").status, user.finds("soar")) == ("unknown", [])
    shell("delete", "-y", "--site", other.url)
    status = json.loads(shell("status", "--json"))
    assert [seed["url"] for seed in status["seeds"]] == [site.url]
    assert (status["state"], status["warning"]) == ("complete", None)
    assert status["pages"] == status["urls"]["indexed"] == 2

    user.crawl(site.url)
    assert (user.finds("soar"), user.finds("another")) == (["/kite"], [])

    shell("delete", "-y", "--all")
    assert not list(Path(user.env["SEARCHQ_HOME"]).iterdir())
    with pytest.raises(NothingCrawled), user.stores():
        pass


def test_it_refuses_while_a_crawl_runs(shell):
    shell.add(page("a.example/one"))
    frontier = Collection.named().open_frontier(create=True)
    frontier.join("a worker elsewhere")
    frontier.close()
    for target in ("--all", "a.example/one"):
        assert "searchcrawler stop" in shell("delete", "-y", target, status=2)
    assert kept() == ["a.example/one"]
