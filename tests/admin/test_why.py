"""`why` for URLs that the crawl does not know as they were typed."""

from contextlib import closing

import pytest

from searchcrawler.admin import failures
from searchcrawler.frontier.records import Discovery
from tests.support.site import Site, tree


@pytest.fixture(scope="module")
def site(any_user):
    with closing(Site(tree(40))) as site, closing(Site(tree(2))) as site.other:
        any_user.crawl(f"{site.url} {site.other.url}", max_depth=2)
    any_user.run("searchcrawler", "delete", "--yes", f"{site.url}p/5")
    any_user.run("searchcrawler", "delete", "--yes", "--site", site.other.url)
    return site


def test_a_page_just_past_max_depth_is_named_with_the_page_that_links_to_it(any_user, site):
    answer = any_user.why(f"{site.url}p/13")
    assert (answer.status, answer.found_on) == ("unknown", f"{site.url}p/4")
    assert answer.reason.startswith("It is more than max_depth=2 links away")


def test_max_depth_is_named_also_where_no_link_can_be_seen(any_user, site, monkeypatch):
    assert "within max_depth=2" in any_user.why(f"{site.url}p/far").reason
    monkeypatch.setattr(failures, "MAX_PAGES_READ", 3)
    assert "within max_depth=2" in any_user.why(f"{site.url}p/13").reason


@pytest.mark.parametrize("scheme", ["http://", "https://", ""])
def test_a_deleted_page_and_a_deleted_site_are_called_deleted(any_user, site, scheme):
    answer = any_user.why(f"{scheme}{site.url[7:]}p/5")
    assert answer.reason.startswith("It was deleted")
    assert "the next crawl brings it back" in answer.reason
    assert answer.found_on == f"{site.url}p/1"
    other = site.other.url[7:-1]
    assert any_user.why(f"{scheme}{other}/p/1?a=b").reason.startswith(f"All under {other} was deleted")
    assert "deleted" not in any_user.why(f"{scheme}{site.url[7:]}p/5/more").reason


def test_a_site_that_was_crawled_again_is_no_longer_called_deleted(user, serve):
    site = serve(tree(2))
    user.crawl(site.url)
    user.run("searchcrawler", "delete", "--yes", "--site", site.url)
    user.crawl(site.url)
    assert user.why(f"{site.url}unlinked").reason.startswith("No rule keeps it out")


def test_the_twin_of_what_was_typed_is_found(any_user, site):
    url = f"{site.url}p/2"
    assert any_user.why(url[7:]) == any_user.why(f"{url[7:]}#top") == any_user.why(url)
    twin = any_user.why(f"https{url[4:]}")
    assert (twin.url, twin.status, twin.searchable) == (url, "indexed", True)
    assert "only as this http twin" in twin.reason


def test_a_url_that_was_left_out_names_its_twin_that_can_be_found(any_user, site):
    url, secure = f"{site.url}p/3", f"https{site.url[4:]}p/3"
    with any_user.stores() as stores:
        stores.frontier.admit([Discovery([secure], 1, 1, refusal="trap")])
    answer = any_user.why(secure)
    assert (answer.url, answer.status) == (secure, "skipped")
    assert answer.reason.endswith(f"Its http twin can be found: {url}")
    assert any_user.why(url[7:]).url == url
