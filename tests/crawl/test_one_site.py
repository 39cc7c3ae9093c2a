"""One crawl of a site that holds every kind of link, answer and file. Each test looks at one kind."""

import gzip
import json
import time

import pytest

from tests.support.site import Reply, Site, links, redirect, text

MIB = 1024 * 1024
SETTINGS = {"DOWNLOAD_TIMEOUT": 9, "DOWNLOAD_MAXSIZE": 2 * MIB}
ARTICLE = "<title>Heath</title><p>The nightjar churrs at dusk over heath and young plantations, and hunts moths.</p>"


def drip(chunk):
    for _ in range(3000):
        time.sleep(0.05)
        yield chunk


def behind_cookie(name, otherwise):
    return lambda seen: f"<p>{name}</p>" if f"{name}=1" in seen.headers.get("Cookie", "") else otherwise


def sitemap(tag, *urls):
    root = {"url": "urlset", "sitemap": "sitemapindex"}[tag]
    return f"<{root}>{''.join(f'<{tag}><loc>{url}</loc></{tag}>' for url in urls)}</{root}>"


LINKED = {
    "/forms/": '<a href="a.html">1</a><a href=" ./s/b.html#x ">2</a><a href="?page=2">3</a><a href="a.html#y">4</a>'
    '<a href="http://[broken">5</a><a href="mailto:a@example.com">6</a><a href="a.html?utm_source=x">7</a>',
    "/based": '<head><base href="/v2/"></head><a href="intro">Intro</a>',
    "/room%231": "<p>marten one</p>",
    "/room%232": "<p>marten two</p>",
    "/wiki/Node.js": "<p>runtime</p>",
    "/raw?/wiki/x&a": "<p>verbatim</p>",
    "/frames": '<html><frameset><frame src="/framed"></frameset></html>',
    "/map": '<p>Map</p><map><area href="/mapped"></map>',
    "/clean": "<title>Harbour</title><style>.styleword{}</style><p>A light<b>house</b><br>keeper</p><!-- commentword -->"
    "<script>scriptword()</script><div hidden>hiddenword</div><details><summary>More</summary>foldedword</details>",
    "/cp1251": Reply("<p>Погода</p>".encode("cp1251"), type="text/html; charset=windows-1251"),
    "/packed": Reply(gzip.compress(b"<p>unpacked</p>"), headers={"Content-Encoding": "gzip"}),
    "/old-gzip": Reply(gzip.compress(b"<p>unpacked too</p>"), headers={"Content-Encoding": "x-gzip"}),
    "/old-bomb": Reply(gzip.compress(b" " * 64 * MIB), headers={"Content-Encoding": "x-gzip"}),
    "/untyped.pdf": Reply(b"\n%PDF-1.7 nothing more", type="application/octet-stream"),
    "/notes.txt": text("The <bittern> booms."),
    "/escape": "<title>T&#27;]0;owned&#7;</title><p>shrew \x1b[2J done</p>",
    "/staff/list": "<p>payroll</p>",
    "/noindex": '<meta name="ROBOTS" content="NOINDEX"><p>vole</p><a href="/behind-noindex">on</a>',
    "/nofollow": '<meta name="robots" content="nofollow"><p>vole</p><a href="/unfollowed">no</a>',
    "/rel": '<p>Sponsor</p><a rel="sponsored nofollow" href="/unfollowed">no</a>',
    "/header-noindex": Reply("<p>tapir</p>", headers={"X-Robots-Tag": "noindex"}),
    "/header-nofollow": Reply(
        '<p>tapir</p><a href="/unfollowed">no</a>', headers={"X-Robots-Tag": "nofollow"}
    ),
    "/missing": Reply("<p>ferret</p>", 404),
    "/forbidden": Reply("<p>ferret</p>", 403),
    "/mends": [Reply("<p>ferret</p>", 500), "<p>ferret mended</p>"],
    "/cut-short": [Reply("<p>half", headers={"Content-Length": 99, "Connection": "close"}), "<p>whole</p>"],
    "/chain": redirect("/chain-2", 301),
    "/loop": redirect("/loop-2"),
    "/self": redirect("/self"),
    "/to-staff": redirect("/staff/secret"),
    "/to-outside": redirect("http://outside.invalid/"),
    "/to-file": redirect("file:///etc/hostname"),
    "/to-accent": redirect("/café".encode().decode("latin-1")),
    "/needs-parameter": redirect("/needs-parameter?utm_source=site"),
    "/refresh": '<meta http-equiv="refresh" content="0; URL=/refreshed">',
    "/live": '<meta http-equiv="refresh" content="60"><p>gannet</p>',
    "/cookie": behind_cookie("crumb", redirect("/cookie", Set_Cookie="crumb=1")),
    "/round-trip": behind_cookie("biscuit", redirect("/set-cookie")),
    "/radio": lambda _: Reply(drip(b"\0" * 4096), type="audio/aac"),
    "/ticker": lambda _: Reply(drip(b"<p>tick</p>")),
    "/hangs": Reply("<p>late</p>", wait=60),
    "/huge": "<p>" + "word " * MIB,
    "/bomb": Reply(gzip.compress(b" " * 64 * MIB), headers={"Content-Encoding": "gzip"}),
    "/deep": "<div>" * 50_000,
    "/long-link": links("/" + "x" * 5000),
    "/broken.pdf": Reply(b"%PDF-1.7 nothing more", type="application/pdf"),
    "/app": '<title>App</title><div id="root"></div><script src="/app.js"></script>',
    "/copy/": ARTICLE,
    "/copy/index.html": ARTICLE,
    "/links-to-missing": links("/missing"),
}
UNLINKED = {
    **{path: f"<p>walrus {path}</p>" for path in ("/forms/a.html", "/forms/s/b.html", "/forms/?page=2")},
    **{
        f"/{name}": f"<p>{name}</p>"
        for name in ("framed", "mapped", "behind-noindex", "unfollowed", "orphan", "stray")
    },
    "/v2/intro": "<p>heron</p>",
    "/chain-2": redirect("/chain-end", 307),
    "/chain-end": "<p>curlew</p>",
    "/loop-2": redirect("/loop"),
    "/caf%C3%A9": "<p>espresso</p>",
    "/needs-parameter?utm_source=site": "<p>insistent</p>",
    "/refreshed": "<p>gannet moved</p>",
    "/set-cookie": redirect("/round-trip", Set_Cookie="biscuit=1; Path=/"),
    "/robots.txt": redirect("/rules", 301),
    "/rules": text(
        "\ufeffUser-agent: *\r\nDisallow: /staff/\r\nSitemap: /index.xml\r\nSitemap: /overview.html\r\n"
    ),
    "/index.xml": Reply(
        sitemap("sitemap", "/part.xml.gz", "http://outside.invalid/map.xml"), type="text/xml"
    ),
    "/overview.html": "<p>overview</p>",
}


