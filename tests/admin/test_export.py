import gzip
import json
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from searchcrawler.api import Searcher
from searchcrawler.config.collection import Collection
from tests.support.site import Reply, Site, redirect, word
from tests.support.user import User

KITE = '<title>Kite</title><nav>Menu</nav><main><h1 id="top">Kite</h1><p>It soars over hills.</p></main>'
PAGES = {
    "/": '<title>Birds</title><a href="/moved">gliding raptor</a> <a href="/kite-copy">forked tail</a>'
    '<a href="/kite">more</a> <a href="/owl">more</a>',
    "/kite": KITE,
    "/kite-copy": KITE,
    "/moved": redirect("/moved-again", 301),
    "/moved-again": redirect("/kite", 301),
    "/owl": '<html lang="de"><title>Eule</title><p>Eulen jagen über Hügeln.</p>',
}
MANY = [{"url": f"https://a.example/{n}", "text": f"{word(n)} " * 2000} for n in range(20)]


def hits(collection=None):
    with Searcher.open(collection) as searcher:
        queries = ("gliding raptor", "forked tail", "soars", "eule")
        return [{hit.link: hit.fragments for hit in searcher.search(query).hits} for query in queries]


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("exporter"))
    with closing(Site(PAGES)) as site:
        user.crawl(site.url)
    return user, site


def test_translations_and_trails_last_through_a_crawl_an_import_and_a_deletion(shell, user):
    def hit(collection=None):
        with Searcher.open(collection) as searcher:
            (only,) = searcher.search("tyto", languages=["en"]).hits
        return only.breadcrumbs, [one.lang for one in only.translations]

    pages = {
        "/owl": '<link rel=alternate hreflang=de href="/eule.txt"><p class=breadcrumbs><a href="/b/">Birds</a><p>Tyto',
        "/eule.txt": Reply(
            "Tyto alba", type="text/plain", headers={"Link": "</owl>; rel=alternate; hreflang=en"}
        ),
    }
    with closing(Site(pages)) as site:
        user.crawl(site.url)
    shell("export", "out.jsonl")
    shell("import", "-c", "other", "out.jsonl")
    assert hit() == hit("other") == (("Birds",), ["de"])
    shell("delete", "--yes", f"{site.url}eule.txt")
    assert hit() == (("Birds",), [])


@pytest.mark.parametrize("way", ["embedded", "search server"])
def test_a_crawl_comes_back_whole_from_another_index(shell, crawled, request, monkeypatch, way):
    server = request.getfixturevalue("search_server_url") if way == "search server" else ""
    user, site = crawled
    shell.share_collection_with(user)
    there, back = user.env["SEARCHQ_COLLECTION"] + "-there", f"back-from-{way.split()[-1]}"
    original, found = shell.exported(), hits()
    kite = original[f"{site.url}kite"]
    assert sorted(original) == [site.url + path for path in ("", "kite", "kite-copy", "owl")]
    assert kite["aliases"] == [f"{site.url}{path}" for path in ("moved", "moved-again")]
    assert (kite["format"], kite["main_text"]) == (2, "Kite\nIt soars over hills.")
    assert all(found)

    assert "Exported 4 pages" in shell("export", "out.jsonl.gz")
    assert "4 unchanged" in shell("import", "out.jsonl.gz")
    with monkeypatch.context() as patch:
        patch.setenv("SEARCHQ_ELASTICSEARCH_URL", server)
        shell("import", "-c", there, "out.jsonl.gz")
    try:
        assert server in json.loads(shell("status", "--json", "-c", there))["index"]
        assert "3 pages can be searched" in shell("reindex", "-c", there)
        assert hits(there) == found
        shell("export", "-c", there, "back.jsonl")
    finally:
        shell("delete", "--all", "--yes", "-c", there)
    shell("import", "-c", back, "back.jsonl")
    assert shell.exported("-c", back) == original
    assert hits(back) == found


def test_a_failed_export_leaves_the_last_one_as_it_was(shell, user):
    shell.add(*MANY)
    Path("backups").mkdir()
    Path("backups/pages.jsonl").write_text("the last backup")
    output = user.run(
        "sh",
        "-c",
        "ulimit -f 200; PYTHONDONTWRITEBYTECODE=1 searchcrawler export backups/pages.jsonl",
        status=2,
    )
    assert "Cannot write backups/pages.jsonl" in output
    assert [file.read_text() for file in Path("backups").iterdir()] == ["the last backup"]


def test_a_replaced_file_keeps_its_permissions_and_its_link(shell):
    shell.add(MANY[0])
    Path("private.gz").touch(0o600)
    Path("latest").symlink_to("private.gz")
    shell("export", "--gzip", "latest")
    assert json.loads(gzip.decompress(Path("private.gz").read_bytes()))["url"] == MANY[0]["url"]
    assert Path("private.gz").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("folder", "before", "after"), [(0o700, None, 0o600), (0o700, 0o644, 0o600), (0o750, 0o664, 0o640)]
)
def test_an_export_is_as_private_as_its_collection(shell, folder, before, after):
    shell.add(MANY[0])
    Collection.named().folder.chmod(folder)
    if before:
        Path("out").touch()
        Path("out").chmod(before)
    shell("export", "out")
    assert Path("out").stat().st_mode & 0o777 == after


def test_a_closed_pipe_is_quiet(shell, user):
    shell.add(*MANY)
    done = subprocess.run("searchcrawler export | head -c 1", shell=True, env=user.env, capture_output=True)
    assert (done.stdout, done.stderr) == (b"{", b"")


@pytest.mark.parametrize("command", [["export", "out.jsonl"], ["reindex"], ["delete", "--all", "--yes"]])
def test_with_nothing_crawled_a_command_says_how_to_start(shell, command):
    assert "scrapy crawl web" in shell(*command, status=2)
    assert not list(Path().iterdir())
