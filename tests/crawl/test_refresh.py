"""The same command, run again on a site that has changed."""

import pytest

from tests.support.site import Reply, Site, links, redirect, text, word

ARTICLE = "<title>Heath</title><p>The nightjar churrs at dusk over heath and young plantations, and hunts moths.</p>"
LOGIN = '<title>Sign in</title><form>Password <input type="password"></form>'
WALLED = ["walled", "walled-for-good", "walled-in-place"]
NOTICED = [f"noticed-{name}" for name in "abcde"]
LOGIN_BOX = '<header><input type="password"></header><main>Price: {}</main>'
BEFORE = {
    "/shop": LOGIN_BOX.format("ten"),
    "/tagged": Reply(f"<p>steady</p>{links('/behind')}", headers={"ETag": '"1"'}),
    "/dated": Reply("<p>steady too</p>", headers={"Last-Modified": "Tue, 01 Sep 2026 10:00:00 GMT"}),
    "/plain": "<p>steady without validators</p>",
    **{
        f"/{name}": f"<p>{fate} {name}</p>"
        for fate, names in {
            "doomed": ("missing", "ended", "moved", "hidden", "forbidden", "unauthorized", *WALLED, *NOTICED),
            "survivor": ("broken", "detoured", "emptied", "pending", "moved-to-nothing", "moved-to-detour"),
            "bystander": map(word, range(10)),
        }.items()
        for name in names
    },
    "/copy": ARTICLE,
    "/copy?print=1": ARTICLE,
}
AFTER = {
    **{f"/{name}": "<p>We will be back soon.</p>" for name in NOTICED},
    "/moved-to-nothing": redirect("/not-yet", 301),
    "/moved-to-detour": redirect("/for-now", 301),
    "/for-now": redirect("/"),
    "/not-yet": Reply(status=500),
    "/emptied": "",
    "/pending": Reply("<p>Checking your browser</p>", 202),
    "/login?next=/walled": LOGIN,
    "/shop": LOGIN_BOX.format("twelve"),
    "/behind": f"<p>newword</p>{links('/fresh')}",
    "/fresh": "<p>fresh</p>",
    "/missing": Reply(status=404),
    "/ended": Reply(status=410),
    "/moved": redirect("/settled", 301),
    "/settled": "<p>nomad</p>",
    "/hidden": '<meta name="robots" content="noindex"><p>doomed hidden</p>',
    "/robots.txt": text("User-agent: *\nDisallow: /forbidden"),
    "/broken": Reply(status=500),
    "/walled": redirect("/login?next=/walled"),
    "/walled-for-good": redirect("/login?next=/walled", 301),
    "/walled-in-place": LOGIN,
    "/unauthorized": Reply(status=401),
    "/detoured": redirect("/"),
    "/copy": Reply(status=404),
}


class TestAChangedSite:
    @pytest.fixture(scope="class")
    @staticmethod
    def site(any_user):
        site = Site(BEFORE)
        site.pages["/behind"] = "<p>oldword</p>"
        any_user.crawl(site.url)
        site.before = {path: any_user.why(site.origin + path) for path in BEFORE}
        site.pages |= AFTER
        site.summary = any_user.crawl(site.url)
        yield site
        site.close()

    def test_an_unchanged_page_is_not_downloaded_or_stored_again(self, any_user, site):
        for path in ("/tagged", "/dated"):
            assert {seen.status for seen in [seen for seen in site.seen if seen.path == path][1:]} == {304}
        for path in ("/tagged", "/dated", "/plain"):
            assert any_user.why(site.origin + path).stored == site.before[path].stored
        assert any_user.finds("steady") == ["/dated", "/plain", "/tagged"]

    def test_a_changed_page_is_replaced_even_behind_an_unchanged_one(self, any_user, site):
        assert (any_user.finds("oldword"), any_user.finds("newword")) == ([], ["/behind"])
        assert any_user.finds("fresh OR nomad OR twelve") == ["/fresh", "/settled", "/shop"]

    def test_a_page_leaves_on_evidence(self, any_user, site):
        assert any_user.finds("doomed") == []
        statuses = [
            any_user.why(f"{site.origin}/{name}").status for name in ("missing", "moved", "forbidden")
        ]
        assert statuses == ["gone", "redirect", "skipped"]

    def test_an_error_or_a_temporary_redirect_keeps_the_copy_and_status_says_how_stale_it_is(
        self, any_user, site
    ):
        assert len(any_user.finds("survivor")) == 6
        assert any_user.finds("password OR browser") == []
        [host] = any_user.status()["hosts"]
        assert host["stale"]["count"] == 6
        assert site.before["/broken"].stored <= host["stale"]["oldest"] <= any_user.why(site.url).updated
        assert "Stale: 6 stored pages" in any_user.run("searchcrawler", "status")
        assert "stays in the index" in any_user.why(f"{site.origin}/broken").reason

    def test_a_copy_takes_over_from_a_page_that_is_gone(self, any_user, site):
        assert site.before["/copy?print=1"].status == "duplicate"
        assert any_user.finds("nightjar") == ["/copy?print=1"]

    def test_the_summary_counts_each_kind(self, site):
        assert "Refreshing" in site.summary
        assert "Stale copies were kept of 6 pages" in site.summary
        assert "2 new, 7 changed, 15 unchanged; 10 removed" in site.summary


def test_an_outage_removes_nothing_and_is_a_failure(user, serve):
    site = serve({"/a": "<p>robin</p>"})
    user.crawl(site.url)
    site.pages = {"*": Reply(status=503)}
    assert "503" in user.crawl(site.url, status=1)
    assert user.finds("robin") == ["/a"]


def test_an_index_that_was_filled_again_on_a_bad_night_does_not_replace_the_backup(user, serve):
    site = serve({f"/{n}": f"<p>{word(n)}</p>" for n in range(5)})
    user.crawl(site.url)
    user.run("searchcrawler", "export", "backup.jsonl")
    with user.stores() as stores:
        stores.index.destroy()
    site.pages = {"/": site.pages["/"]}
    user.crawl(site.url)
    assert "stays as it was" in user.run("searchcrawler", "export", "backup.jsonl", status=2)


def test_an_emptied_index_is_noticed_and_filled_again(user, serve):
    site = serve({"/a": Reply("<p>lynx</p>", headers={"ETag": '"1"'}), "/b": "<p>other</p>"})
    user.crawl(site.url, max_pages=2, concurrency=1)
    with user.stores() as stores:
        stores.index.destroy()
    assert user.why(f"{site.origin}/a").status == "unknown"
    assert "another index" in user.status()["warning"]
    assert "was emptied" in user.crawl(site.url)
    assert user.indexed() == ["/", "/a", "/b"]
