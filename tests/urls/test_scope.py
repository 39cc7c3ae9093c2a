import pytest

from searchcrawler.urls.scope import Rules, Seed, domain_of


@pytest.mark.parametrize(
    ("scope", "seed", "inside", "outside"),
    [
        ("path", "https://a.test/docs/intro.html?x=/y", "http://a.test/docs/b/c", "https://a.test/docs-old/"),
        ("path", "https://a.test/docs/", "https://a.test/docs", "https://a.test/?next=/docs/"),
        ("host", "https://a.test/docs/", "https://a.test/shop", "https://a.test.evil.test/"),
        ("host", "http://127.0.0.1:81/", "http://127.0.0.1:81/x", "http://127.0.0.1:8100/"),
        ("domain", "https://www.shop.co.uk/", "https://help.shop.co.uk/", "https://other.co.uk/"),
        ("domain", "https://me.github.io/", "https://me.github.io/x", "https://you.github.io/"),
        ("domain", "http://intranet/", "http://wiki.intranet/", "http://myintranet/"),
        ("domain", "http://127.0.0.1/", "http://127.0.0.1/x", "http://127.0.0.2/"),
    ],
)
def test_a_scope_covers_its_area_and_no_lookalike(scope, seed, inside, outside):
    seed = Seed(1, (seed,), Rules(scope))
    assert seed.refusal(inside, 1) is None
    assert seed.refusal(outside, 1).reason == "scope"


def test_each_rule_names_itself_and_none_applies_to_the_seed():
    seed = Seed(1, ("https://a.test/old",), Rules("web", allow="/docs/", deny="old", max_depth=2))
    urls = ("https://b.test/docs/old", "https://b.test/shop", "https://b.test/docs/" + "x" * 5000)
    assert [seed.refusal(url, 2).reason for url in urls] == ["deny", "allow", "url_length"]
    assert seed.refusal("https://b.test/docs/", 3).reason == "depth"
    assert seed.refusal("https://b.test/docs/", 2) is seed.refusal(seed.url, 0) is None


def test_an_intranet_name_loses_its_www_whatever_it_ends_in():
    assert [domain_of(name) for name in ("www.intranet", "www.intranet2", "10.0.0.2")] == [
        "intranet",
        "intranet2",
        "10.0.0.2",
    ]


@pytest.mark.parametrize(
    ("trail", "area"),
    [
        ("a.test/docs/ a.test/docs/start/welcome", "a.test/docs/"),
        ("a.test/docs a.test/docs/", "a.test/docs/"),
        ("a.test/docs a.test/docs/ a.test/docs/start/", "a.test/docs/"),
        ("a.test/docs a.test/docs/start/welcome", "a.test/docs/"),
        ("a.test/docs a.test/manual/intro", "a.test/manual/"),
        ("a.test/docs/index.html a.test/docs/start/welcome", "a.test/docs/"),
        ("a.test/docs/?lang=en a.test/docs/start/", "a.test/docs/"),
        ("a.test/node.js a.test/node.js/start/", "a.test/node.js/"),
        ("a.test/3.12 a.test/3.12.1/", "a.test/3.12.1/"),
        ("a.test/latest/ a.test/3.2/ a.test/3.2/start/", "a.test/3.2/"),
        ("a.test/docs/ a.test/check/cookie a.test/docs/start/", "a.test/docs/"),
        ("a.test/docs/ a.test/go.php?to=1 a.test/manual/", "a.test/manual/"),
        ("a.test/ www.a.test/en/home", "www.a.test/"),
        ("a.test/docs/ b.test/docs/start/", "b.test/docs/"),
        ("docs.a.test/ a.test/docs/start", "a.test/docs/"),
        ("a.test/docs/old/ a.test/docs/", "a.test/docs/"),
    ],
)
def test_a_redirect_moves_the_scope_unless_it_only_leads_deeper(trail, area):
    assert Seed(1, tuple(f"https://{place}" for place in trail.split())).area == area
