"""A refresh tells pages that were withdrawn from a site that is in trouble."""

from base64 import b64encode

import pytest

from tests.support.history import LOGIN, OUTAGES, article, notice, prose, section
from tests.support.site import Reply, links, redirect, text

ARCHIVE = Reply("PK", type="application/zip")
PASSWORD = f"Basic {b64encode(b'ann:secret').decode()}"


def crawled(user, serve, pages, **options):
    site = serve(pages)
    user.crawl(site.url, **options)
    site.seen.clear()
    return site


@pytest.mark.parametrize("outage", OUTAGES)
def test_a_site_in_trouble_keeps_every_page_until_it_is_mended(user, serve, outage):
    site = crawled(user, serve, section(24) | {"/0": article(0) + links("/a.zip"), "/a.zip": ARCHIVE})
    pages, before = site.pages, user.indexed()
    site.pages = {"*": OUTAGES[outage]}
    summary = user.crawl(site.url, status=1)
    assert "25 of the 25 pages" in summary
    assert "For example" in summary
    assert "Likely causes" not in summary
    assert (len(user.finds("original")), user.indexed()) == (24, before)
    assert "broken site" in user.status()["hosts"][0]["trouble"]
    site.pages = pages
    assert "25 unchanged" in user.crawl(site.url)
    [host] = user.status()["hosts"]
    assert (user.indexed(), host["trouble"], host["stale"]) == (before, None, None)


def test_a_refresh_in_parts_is_judged_as_a_whole_and_the_user_may_confirm_the_removal(user, serve):
    site = crawled(user, serve, section(30))
    site.pages |= {f"/{n}": Reply(status=404) if n % 2 else redirect("/", 301) for n in range(20)}
    user.crawl(site.url, max_pages=8)
    assert "20 of the 31 pages" in user.crawl(site.url, status=1)
    assert len(user.indexed()) == 31
    assert "20 removed" in user.crawl(site.url, confirm_removal="true")
    assert len(user.indexed()) == 11


def test_trouble_that_is_over_when_the_refresh_resumes_is_no_failure(user, serve):
    site = crawled(user, serve, pages := section(24))
    site.pages = {"*": notice}
    user.crawl(site.url, max_pages=20)
    site.pages = pages
    assert "25 unchanged" in user.crawl(site.url)


def test_pages_that_came_with_the_trouble_do_not_outvote_it_on_the_next_night(user, serve):
    site = crawled(user, serve, section(24))
    site.pages = section(40, "/ads/", "parked") | {"/": links("/ads/")}
    for _ in range(2):
        user.crawl(site.url, status=1)
        assert len(user.finds("original")) == 24


def test_small_seeds_are_judged_together_and_a_large_one_also_alone(user, serve):
    pages = {path: page for name in "abcd" for path, page in section(9, f"/{name}/", name * 3).items()}
    site = serve(pages | section(22, "/big/"))
    seeds = " ".join(f"{site.origin}/{name}/" for name in ("a", "b", "c", "d", "big"))
    user.crawl(seeds)
    site.pages = section(22, "/big/")
    assert "40 of the 63 pages" in user.crawl(seeds, status=1)
    site.pages = pages
    assert f"23 of the 23 pages of {site.origin}/big/" in user.crawl(seeds, status=1)
    site.pages = {path: page for path, page in pages.items() if path[1] != "a"} | section(22, "/big/")
    assert "no page there was good" in user.crawl(f"{site.origin}/a/", status=1)
    assert "10 removed" in user.crawl(seeds)


def test_a_small_site_may_withdraw_most_pages_while_its_front_page_stands(user, serve):
    site = crawled(user, serve, pages := section(6))
    site.pages = {}
    assert "7 of the 7 pages" in user.crawl(site.url, status=1)
    site.pages = {"/": pages["/"]}
    assert "6 removed" in user.crawl(site.url)


def test_the_only_page_of_a_host_that_no_seed_names_goes_beside_a_page_of_another(user, serve):
    other = serve({"/one": article(1)})
    site = serve({"/": links(f"{other.origin}/one")})
    seeds = f"{site.url} {other.origin}/gone/"
    user.crawl(seeds, scope="web")
    del other.pages["/one"]
    assert "1 removed" in user.crawl(seeds)


@pytest.mark.parametrize("outage", ["forbidden", "notice", "own notice"])
def test_an_outage_that_begins_in_mid_refresh_removes_nothing_and_is_reported(user, serve, outage):
    site = crawled(user, serve, pages := section(30))
    site.pages = {"*": lambda seen: pages[seen.path] if len(site.paths) <= 24 else OUTAGES[outage](seen)}
    assert "began to fail during the refresh" in user.crawl(site.url, concurrency=1, status=1)
    assert user.indexed() == sorted(pages)
    assert len(user.finds("original")) == 30


