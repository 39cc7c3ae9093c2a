"""Pages that no link leads to: those in feeds and sitemaps, and behind a Refresh header."""

from tests.support.history import article
from tests.support.site import Reply, links, redirect, text


def sitemap(*paths):
    return Reply(
        f"<urlset>{''.join(f'<url><loc>{path}</loc></url>' for path in paths)}</urlset>", type="text/xml"
    )


def feed(home, *paths):
    items = "".join(f"<item><link>{path}</link></item>" for path in paths)
    return Reply(f"<rss><channel><link>{home}</link>{items}</channel></rss>", type="application/rss+xml")


def test_each_way_to_a_page_is_taken_within_the_scope_that_the_user_named(user, serve):
    found = [f"/docs/{name}" for name in ("beside", "fed", "later", "linked", "mapped", "new")]
    site = serve(
        {
            "/robots.txt": text("Sitemap: /news.rss"),
            "/news.rss": feed("/", "/docs/fed", "/shop"),
            "/docs": redirect("/docs/", 301),
            "/docs/": redirect("/docs/start/welcome"),
            "/docs/start/welcome": links("/docs/linked", "/docs/old", "/docs/scores", "/shop"),
            "/docs/sitemap.xml": sitemap("/docs/beside"),
            "/docs/old": Reply(headers={"Refresh": "0; url=new"}),
            "/docs/scores": Reply(article("scores"), headers={"Refresh": "60; url=later"}),
            "/maps/all": sitemap("/docs/mapped"),
            **{path: article(path) for path in found},
            "/docs/linked": f'<link rel="sitemap" href="/maps/all">{article("linked")}',
        }
    )
    assert "Left out" not in user.crawl(f"{site.origin}/docs")
    assert user.indexed() == [*found, "/docs/scores", "/docs/start/welcome"]
    assert "/shop" not in site.paths


def test_a_missing_sitemap_that_robots_txt_names_is_reported(user, serve):
    site = serve({"/": article("home"), "/robots.txt": text("Sitemap: /sitemap.xml")})
    assert "1  not found" in user.crawl(site.url)
    assert user.why(f"{site.url}sitemap.xml").status == "gone"


def test_a_guessed_sitemap_that_is_not_there_leaves_no_trace(user, serve):
    answers = {
        "missing": Reply(status=404),
        "catch-all": "<title>Oops</title><p>Try the search.</p>",
        "sent-away": redirect("/sent-away/oops"),
        "login": redirect("/login/form?next=/login/sitemap.xml"),
        "wiki": redirect("/wiki/Sitemap.xml", 301),
        "forbidden": sitemap("/forbidden/oops"),
    }
    site = serve(
        {
            "/robots.txt": text("User-agent: *\nDisallow: /forbidden/*.xml"),
            "/wiki/Sitemap.xml": Reply(status=404),
            "*": "<title>Oops</title><p>Try the search.</p>",
            **{f"/{name}/": article(name) for name in answers},
            **{f"/{name}/sitemap.xml": answer for name, answer in answers.items()},
        }
    )
    summary = user.crawl(" ".join(f"{site.origin}/{name}/" for name in answers))
    assert user.indexed() == sorted(f"/{name}/" for name in answers)
    assert site.count("/missing/sitemap.xml") == 1
    assert "Left out" not in summary
    assert "robots" not in summary


def test_a_feed_as_the_seed_has_the_scope_of_its_site(user, serve):
    site = serve({"/blog/feed/": feed("/blog", "/blog/first", "/shop"), "*": lambda seen: article(seen.path)})
    user.crawl(f"{site.origin}/blog/feed/")
    assert user.indexed() == ["/blog/first"]
    site.pages["/blog/feed/"] = feed("/blog", "/blog/second")
    user.crawl(f"{site.origin}/blog/feed/")
    assert user.indexed() == ["/blog/first", "/blog/second"]


def test_a_front_page_that_begins_to_redirect_deeper_keeps_its_site(user, serve):
    site = serve({"/docs/": article("front") + links("guide/a"), "*": lambda seen: article(seen.path)})
    user.crawl(f"{site.origin}/docs/")
    site.pages["/docs/"] = redirect("/docs/start/", 301)
    site.pages["/docs/start/"] = article("front") + links("../guide/b")
    user.crawl(f"{site.origin}/docs/")
    assert user.indexed() == ["/docs/guide/a", "/docs/guide/b", "/docs/start/"]
