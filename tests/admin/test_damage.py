"""The commands, on a collection with a damaged page or an emptied store."""

import json
import os
from pathlib import Path

import pytest

from searchcrawler.config.collection import Collection
from tests.index.damage import damage
from tests.support.site import Reply, links, word


@pytest.fixture(params=["user", "fleet_user"], ids=["embedded", "servers"])
def owner(request, shell):
    user = request.getfixturevalue(request.param)
    shell.share_collection_with(user)
    return user


@pytest.fixture
def site(owner, serve, shell):
    pages = {f"/{n}": Reply(f"<p>owl {word(n)}</p>", headers={"ETag": '"1"'}) for n in range(8)}
    pages["/0"] = Reply(f"<p>owl {word(0)}</p>{links('/missing')}", headers={"ETag": '"1"'})
    site = serve(pages)
    owner.crawl(site.url)
    shell("export", "backup.jsonl")
    return site


def test_a_damaged_page_is_named_passed_over_and_fetched_again(owner, shell, site):
    url, gone = f"{site.url}1", f"{site.url}2"
    for damaged in (url, gone):
        damage(Collection.named(), damaged)
    assert "6 pages." in owner.run("searchq", "owl")
    shell("watch", "add", "owls", "owl")
    for command in (["export"], ["watch", "check"], ["status", "--failed"], ["why", url], ["reindex"]):
        assert owner.run("searchcrawler", *command).count(f"{url} is damaged") == 1
    assert (owner.why(url).status, owner.why(url).searchable) == ("damaged", False)
    site.pages["/2"] = Reply(status=404)
    assert f"{url} is damaged" in owner.crawl(site.url)
    assert (owner.finds(word(1)), owner.why(gone).stored) == (["/1"], None)
    assert "damaged" not in owner.run("searchcrawler", "export")


def test_a_damaged_page_can_be_deleted_or_restored_from_an_older_backup(owner, shell):
    pages = [{"url": f"https://a.example/{n}", "text": f"owl {word(n)}", "fetched_at": 2} for n in range(3)]
    shell.add(*pages)
    for page in pages[1:]:
        damage(Collection.named(), page["url"])
    Path("backup.jsonl").write_text("the last backup")
    assert "Most of the stored pages are damaged" in shell("export", "backup.jsonl", status=2)
    assert "Deleted 1 page" in shell("delete", "-y", pages[2]["url"])
    assert "1 replaced" in shell.add(pages[1] | {"fetched_at": 1})
    assert sorted(shell.finds("owl")) == [page["url"] for page in pages[:2]]


def test_an_index_that_lost_pages_never_replaces_a_backup(owner, shell, site):
    backup = Path("backup.jsonl").read_bytes()
    with owner.stores() as stores:
        stores.index.remove([f"{site.url}1"])
        stores.index.publish()
    assert "holds 8 pages, and the crawl had indexed 9" in shell("export", "backup.jsonl", status=2)
    assert "incomplete" in shell("export", "rest.jsonl", status=2)
    assert len(Path("rest.jsonl").read_text().splitlines()) == 8
    with owner.stores() as stores:
        stores.index.remove(list(stores.index.urls()))
        stores.index.publish()
    assert "holds no pages" in owner.run("searchq", "owl", status=1)
    for target in ("backup.jsonl", "-"):
        assert "holds no pages" in shell("export", target, status=2)
    owner.crawl(site.url, max_pages=2)
    assert "unfinished" in shell("export", "backup.jsonl", status=2)
    assert Path("backup.jsonl").read_bytes() == backup
    owner.crawl(site.url)
    assert "Exported 9 pages" in shell("export", "backup.jsonl")


@pytest.mark.parametrize("owner", ["user"], indirect=True)
def test_pages_that_were_deleted_on_purpose_leave_the_backup(owner, shell, site):
    for n in range(6):
        shell("delete", "-y", f"{site.url}{n}")
    assert "Exported 3 pages" in shell("export", "backup.jsonl")


@pytest.mark.parametrize("empty", [lambda file: os.truncate(file, 0), os.unlink], ids=["emptied", "removed"])
def test_an_emptied_file_is_reported_until_it_is_restored_or_deleted(user, shell, empty):
    shell.add({"url": "https://a.example/", "text": "owl"})
    shell("export", "backup.jsonl")
    folder = Collection.named().folder
    empty(folder / "pages.sqlite")
    assert "was emptied" in user.run("searchcrawler", "status")
    for command in (
        ["searchq", "owl"],
        ["searchcrawler", "reindex"],
        ["searchcrawler", "export", "backup.jsonl"],
    ):
        assert "was emptied" in user.run(*command, status=2)
    assert json.loads(Path("backup.jsonl").read_text())["text"] == "owl"
    shell("import", "backup.jsonl")
    assert shell.finds("owl") == ["https://a.example/"]
    empty(folder / "pages.sqlite")
    shell("delete", "--all", "-y")
    assert not folder.exists()
