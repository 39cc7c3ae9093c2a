"""Collections that 0.1.0 wrote, opened by today's commands."""

import json
from contextlib import closing

import pytest

from searchcrawler.config.collection import Collection
from searchcrawler.index.elastic.layout import key_of
from searchcrawler.index.elastic.server import Server
from tests.index.backends import server_url
from tests.index.damage import damage
from tests.migrations.saved import FORMAT_1, restored
from tests.migrations.site import FIRST_PAGES, ORIGIN, PAGES, PORT
from tests.support.site import Site

TYPES = {"/guide.pdf": "pdf", "/notes.txt": "txt", "/readme.md": "md"} | dict.fromkeys(
    ["/", "/eule", "/kite", "/last", "/slow"], "html"
)

both_back_ends = pytest.mark.parametrize("back_ends", ["embedded", "servers"])


def hits(user, *query):
    printed = user.run("searchq", "--json", *query).splitlines()[-1]
    return {hit["url"].removeprefix(ORIGIN): hit for hit in json.loads(printed)["hits"]}


def assert_whole(user):
    assert {path: hit["type"] for path, hit in hits(user, "bird").items()} == TYPES
    assert user.finds("type:pdf OR type:md") == ["/guide.pdf", "/readme.md"]
    assert user.finds("lang:de eule") == ["/eule"]
    assert hits(user, "soars")["/kite"]["fragments"][0]["text"] == "A bird that soars over hills."
    # The texts of links to a redirect and to a duplicate.
    assert user.finds("gliding raptor") == user.finds("forked tail") == ["/", "/kite"]
    lines = map(json.loads, user.run("searchcrawler", "export").splitlines())
    aliases = {line["url"]: line["aliases"] for line in lines}
    # An export of format 1 had only the address of a duplicate.
    assert {*aliases, *aliases[f"{ORIGIN}/kite"]} == {ORIGIN + path for path in PAGES}


@both_back_ends
def test_a_finished_collection_is_whole_and_a_refresh_finds_only_what_changed(back_ends, tmp_path):
    with restored(back_ends, "finished", tmp_path) as user:
        assert_whole(user)
        assert [user.status()[key] for key in ("state", "pages", "duplicates")] == ["complete", 8, 1]
        assert user.finds(f"soars site:{ORIGIN}/kite-again") == ["/kite-again"]
        assert user.run("searchcrawler", "watch", "check", "birds", status=1) == ""
        assert f"{ORIGIN}/kite" in user.run("searchcrawler", "watch", "check", "hills")

        changed = {
            "/last": '<title>Wren</title><p>A loud bird.</p><a href="/new">more</a>',
            "/new": "A new bird.",
        }
        with closing(Site(PAGES | changed, port=PORT)) as site:
            # Markdown loses its marks. The other files only gain their names, which is no change.
            assert "1 new, 2 changed, 7 unchanged" in user.crawl(site.url)
        assert user.finds("loud") == ["/last"]
        listed = user.run("searchcrawler", "watch", "check", "--json").splitlines()
        assert [json.loads(line)["url"] for line in listed] == [f"{ORIGIN}/new"]


@both_back_ends
def test_a_killed_crawl_resumes_without_fetching_its_stored_pages(back_ends, tmp_path):
    with restored(back_ends, "killed", tmp_path) as user, closing(Site(PAGES, port=PORT)) as site:
        assert "it was killed" in user.run("searchcrawler", "status")
        user.crawl(site.url)
        assert set(site.paths) == PAGES.keys() - FIRST_PAGES.keys()
        assert_whole(user)


@both_back_ends
def test_a_damaged_page_does_not_stop_the_migration_and_is_fetched_again(back_ends, tmp_path):
    url = f"{ORIGIN}/eule"
    with restored(back_ends, "finished", tmp_path) as user, closing(Site(PAGES, port=PORT)) as site:
        name = user.env["SEARCHQ_COLLECTION"]
        if back_ends == "embedded":
            damage(Collection(name, tmp_path / "home" / name), url, lambda packed: packed[:40])
        else:
            source = json.loads((tmp_path / "index.json").read_text())["documents"][key_of(url)]
            with closing(Server(server_url())) as server:
                action = {"_id": key_of(url), "_source": source | {"page": source["page"][:40]}}
                assert not server.bulk(f"searchcrawler-{name}", [action])
        assert "7 pages." in (output := user.run("searchq", "bird"))
        assert "is damaged" in output
        user.crawl(site.url)
        assert_whole(user)


def test_an_export_is_imported_with_the_type_of_each_page(user):
    assert "8 new" in user.run("searchcrawler", "import", FORMAT_1 / "export.jsonl.gz")
    assert_whole(user)


@both_back_ends
def test_searches_that_start_together_all_find_everything(back_ends, tmp_path):
    with restored(back_ends, "finished", tmp_path) as user:
        for run in [user.start("searchq", "bird") for _ in range(4)]:
            assert "8 pages." in run.ends()