def test_a_loss_is_asked_for_once_more_between_two_controls_and_at_the_hosts_pace(user, serve):
    site = crawled(user, serve, section(3))
    site.pages |= {"/0": Reply(status=404), "/1": [Reply(status=404), site.pages["/1"]]}
    assert "3 unchanged; 1 removed" in user.crawl(site.url, delay=0.2, max_pages=4)
    assert user.finds("original") == ["/1", "/2"]
    # One has recovered, so the other is asked for again.
    assert site.paths[4:] in (["/", *order, "/", "/", "/0", "/"] for order in (["/0", "/1"], ["/1", "/0"]))
    assert site.least_gap() > 0.19


@pytest.mark.parametrize("period", [2, 3])
def test_a_rate_limit_that_begins_in_mid_refresh_removes_nothing(user, serve, period):
    site = crawled(user, serve, pages := section(30))

    def limited(seen):
        return (
            pages[seen.path] if len(site.paths) < 20 or len(site.paths) % period == 0 else Reply(status=403)
        )

    site.pages = {"*": limited}
    user.start_crawl(site.url, concurrency=1).process.wait(150)
    assert user.indexed() == sorted(pages)


def test_a_notice_is_known_inside_a_theme_that_is_most_of_each_page(user, serve):
    def themed(text):
        return f"<div><p>{text}</p><p>{prose('about us', 70)}</p></div>"

    pages = {f"/{n}": themed(f"original {prose(n)}") for n in range(24)}
    site = crawled(user, serve, pages | {"/": themed("Welcome") + links(*pages)})
    site.pages |= dict.fromkeys(pages, themed("The database is down."))
    assert "24 of the 25 pages" in user.crawl(site.url, status=1)


def test_a_seed_is_judged_by_all_its_pages_though_another_visited_them_last(user, serve):
    site = serve(section(30) | section(22, "/docs/", "manual"))
    site.pages["/"] += links("/docs/")
    user.crawl(site.url)
    site.pages = section(30)
    assert f"pages of {site.origin}/docs/" in user.crawl(f"{site.url} {site.origin}/docs/", status=1)


def test_a_robots_rule_is_read_again_before_it_removes_a_page(user, serve):
    site = crawled(user, serve, section(4))
    site.pages["/robots.txt"] = [
        text("User-agent: *\nDisallow: /0\nDisallow: /1"),
        text("User-agent: *\nDisallow: /0"),
    ]
    user.crawl(site.url)
    assert user.finds("original") == ["/1", "/2", "/3"]


@pytest.mark.parametrize(
    "answer",
    [
        f"<title>Geschützt</title><p>{prose('terms', 200)}</p><form><input type=password></form>",
        "<p>Diese Seite gibt es nicht.</p>",
        '<div id="root"></div><script src="app.js"></script>',
        ARCHIVE,
        redirect("/konto?zu=1"),
        redirect("/lang"),
        lambda seen: redirect(f"https://id.invalid/?zu=http://{seen.headers['Host']}{seen.path}"),
        redirect("https://id.invalid/authorize?client_id=wiki&response_type=code"),
    ],
    ids=[
        "password",
        "soft 404",
        "app shell",
        "archive",
        "login out of scope",
        "long login",
        "login elsewhere",
        "single sign-on",
    ],
)
def test_the_text_of_a_few_pages_that_were_withdrawn_goes(user, serve, answer):
    logins = {"/konto?zu=1": LOGIN + links("/wiki/help"), "/lang": f"{LOGIN}<p>{prose('terms', 200)}</p>"}
    site = serve(section(8, "/wiki/") | logins)
    user.crawl(f"{site.origin}/wiki/")
    site.pages |= {"/wiki/0": answer, "/wiki/1": answer}
    user.crawl(f"{site.origin}/wiki/")
    assert user.finds("original") == [f"/wiki/{n}" for n in range(2, 8)]
    assert user.finds("kennwort") == []
    assert "/wiki/help" not in site.paths


def test_honest_change_goes_through_once_even_if_every_page_is_rewritten(user, serve, tmp_path):
    site = crawled(user, serve, section(24) | {"/copy": article(("original", 0))})
    site.pages = section(24, mark="rewritten") | {"/9": lambda seen: article(len(site.seen), "rewritten")}
    assert "25 changed" in user.run("scrapy", "crawl", "web", "-a", f"seed={site.url}", "-O", "items.jsonl")
    assert (len(user.finds("rewritten")), user.finds("original")) == (24, [])
    assert len((tmp_path / "items.jsonl").read_text().splitlines()) == 25


def test_a_page_with_a_login_box_may_be_rewritten(user, serve):
    box = '<div><input type="password"></div>'
    site = crawled(user, serve, {"/a": box + article("old") + f"<p>{prose(1, 60)}</p>"})
    site.pages["/a"] = box + article("new", f"rewritten {prose(2, 60)}")
    user.crawl(site.url)
    assert user.finds("rewritten") == ["/a"]


