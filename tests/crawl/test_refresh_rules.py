"""A refresh under the site's robots directives and the user's rules for what is stored."""

import time
from email.utils import formatdate

from tests.support.history import article, section
from tests.support.site import Reply
from tests.support.user import wait_until

NOINDEX = '<meta name="robots" content="noindex,nofollow">'


def test_a_page_leaves_when_its_date_has_passed_though_it_has_not_changed(user, serve):
    until = []

    def offer(seen):
        until.append(time.time() + 4)
        tag = f'<meta name="robots" content="unavailable_after: {formatdate(until[0], usegmt=True)}">'
        return Reply(tag + article("offer"), headers={"ETag": '"1"'})

    site = serve({"/offer": offer})
    assert "2 new" in user.crawl(site.url)
    wait_until(lambda: time.time() > until[0])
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
