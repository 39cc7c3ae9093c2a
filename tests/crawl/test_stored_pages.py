"""Every stored page belongs to the crawl, and a seed's scope changes only if its site has moved."""

import pytest

from tests.support.history import LOGIN, article, notice, section
from tests.support.site import Reply, links, redirect


def test_imported_pages_are_revisited_and_deny_reaches_them(user, serve):
    site = serve(
        section(6, "/docs/") | {"/docs/hr/pay": article(1, "confidential"), "/blog": article(2, "post")}
    )
    user.crawl(site.url)
    user.run("searchcrawler", "export", "backup.jsonl")
    user.env["SEARCHQ_COLLECTION"] += "b"
    user.run("searchcrawler", "import", "backup.jsonl")
    site.pages |= section(4, "/docs/") | {"/docs/4": Reply(status=404), "/docs/5": article(5, "revised")}
    site.seen.clear()
    user.crawl(f"{site.origin}/docs/", deny="/hr/")
    assert len(user.finds("original")) == 4
    assert user.finds("revised OR confidential OR post") == ["/blog", "/docs/5"]
    assert not {"/blog", "/docs/hr/pay"} & set(site.paths)


def test_a_seed_inside_another_takes_nothing_from_it(user, serve):
    site = serve(section(6, "/docs/") | {"/": links("/docs/")})
    user.crawl(site.url)
    user.crawl(f"{site.origin}/docs/")
    site.pages |= section(4, "/docs/") | {"/docs/4": Reply(status=404)}
    user.crawl(site.url, deny="/[15]$")
    assert user.finds("original") == ["/docs/0", "/docs/2", "/docs/3"]


def test_a_standing_deny_leaves_a_folder_to_its_own_seed(user, serve):
    site = serve(section(3, "/docs/") | {"/": links("/docs/")})
    user.crawl(site.url, deny="/docs/")
    user.crawl(f"{site.origin}/docs/")
    user.crawl(site.url)
    user.crawl(site.url, deny="/docs/|/tmp/")
    assert len(user.finds("original")) == 3


@pytest.mark.parametrize("target", ["/", "/status/"])
def test_a_new_redirect_of_the_seed_alone_does_not_change_its_scope(user, serve, target):
    docs = section(5, "/docs/")
    site = serve(section(5, target, "outside") | docs)
    user.crawl(f"{site.origin}/docs/")
    site.pages["/docs/"] = redirect(target, 301)
    assert "has moved for good" in user.crawl(f"{site.origin}/docs/", status=1)
    site.pages |= docs
    user.crawl(f"{site.origin}/docs/")
    assert user.indexed() == sorted(docs)


def test_a_move_is_taken_back_if_the_text_is_not_at_the_new_place(user, serve):
    site = serve(docs := section(5, "/docs/"))
    user.crawl(f"{site.origin}/docs/")
    site.pages = section(5, "/blog/", "outside") | {"/docs/": redirect("/blog/", 301)}
    user.crawl(f"{site.origin}/docs/", status=1)
    assert user.indexed() == sorted(docs)
    site.pages |= docs
    user.crawl(f"{site.origin}/docs/")
    assert user.indexed() == sorted(docs)


def test_imported_pages_follow_a_site_that_has_moved_since(user, serve):
    site = serve(section(5, "/old/"))
    user.crawl(f"{site.origin}/old/")
    user.run("searchcrawler", "export", "backup.jsonl")
    user.env["SEARCHQ_COLLECTION"] += "b"
    user.run("searchcrawler", "import", "backup.jsonl")
    site.pages = section(4, "/new/") | {
        path: redirect(path.replace("old", "new"), 301) for path in section(5, "/old/")
    }
    user.crawl(f"{site.origin}/old/")
    assert user.indexed() == sorted(section(4, "/new/"))


def test_notices_outside_the_scope_do_not_widen_it_however_long_they_last(user, serve):
    site = serve(docs := section(5, "/docs/"))
    user.crawl(f"{site.origin}/docs/")
    site.pages = {
        "*": lambda seen: notice(seen) if "?" in seen.path else redirect(f"/down?at={seen.path}", 301)
    }
    for _ in range(2):
        user.crawl(f"{site.origin}/docs/", status=1)
    assert user.indexed() == sorted(docs)


def test_a_passing_detour_of_the_seed_does_not_change_its_scope(user, serve):
    site = serve({"/docs": redirect("/docs/"), "/docs/": "<p>Manual</p>", "/blog/": links("a")})
    user.crawl(f"{site.origin}/docs")
    site.pages["/docs"] = redirect("/blog/")
    user.crawl(f"{site.origin}/docs")
    assert (set(site.paths), user.indexed()) == ({"/docs", "/docs/"}, ["/docs/"])


@pytest.mark.parametrize(("folder", "pages_redirect"), [("/new/", True), ("/new/", False), ("/", True)])
def test_a_site_that_moves_to_another_folder_is_followed_without_asking(user, serve, folder, pages_redirect):
    site = serve(section(24, "/old/"))
    user.crawl(f"{site.origin}/old/")
    sources = site.pages.keys() - {"/"} if pages_redirect else ["/old/"]
    site.pages = section(24, folder) | {
        path: redirect(path.replace("/old/", folder), 301) for path in sources
    }
    user.crawl(f"{site.origin}/old/")
    assert user.indexed() == sorted(section(24, folder))


def test_a_site_that_moves_to_another_host_is_followed(user, serve):
    old, new = serve(section(24)), serve(section(24))
    seeds = f"{old.url} {new.origin}/named/"  # only a seed opens a private address
    user.crawl(seeds)
    old.pages = {"*": lambda seen: redirect(new.origin + seen.path, 301)}
    assert "25 new, 0 changed, 0 unchanged; 25 removed" in user.crawl(seeds)
    assert user.why(f"{new.origin}/7").status == "indexed"


def test_an_alias_of_the_latest_version_is_followed_to_the_next(user, serve):
    site = serve(section(2, "/v1/") | section(2, "/v2/", "newer") | {"/latest/": redirect("/v1/")})
    user.crawl(f"{site.origin}/latest/")
    site.pages["/latest/"] = redirect("/v2/")
    user.crawl(f"{site.origin}/latest/")
    assert user.finds("newer") == ["/v2/0", "/v2/1"]


@pytest.mark.parametrize("login", ["/konto", "/konto?zu=%2Fdocs%2F"])
def test_a_login_does_not_set_the_scope_of_a_new_seed(user, serve, login):
    site = serve({"/docs/": redirect(login), login: LOGIN + links("/help"), "/help": article(1)})
    assert "credentials" in user.crawl(f"{site.origin}/docs/", status=1)
    assert (site.paths, user.indexed()) == (["/docs/", login], [])
