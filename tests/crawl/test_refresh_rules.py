"""A refresh under the site's robots directives and the user's rules for what is stored."""

from tests.support.history import article, section
from tests.support.site import Reply

NOINDEX = '<meta name="robots" content="noindex,nofollow">'


def test_a_page_leaves_when_its_date_has_passed_though_it_would_answer_304(user, serve):
    def offer(year):
        tag = f'<meta name="robots" content="unavailable_after: {year}-01-01">'
        return Reply(tag + article("offer"), headers={"ETag": '"1"'})

    site = serve({"/offer": offer(2999)})
    assert "2 new" in user.crawl(site.url)
    site.pages["/offer"] = offer(2001)
    assert "1 removed" in user.crawl(site.url)
    assert "unavailable_after" in user.why(f"{site.origin}/offer").reason


def test_a_page_that_is_noindex_for_a_while_after_an_edit_comes_back(user, serve):
    site = serve(section(3))
    user.crawl(site.url)
    site.pages["/1"] = Reply(NOINDEX + article(1, "edited"), headers={"ETag": '"2"'})
    assert "1 removed" in user.crawl(site.url)
    site.pages["/1"] = Reply(article(1, "edited"), headers={"ETag": '"2"'})
    user.crawl(site.url)
    assert user.finds("edited") == ["/1"]


def test_what_the_users_own_rules_take_out_is_no_trouble_of_the_site(user, serve):
    site = serve({path: NOINDEX + page for path, page in section(4).items()} | {"/0": article(0)})
    user.crawl(site.url, ignore_robots_meta="true")
    user.crawl(site.url, follow_only="/[12]?$")
    assert user.indexed() == ["/0", "/3"]
    site.pages["/"] += '<a href="/new">new</a>'
    site.pages |= {"/new": NOINDEX + article("new"), "/1": NOINDEX + article(1)}
    user.crawl(site.url, follow_only="")
    assert user.indexed() == ["/", "/0", "/1", "/2", "/3", "/new"]
    user.crawl(site.url, ignore_robots_meta="false")
    assert user.indexed() == ["/0"]
