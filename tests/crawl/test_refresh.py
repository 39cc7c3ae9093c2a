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
            "doomed": ("missing", "ended", "moved", "hidden", "forbidden"),
            "survivor": ("broken", "unauthorized", "detoured", "emptied", "pending", *WALLED, *NOTICED),
        }.items()
        for name in names
    },
    "/copy": ARTICLE,
    "/copy?print=1": ARTICLE,
}
AFTER = {
    **{f"/{name}": "<p>We will be back soon.</p>" for name in NOTICED},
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
            assert [seen.status for seen in site.seen if seen.path == path] == [200, 304]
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

    def test_an_error_a_notice_or_a_login_page_removes_nothing(self, any_user, site):
        assert len(any_user.finds("survivor")) == 13
        assert any_user.finds("password OR soon OR browser") == []
        assert "stays in the index" in any_user.why(f"{site.origin}/broken").reason

    def test_a_copy_takes_over_from_a_page_that_is_gone(self, any_user, site):
        assert site.before["/copy?print=1"].status == "duplicate"
        assert any_user.finds("nightjar") == ["/copy?print=1"]

    def test_the_summary_counts_each_kind(self, site):
        assert "Refreshing" in site.summary
        assert "2 new, 2 changed, 5 unchanged; 6 removed" in site.summary


def test_an_outage_removes_nothing_and_is_a_failure(user, serve):
    site = serve({"/a": "<p>robin</p>"})
    user.crawl(site.url)
    site.pages = {"*": Reply(status=503)}
    assert "503" in user.crawl(site.url, status=1)
    assert user.finds("robin") == ["/a"]


def test_a_refresh_that_would_remove_most_of_a_site_asks_first(user, serve):
    site = serve(
        {f"/{n}": f"<p>{word(n)}</p>" for n in range(30)}
        | {f"/staff{n}": Reply(status=403) for n in range(30)}
    )
    user.crawl(site.url)
    site.pages |= {f"/{n}": Reply(status=404) if n % 2 else redirect("/", 301) for n in range(20)}
    user.crawl(site.url, max_pages=8)  # a refresh in parts is judged as a whole
    assert "20 of the 31 pages" in user.crawl(site.url, status=1)
    assert len(user.indexed()) == 31
    assert "20 removed" in user.crawl(site.url, confirm_removal="true")
    assert len(user.indexed()) == 11


def test_a_held_removal_is_not_blamed_on_the_crawls_rules(user, serve):
    site = serve({f"/{n}": f"<p>{word(n)}</p>" for n in range(25)})
    user.crawl(site.url, deny="/0$")
    site.pages |= {f"/{n}": Reply(status=404) for n in range(25)}
    summary = user.crawl(site.url, status=1)
    assert "looks like a broken site" in summary
    assert "Likely causes" not in summary


def test_a_site_that_moves_as_a_whole_is_followed_without_asking(user, serve):
    def pages(folder):
        return {f"{folder}{n}": f"<p>{word(n)}</p>" for n in range(25)} | {folder: links(*range(25))}

    site = serve(pages("/old/"))
    user.crawl(f"{site.origin}/old/")
    site.pages = pages("/new/") | {"*": lambda seen: redirect(seen.path.replace("old", "new"), 301)}
    user.crawl(f"{site.origin}/old/")
    assert user.indexed() == sorted(pages("/new/"))


def test_a_passing_detour_of_the_seed_does_not_widen_its_scope(user, serve):
    site = serve({"/docs": redirect("/docs/"), "/docs/": "<p>Manual</p>", "/down.html": links("/blog")})
    user.crawl(f"{site.origin}/docs")
    site.pages["/docs"] = redirect("/down.html")
    user.crawl(f"{site.origin}/docs")
    assert set(site.paths) == {"/docs", "/docs/"}


def test_an_emptied_index_is_noticed_and_filled_again(user, serve):
    site = serve({"/a": Reply("<p>lynx</p>", headers={"ETag": '"1"'}), "/b": "<p>other</p>"})
    user.crawl(site.url, max_pages=2, concurrency=1)
    with user.stores() as stores:
        stores.index.destroy()
    assert user.why(f"{site.origin}/a").status == "unknown"
    assert "another index" in user.status()["warning"]
    assert "was emptied" in user.crawl(site.url)
    assert user.indexed() == ["/", "/a", "/b"]
