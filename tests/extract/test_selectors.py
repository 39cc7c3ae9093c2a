import pytest

from searchcrawler.extract import read
from searchcrawler.extract.metadata import MAX_VALUE, MAX_VALUES, clean_fields
from searchcrawler.extract.options import ReadOptions
from searchcrawler.extract.page import Link
from searchcrawler.extract.selectors import check_selector
from tests.extract.samples import PROSE, URL


def page(markup, **options):
    return read(URL, "text/html; charset=utf-8", markup.encode(), ReadOptions(**options)).page


def test_what_is_removed_leaves_only_its_links():
    found = page(
        '<div class="x"><h1 id="smoot">Smoot</h1><p class="x"><dfn>smoot</dfn> <a href="/a" title="smoot">smoot</a>'
        '<a href="/no" rel="nofollow">smoot</a><script>\'<a href="/no">\'</script></div>'
        '<a href="/b">Tea <b class="x">smoot</b></a>',
        remove=".x",
    )
    assert "smoot" not in repr(found).lower()
    assert found.links == (Link("https://example.com/b", "Tea"), Link("https://example.com/a"))


@pytest.mark.parametrize(
    ("markup", "remove", "text"),
    [
        ("one<div>x</div>two", "div", "one\ntwo"),
        ("one<i>|</i>two<i>x</i>.", "i", "one two."),
        ("動<i>どう</i>物", "i", "動物"),
        ('<pre><span class="gp">$ </span>ls</pre>', ".gp", "ls"),
        ("<p>all", "body", ""),
        ("<p>all", "*", ""),
    ],
)
def test_removing_glues_no_words(markup, remove, text):
    assert page(markup, remove=remove).text == text


def test_the_named_main_part_is_taken_at_its_word():
    markup = f"<main><p>{PROSE}</p></main><nav class=a>One</nav><p>Between<aside class=a><p class=a>Two</aside><hr>"
    assert page(markup, main=".a").main_text == "One\nTwo"
    assert page(markup, main="html").main_text == page(markup).text
    assert page(markup, main=".none").main_text == page(markup, main="hr").main_text == PROSE


@pytest.mark.parametrize(
    ("selector", "values"),
    [
        (".by", ("By Noor Ali",)),
        (".by::text", ("By",)),
        (".by ::text", ("By Noor Ali",)),
        ("li", ("tea", "green leaf")),
        ("a::attr(href), meta[name='a,b']::attr('content')", ("/noor", "4.50")),
        ("meta", ("4.50",)),
        ("title::text", ("A <b> title",)),
        ("html::attr(LANG)", ("en",)),
        ("li::attr(id), table", None),
    ],
)
def test_a_field_is_read_before_anything_is_removed(selector, values):
    markup = (
        '<html lang=en><title>A <b> title</title><meta name="a,b" content="4.50">'
        '<p class=by>By <a href="/noor">Noor\n Ali</a><script>x</script><ul><li>tea<li>tea<li><p>green<p>leaf</ul>'
    )
    check_selector(selector, is_field=True)
    assert page(markup, fields=(("f", selector),), remove=".by").fields.get("f") == values


def test_fields_are_cut_to_their_limits_and_none_crowds_out_another():
    markup = "".join(f"<i>{number}</i>" for number in range(3_000)) + f"<p><b>{'long ' * 50_000}</b>"
    fields = page(markup, fields=(("z", "p"), ("a", "i"))).fields
    assert list(clean_fields(fields).items()) == list(fields.items())
    assert (len(fields["a"]), len(fields["z"][0])) == (MAX_VALUES - 1, MAX_VALUE - 1)


@pytest.mark.parametrize(
    ("selector", "is_field", "advice"),
    [
        ("//div[@class='a']", False, "XPath"),
        ("<div class=a>", False, "HTML"),
        ('class="a"', False, ".name for a class"),
        (".a,", False, "empty"),
        ("::text", True, "empty"),
        ('a[href="x"', False, "Add ]"),
        ('a[href="x]', False, 'Add "'),
        ("a[href=/x]", False, "in quotes"),
        ("p::text", False, "only a field"),
        ("a::attr(href) b", True, "end it in"),
        ("p::before", True, "pseudo-element"),
        ("p:contains(a)", False, "by text"),
        ("li:first", False, "first-child"),
        (".md:flex", False, "backslash"),
        ("div >", False, "both sides"),
        ("p:shiny", False, "unexpected token: shiny"),
    ],
)
def test_a_bad_selector_is_refused_with_the_likely_fix(selector, is_field, advice):
    with pytest.raises(ValueError, match=advice):
        check_selector(selector, is_field=is_field)
