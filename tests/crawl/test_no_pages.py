"""A crawl that leaves its seeds with nothing to search fails, and says what to do."""

import pytest

from tests.support.site import links

CLOSED = '<meta name=robots content="noindex,nofollow"><p>Fresh.</p>' + links("/a")


@pytest.mark.parametrize(
    ("home", "options", "said"),
    [
        (CLOSED, {}, ["ignore_robots_meta=true", "marked nofollow"]),
        ("<div id=app></div><script>start()</script>", {}, ["render=true"]),
        ("<p>Welcome.</p>", {"follow_only": "."}, ["follow_only="]),
    ],
)
def test_the_way_out_is_named(serve, user, home, options, said):
    output = user.crawl(serve({"/": home, "/a": "<p>Tea.</p>"}).url, status=1, **options)
    assert "The crawl failed." in output
    assert [words for words in said if words not in output] == []


def test_a_noindex_seed_that_leads_to_a_page_is_no_failure(serve, user):
    site = serve(
        {"/": CLOSED.replace(",nofollow", ""), "/a": '<meta name=robots content="nofollow"><p>Tea.</p>'}
    )
    assert "marked nofollow" in user.crawl(site.url)
    assert user.indexed() == ["/a"]


def test_the_owner_can_pass_over_the_marks(serve, user):
    user.crawl(serve({"/": CLOSED, "/a": CLOSED + "<p>Tea.</p>"}).url, ignore_robots_meta="true")
    assert user.indexed() == ["/", "/a"]