@pytest.fixture(scope="module")
def site(any_user):
    site = Site(LINKED)
    site.pages |= UNLINKED
    listed = sitemap(
        "url", f"{site.origin}/orphan", f"{site.origin}/staff/map", "http://outside.invalid/page"
    )
    site.pages["/part.xml.gz"] = Reply(gzip.compress(listed.encode()), type="application/gzip")
    site.pages["/sitemap.xml"] = text(f"{site.origin}/stray\n")
    site.summary = any_user.crawl(site.url, contact="ops@example.com", concurrency=8, settings=SETTINGS)
    yield site
    site.close()


@pytest.fixture
def finds(any_user, site):
    return any_user.finds


@pytest.fixture
def why(any_user, site):
    return lambda path: any_user.why(site.origin + path)


def test_links_are_resolved_as_a_browser_does_and_each_page_is_fetched_once(finds, site):
    assert finds("walrus") == ["/forms/?page=2", "/forms/a.html", "/forms/s/b.html"]
    assert finds("heron") == ["/v2/intro"]
    assert [site.count(path) for path in ("/forms/a.html", "/forms/", "/robots.txt")] == [1, 1, 1]


def test_a_url_is_fetched_as_it_was_written(finds):
    assert finds("marten") == ["/room%231", "/room%232"]
    assert finds("runtime OR verbatim") == ["/raw?/wiki/x&a", "/wiki/Node.js"]


def test_frames_and_image_maps_are_followed(finds):
    assert {"/framed", "/mapped"} <= set(finds("framed OR mapped"))


def test_only_what_a_reader_can_see_is_indexed(finds):
    assert finds("harbour lighthouse keeper foldedword") == ["/clean"]
    assert finds("styleword OR commentword OR scriptword OR hiddenword") == []


def test_encodings_compression_and_plain_text_are_read(finds):
    assert finds("погода OR unpacked OR bittern") == ["/cp1251", "/notes.txt", "/old-gzip", "/packed"]


def test_the_user_agent_is_honest_and_holds_the_contact(site):
    [agent] = {seen.headers["User-Agent"] for seen in site.seen}
    assert agent.startswith("searchcrawler/")
    assert agent.endswith(" (+ops@example.com)")


def test_robots_txt_holds_for_links_redirects_and_sitemaps(site, why):
    assert not [path for path in site.paths if path.startswith("/staff/")]
    for path, status in (
        ("/staff/list", "skipped"),
        ("/staff/secret", "skipped"),
        ("/staff/never-seen", "unknown"),
    ):
        assert why(path).status == status
        assert "Disallow: /staff/" in why(path).reason


