import pytest

from searchcrawler.extract import read
from searchcrawler.extract.limits import MAX_LINK_TEXT
from tests.extract.samples import URL, document, page

SITE = "https://example.com"


def links(markup, url=URL):
    return [(link.url.removeprefix(SITE), link.text) for link in page(markup, url).links]


@pytest.mark.parametrize(
    ("href", "target"),
    [
        (" a.html#x\n", "/docs/a.html"),
        ("../up", "/up"),
        ("?p=2&amp;q=3&copy=4", "/docs/page?p=2&q=3&copy=4"),
        ("\n?p=2", "/docs/page?p=2"),
        ("https:?p=2", "/docs/page?p=2"),
        ("\\other\\x", "/other/x"),
        ("//example.org", "https://example.org/"),
        ("é b", "/docs/%C3%A9%20b"),
        ("a #x", "/docs/a%20"),
    ],
)
def test_links_resolve_as_in_a_browser(href, target):
    assert links(f'<A title="x href=" HREF="{href}">t</A>') == [(target, "t")]


@pytest.mark.parametrize("href", ["", "#top", "page", "mailto:a@example.com", "javascript:x()", "http://[x"])
def test_self_links_and_what_cannot_be_fetched_are_left_out(href):
    assert links(f'<a href="{href}">bad</a><a href="/good">good</a>') == [("/good", "good")]


def test_the_first_base_counts_wherever_it_stands():
    assert links('<a href="a">t</a><base href="/v2/"><base href="/v3/">') == [("/v2/a", "t")]


def test_frames_image_maps_and_hidden_menus_hold_links():
    assert links('<frameset><frame src="/a"></frameset>') == [("/a", "")]
    markup = '<ul hidden><li><a href="/a">Menu</a></ul><area href="/b" alt="Map"><iframe src="/c"></iframe>'
    assert links(markup) == [("/a", "Menu"), ("/b", "Map"), ("/c", "")]


def test_links_in_code_comments_and_templates_are_not_links():
    link = '<a href="/a">t</a>'
    assert links(f"<body><script>{link}</script><!--{link}--><template>{link}</template><xmp>{link}") == []


def test_link_text_is_what_the_link_shows_or_else_its_description():
    markup = (
        '<a href="/a"><img alt="Logo"></a><a href="/b"><img alt="Icon">Sh<b>op</b><p>now</p></a>'
        f'<a href="/c" aria-label="Close"><svg></svg></a><a href="/d">{"x" * 999}</a>'
    )
    assert links(markup) == [("/a", "Logo"), ("/b", "Shop now"), ("/c", "Close"), ("/d", "x" * MAX_LINK_TEXT)]


def test_each_pair_of_target_and_text_is_given_once():
    assert links('<a href="/a#1">x</a><a href="../a">x </a><a href="/a">y</a>') == [("/a", "x"), ("/a", "y")]


def test_a_query_is_sent_in_the_pages_encoding():
    found = read(URL, "text/html; charset=windows-1252", '<a href="/é?q=é">t</a>'.encode("cp1252"))
    assert found.page.links[0].url == f"{SITE}/%C3%A9?q=%E9"


def test_nofollow_links_are_left_out():
    assert links('<a rel="ugc NoFollow" href="/a">a</a><a rel="next" href="/b">b</a>') == [("/b", "b")]


@pytest.mark.parametrize(
    ("name", "content", "noindex", "nofollow"),
    [
        ("ROBOTS", "NOINDEX", True, False),
        ("robots", "index nofollow", False, True),
        ("SearchCrawler", "none", True, True),
        ("otherbot", "none", False, False),
        ("robots", "max-image-preview: none", False, False),
    ],
)
def test_meta_robots_is_obeyed(name, content, noindex, nofollow):
    found = document(f'<meta name="{name}" content="{content}"><a href="/a">a</a>')
    assert (found.noindex, found.nofollow, not found.page.links) == (noindex, nofollow, nofollow)


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("0; URL=/new", f"{SITE}/new"),
        ("0,url = '/new'", f"{SITE}/new"),
        ("0.0;/new", f"{SITE}/new"),
        ("60; url=/new", ""),
        ("05; url=/new", ""),
        ("0", ""),
        ("0;", ""),
        ("0; url=", ""),
        ("0; url=page#x", ""),
    ],
)
def test_only_an_instant_refresh_to_another_page_is_a_redirect(content, target):
    assert document(f'<meta http-equiv="Refresh" content="{content}">').refresh_to == target


def test_a_slow_refresh_gives_a_link():
    assert links('<meta http-equiv="refresh" content="5; url=/new">Moved.') == [("/new", "")]


def test_a_refresh_for_browsers_without_scripts_is_not_followed():
    found = document('<noscript><meta http-equiv="refresh" content="0; url=/nojs"></noscript><p>text')
    assert (found.refresh_to, found.page.text) == ("", "text")


def test_the_canonical_address_is_resolved():
    assert page('<link rel="Canonical" href="../guide#x">').canonical == f"{SITE}/guide"