def test_text_that_is_found_again_at_new_addresses_is_no_loss(user, serve):
    site = crawled(user, serve, section(24))
    moved = section(24, "/new/")
    site.pages = moved | {"/": moved["/new/"]}
    user.crawl(site.url)
    assert user.finds("original") == sorted(moved.keys() - {"/new/"})


def test_a_notice_on_one_page_does_not_stick_by_its_date(user, serve):
    def dated(body, month):
        def answer(seen):
            since = seen.headers["If-Modified-Since"] or ""
            is_fresh = "Dec" in since or month in since
            return Reply(
                body,
                304 if is_fresh else 200,
                headers={"Last-Modified": f"Tue, 01 {month} 2026 00:00:00 GMT"},
            )

        return answer

    site = crawled(user, serve, {"/a": dated(article(1), "Sep")})
    site.pages |= {
        "/": links("/a", "/new"),
        "/a": dated("<p>Back soon.</p>", "Dec"),
        "/new": dated("<p>Busy.</p>", "Dec"),
    }
    for _ in range(2):
        user.crawl(site.url)
    site.pages |= {"/a": dated(article(1), "Sep"), "/new": dated(article(2), "Sep")}
    user.crawl(site.url)
    assert user.finds("original") == ["/a", "/new"]


def test_a_pipeline_that_stores_other_text_stops_no_removal_and_is_not_bypassed(user, serve, tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Mine:\n    def process_item(self, item):\n        item.text = item.text[::-1]\n        return item\n"
    )
    mine = {"settings": {"ITEM_PIPELINES": '{"mine.Mine": 500}'}, "env": {"PYTHONPATH": str(tmp_path)}}
    site = crawled(user, serve, section(4), **mine)
    del site.pages["/0"]
    assert "4 unchanged; 1 removed" in user.crawl(site.url, **mine)
    site.pages = {"*": notice}
    assert "bald" not in user.crawl(site.url, **mine, status=1) + user.run("searchcrawler", "status")


class TestCredentials:
    @pytest.fixture
    def site(self, user, serve):
        def guarded(page):
            return lambda seen: page if seen.headers["Authorization"] == site.password else Reply(status=401)

        staff = {path: guarded(page) for path, page in section(3, "/staff/", "private").items()}
        site = serve(section(30) | staff)
        site.pages["/"] += links("/staff/")
        site.password, site.login = PASSWORD, site.url.replace("//", "//ann:secret@")
        user.crawl(site.login)
        return site

    def test_a_run_without_them_keeps_what_they_fetched_even_after_a_restore(self, user, site):
        assert "could not read 4 pages" in user.crawl(site.url)
        user.run("searchcrawler", "export", "backup.jsonl")
        user.env["SEARCHQ_COLLECTION"] += "b"
        user.run("searchcrawler", "import", "backup.jsonl")
        user.crawl(site.url)
        assert len(user.finds("private")) == 3

    def test_a_teaser_does_not_replace_what_they_fetched(self, user, site):
        site.pages["/staff/0"] = f"<main><p>{' '.join(prose(('private', 0)).split()[:28])}</p></main>"
        user.crawl(site.url)
        assert len(user.finds("private")) == 3

    def test_expired_ones_remove_only_what_is_missing(self, user, site):
        site.password = "another"
        del site.pages["/0"]
        assert "4 pages of" in user.crawl(site.login, status=1)
        assert (len(user.finds("private")), len(user.finds("original"))) == (3, 29)

    def test_a_page_that_is_closed_to_working_ones_goes(self, user, site):
        site.pages |= {"/staff/0": Reply(status=403), "/7": Reply(status=403)}
        assert "2 removed" in user.crawl(site.login)
        assert user.finds("private") == ["/staff/1", "/staff/2"]
        assert {user.why(f"{site.origin}/staff/{path}").status for path in ("", "1", "2")} == {"indexed"}


def test_a_fleet_shares_one_judgement(fleet_user, serve):
    user, site = fleet_user, crawled(fleet_user, serve, pages := section(40))

    def refresh(status):
        site.seen.clear()
        runs = [user.start_crawl(site.url, delay=0.1) for _ in range(2)]
        summaries = [run.ends(status) for run in runs]
        assert site.least_gap() > 0.09
        return summaries

    site.pages = {"*": notice}
    assert all("41 of the 41 pages" in summary for summary in refresh(1))
    site.pages = pages | {"/0": Reply(status=403), "/1": article("new", "rewritten")}
    assert all("1 changed, 39 unchanged; 1 removed" in summary for summary in refresh(0))
    assert (site.count("/0"), site.count("/1"), len(user.finds("original"))) == (3, 2, 38)