def test_noindex_and_nofollow_hold_in_tags_and_headers(finds, site, why):
    assert finds("vole OR tapir") == ["/header-nofollow", "/nofollow"]
    assert why("/behind-noindex").status == "indexed"
    assert site.count("/unfollowed") == 0
    assert "meta tag" in why("/noindex").reason
    assert "X-Robots-Tag" in why("/header-noindex").reason


def test_an_error_page_is_not_content_and_a_passing_error_is_tried_again(finds, why, site):
    assert finds("ferret") == ["/mends"]
    assert (finds("half"), finds("whole")) == ([], ["/cut-short"])
    assert (why("/missing").status, why("/forbidden").status) == ("gone", "failed")
    assert (site.count("/missing"), site.count("/forbidden")) == (1, 1)


def test_redirects_are_followed_and_explained(finds, why, site):
    assert finds("curlew OR espresso OR insistent") == [
        "/caf%C3%A9",
        "/chain-end",
        "/needs-parameter?utm_source=site",
    ]
    assert (why("/chain").status, why("/chain").other_url) == ("redirect", f"{site.origin}/chain-2")
    assert "/chain-end" in why("/chain").reason
    assert "outside the crawl's scope" in why("/to-outside").reason
    assert (why("/to-file").status, why("/self").status) == ("failed", "failed")


def test_a_redirect_loop_ends(why, site):
    assert "loop" in why("/loop").reason
    assert site.count("/loop") + site.count("/loop-2") <= 10


def test_a_redirect_that_only_sets_a_cookie_leads_to_the_page(finds):
    assert finds("crumb OR biscuit") == ["/cookie", "/round-trip"]


def test_only_an_instant_meta_refresh_is_a_redirect(finds, why):
    assert finds("gannet") == ["/live", "/refreshed"]
    assert why("/refresh").status == "redirect"


def test_sitemaps_lead_to_pages_that_nothing_links_to(finds, why, any_user, site):
    assert finds("orphan OR stray OR overview") == ["/orphan", "/overview.html", "/stray"]
    assert why("/orphan").found_on == f"{site.origin}/part.xml.gz"
    assert [host["host"] for host in any_user.status()["hosts"]] == [site.origin.removeprefix("http://")]


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/radio", "skipped", "audio/aac"),
        ("/ticker", "skipped", "more than 9 seconds"),
        ("/hangs", "failed", "said nothing for 3 seconds"),
        ("/huge", "skipped", "2,097,152 bytes"),
        ("/bomb", "skipped", "2,097,152 bytes"),
        ("/deep", "skipped", "nested too deep"),
        ("/" + "x" * 5000, "unknown", "longer than 4096"),
        ("/broken.pdf", "failed", "cannot be read"),
        ("/untyped.pdf", "failed", "cannot be read"),
        ("/app", "skipped", "JavaScript"),
        ("/elsewhere", "unknown", "No rule keeps it out"),
    ],
    ids=lambda value: value[:12],
)
def test_a_page_past_a_limit_is_left_out_with_its_reason(why, path, status, words):
    assert why(path).status == status
    assert words in why(path).reason


def test_a_copy_is_one_hit_and_names_the_page_that_stands_for_it(finds, why, site):
    assert finds("nightjar") == ["/copy/"]
    assert (why("/copy/index.html").status, why("/copy/index.html").other_url) == (
        "duplicate",
        f"{site.origin}/copy/",
    )


def test_the_summary_says_what_was_left_out_and_how_to_search(site, any_user):
    for words in ("is complete", "robots.txt", "needs JavaScript", "3  too large", "1  not found"):
        assert words in site.summary
    assert site.summary.endswith(f'searchq -c {any_user.env["SEARCHQ_COLLECTION"]} "terms"\n')


def test_the_commands_answer_from_any_folder(any_user, site):
    answer = json.loads(any_user.run("searchcrawler", "why", "--json", f"{site.origin}/clean#top"))
    assert (answer["status"], answer["found_on"], answer["depth"]) == ("indexed", site.url, 1)
    assert answer["entered"] <= answer["updated"]
    assert "robots.txt" in any_user.run("searchcrawler", "why", f"{site.origin}/staff/list")
    found = any_user.run("searchq", "shrew")
    assert f"{site.origin}/escape" in found
    assert "\x1b" not in found
    assert "skipped: robots.txt" in any_user.run("searchcrawler", "status")


def test_status_counts_by_host_and_reason_and_lists_broken_links(any_user, site):
    status = any_user.status("--failed")
    assert (status["state"], status["workers"], status["urls"]["queued"]) == ("complete", [], 0)
    assert status["pages"] + status["duplicates"] == status["urls"]["indexed"] == len(any_user.indexed())
    assert {"status": "skipped", "code": "robots", "label": "robots.txt", "count": 3} in status["hosts"][0][
        "reasons"
    ]
    [missing] = (row for row in status["failed"] if row["url"].endswith("/missing"))
    assert missing["linked_from"] == [site.url, f"{site.origin}/links-to-missing"]
