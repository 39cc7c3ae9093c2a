"""Scrapy's commands for debugging work, under the same guard, and store nothing."""

import gzip

import pytest

from tests.support.site import Reply, links, redirect, text


@pytest.fixture
def scrapy(user, tmp_path):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = searchcrawler.settings\n")
    yield lambda *arguments: user.run("scrapy", *arguments)
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("spider", [(), ("--spider", "web")])
def test_fetch_prints_the_page_at_the_end_of_its_redirects(scrapy, serve, spider):
    site = serve(
        {
            "/": redirect("/a"),
            "/a": Reply(gzip.compress(b"<p>kite</p>"), headers={"Content-Encoding": "gzip"}),
        }
    )
    assert scrapy("fetch", *spider, site.url) == "<p>kite</p>\n"


def test_fetch_meets_the_guard_and_robots_txt_and_shows_an_error_page(scrapy, serve):
    inner = serve({})
    site = serve({"/": redirect(inner.url), "/robots.txt": text("User-agent: *\nDisallow: /staff")})
    assert "private address" in scrapy("fetch", site.url)
    assert "Disallow: /staff" in scrapy("fetch", f"{site.origin}/staff")
    assert scrapy("fetch", f"{site.origin}/absent") == "Not found\n"
    assert (inner.seen, site.count("/staff")) == ([], 0)


@pytest.mark.parametrize("spider", [(), ("--spider", "web")])
def test_shell_gives_a_response_of_scrapys_own_class(scrapy, serve, spider):
    site = serve({"/": Reply("<title>Café</title>".encode("cp1252"), type="text/html; charset=windows-1252")})
    code = "type(response).__name__, response.css('title::text').get()"
    assert scrapy("shell", *spider, site.url, "-c", code) == "('HtmlResponse', 'Café')\n"


@pytest.mark.parametrize("how", [(), ("--rules",), ("-c", "parse_page", "--pipelines")])
def test_parse_shows_the_item(scrapy, serve, how):
    site = serve({"/": "<title>Kites</title><script>hidden()</script><p>They soar.</p>"})
    output = scrapy("parse", "--spider", "web", *how, site.url)
    assert "'title': 'Kites'" in output
    assert "'text': 'They soar.'" in output


def test_parse_follows_links_only_as_far_as_the_guard_allows(scrapy, serve):
    inner = serve({})
    site = serve({"/": links("/a", inner.url), "/a": "<p>kite</p>"})
    assert "'text': 'kite'" in scrapy("parse", "--spider", "web", "-d", "2", site.url)
    assert inner.seen == []
