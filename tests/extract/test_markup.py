"""Pages as frameworks, highlighters and word processors write them."""

import pytest

from searchcrawler.extract.page import Link
from searchcrawler.extract.withheld import split
from tests.extract.samples import PROSE, document, page

SCRIPT = '<script src="/site.js"></script>'
NOTICE = (
    "We and our partners store cookies on your device to measure visits, and you may refuse them at any time."
)


def test_a_streamed_page_is_put_together_and_loses_its_fallbacks():
    found = page(
        '<p>Top</p><!--$?--><template id="B:0"></template><p>Wait</p><!--$--><p>Wait</p><!--/$--><!--/$--><p>End</p>'
        '<div hidden id="S:2"><h1>Waders</h1><table><tbody><template id="P:1"></template></tbody></table></div>'
        '<table hidden><tbody id="S:1"><tr><td>Whimbrel</td></tr></tbody></table>'
        '<script>$RS("S:1","P:1")</script><script>$RC("B:0","S:2");$RC("B:0","B:0")</script>'
    )
    assert found.text == "Top\nWaders\nWhimbrel\nEnd"


@pytest.mark.parametrize(
    "markup",
    [
        '<div hidden id="S:1a">quince</div>',
        '<div id="s" style="visibility:hidden">quince</div><script>byId("s").style.visibility="visible"</script>',
        "<div class='s' hidden>quince</div><script>const box = $('div.s'); box.hidden = false</script>",
        f'<div style="display:none"><p>quince {PROSE}</p></div>{SCRIPT}',
        f"<div hidden><h1>quince</h1></div>{SCRIPT}",
        '<a href="#q">More</a><p>.</p><div id="q" hidden>quince</div>',
        '<b data-bs-target="#q">More</b><p>.</p><div id="q" hidden>quince</div>',
        '<b onclick="flip(\'q\')">More</b><p>.</p><div id="q" hidden>quince</div>',
        f"<h3>Which fruit?</h3><div hidden>quince</div>{SCRIPT}",
        f"<h3><button>Fruit</button></h3><div hidden>quince</div>{SCRIPT}",
        f"<dl><dt>Fruit<dd hidden>quince</dl>{SCRIPT}",
        f'<div class="accordion-body" style="display:none">quince</div>{SCRIPT}',
        f'<div id="faq"><div><h3>Fruit</h3><div hidden>quince</div></div></div>{SCRIPT}',
        f'<p>Fruit <span class="read-more" hidden>quince</span></p>{SCRIPT}',
        f'<a href="#">Show</a><div hidden>quince</div>{SCRIPT}',
        '<button commandfor="q">Fruit</button><dialog id="q">quince</dialog>',
        '<div x-show="open" style="display:none">quince</div>',
    ],
)
def test_text_that_the_page_reveals_is_kept(markup):
    assert "quince" in page(f"<p>Our garden and its trees</p>{markup}").text


@pytest.mark.parametrize(
    "markup",
    [
        f"<h2>Links</h2><div hidden id=spam>casino</div>{SCRIPT}",
        f"<div hidden>{'casino ' * 100}</div>{SCRIPT}",
        f"<form><button>Send</button><div hidden>casino</div></form>{SCRIPT}",
        f"<div hidden><p>{'casino ' * 100}</p></div>",
        f"<div hidden role=dialog><p>{'casino ' * 100}</p></div>{SCRIPT}",
        f"<div hidden><h1>casino</h1></div>{SCRIPT}",
        '<div id="data" hidden>casino</div><script>read("data"); $("#menu").show()</script>',
        '<a href="#in">Sign in</a><form id="in" hidden>casino <input type="password"></form>',
    ],
)
def test_text_that_nothing_reveals_stays_out(markup):
    assert "casino" not in page(f"<h1>Garden</h1><p>{PROSE}</p>{markup}").text


def test_a_shadow_root_shows_its_hosts_children_in_its_slots():
    found = page(
        '<x-a><template shadowrootmode="open"><style>p{}</style><h2><slot name="top">unused</slot></h2>'
        '<x-b><template shadowrootmode="closed"><p>Inner <slot></slot></template><slot></slot></x-b>'
        '<slot name="end"><a href="/b">Default</a></slot></template>'
        'light<b slot="top">Teas</b><b slot="none">unused</b></x-a><template><p>unused</template>'
    )
    assert found.text == "Teas\nInner light\nDefault"
    assert found.links == (Link("https://example.com/b", "Default"),)


@pytest.mark.parametrize(
    "markup",
    [
        '<pre><code><span class="line"><span class="ln">1</span><span class="cl">helm list</span></span></code></pre>',
        '<pre><span class="linenos"> 9</span>helm list</pre>',
        '<pre><code><span style="user-select:none;color:#777"><a href="#1">1</a></span>helm list</code></pre>',
        '<table><td class="linenos"><div><pre>1\n2</pre></div><td class="code"><pre>helm list</pre></table>',
        '<table><td><pre><code><span class="lnt">1\n</span></code></pre><td><pre>helm list</pre></table>',
        '<table><td class="rouge-gutter gl"><pre class="lineno">1</pre><td><pre>helm list</pre></table>',
        '<pre><code><span class="linenumber react-syntax-highlighter-line-number">1</span>helm list</code></pre>',
        '<div><pre>helm list</pre><div class="line-numbers-wrapper"><span class="line-number">1</span></div></div>',
        '<div class="fragment"><div class="line"><span class="lineno"> 1</span>helm list</div></div>',
        '<pre><code><a href="#1" id="1" data-nosnippet>1</a>helm list</code></pre>',
        '<pre><span id="L1" class="LineNr">1 </span>helm list</pre>',
    ],
)
def test_line_numbers_are_not_part_of_the_code(markup):
    assert page(markup).text == "helm list"


@pytest.mark.parametrize(
    "markup",
    [
        '<pre class="line-numbers"><code>42</code></pre>',
        '<pre><span class="hljs-number">42</span></pre>',
        '<pre></pre><p><span class="line-number">42</span></p>',
    ],
)
def test_other_numbers_stay(markup):
    assert page(markup).text == "42"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('quince<sup id="r"><a href="#n">1</a></sup> harvest', "quince harvest"),
        ('quince<a href="#n"><sup>[a]</sup></a>harvest<sup><a href="#m">2</a></sup>.', "quince harvest."),
        ('quince<a class="footnote-reference" href="#n">12</a> harvest', "quince harvest"),
        ('quince<a href="#_ftn1"><span>[1]</span></a> harvest', "quince harvest"),
        ('<a href="#r"><sup>1</sup></a>Quince', "1 Quince"),
        ('動物<sup><a href="#n">1</a></sup>園', "動物園"),
        ("Okafor<sup>1,2</sup>, Li<sup>TM</sup> <sup>3</sup>Lagos", "Okafor 1,2, Li TM 3 Lagos"),
        (
            "2<sup>32</sup> km<sup>2</sup> 1<sup>st</sup> XIX<sup>e</sup> H<sub>2</sub>O",
            "2 32 km2 1st XIXe H2O",
        ),
    ],
)
def test_a_footnote_mark_splits_and_glues_no_word(markup, text):
    assert page(markup).text == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<span class="tag">rye</span><span class="tag">malt</span>', "rye malt"),
        ('<b><a href="/1">rye</a></b><b><a href="/2">malt</a></b>', "rye malt"),
        ("<x-chip>rye</x-chip><x-chip>malt</x-chip>", "rye malt"),
        ('<i class="material-icons">home</i>Rye<span class="sr-only">new tab</span>', "home Rye new tab"),
        ('<time>May</time>Noor<span style="display:block">Oslo</span>', "May Noor Oslo"),
        ('rye<a href="#n">1</a> malt<span class="fn">2</span> UK<sup>3</sup>', "rye 1 malt 2 UK 3"),
        (
            '<pre><span class="nr">1</span>cd\n<a href="#L2">2</a><span class="k">ls</span></pre>',
            "1 cd\n2 ls",
        ),
        ('<span class="c1">Vita</span><span class="c2">min B</span><span>12</span>', "Vitamin B12"),
        ('<a href="/1">expand</a><span><a href="/1">ed</a></span> <b>5</b>km', "expanded 5km"),
        ('<p><span class="drop">3</span>D <span class="tag">動物</span>園', "3D 動物園"),
    ],
)
def test_inline_elements_part_words_only_on_a_sign(markup, text):
    assert page(markup).text == text


@pytest.mark.parametrize(
    "markup",
    [
        "<h1>Plan <span data-nosnippet>civet</span></h1>",
        "<p><ruby>字<rt data-nosnippet>civet</rt></ruby>",
        "<xmp data-nosnippet>civet</xmp>",
        '<meta name="description" content="Tea. The civet…"><p>Tea.<p data-nosnippet>The civet sleeps all day',
        '<meta name="description" content="Tea. The civet [...]"><p>Tea.<p data-pagefind-ignore>The civet sleeps all day',
        '<meta name="description" content="Civet"><p>Tea.<p hidden data-nosnippet>Civet',
    ],
)  # fmt: skip
def test_withheld_text_is_in_no_title_description_or_shown_text(markup):
    found = page(markup)
    assert "civet" not in f"{found.title} {found.description} {split(found)[1]}".lower()


def test_a_description_may_have_a_word_of_a_menu_that_is_left_out():
    found = page(
        '<meta name="description" content="Contact us"><nav data-pagefind-ignore><a href="/c">Contact</a></nav>'
    )
    assert found.description == "Contact us"


def test_ruby_readings_can_be_found_apart_from_their_words():
    found = page(
        "<p><ruby>動<rp>(</rp><rt>どう</rt><rp>)</rp>物<rt>ぶつ</rt></ruby>へ<ruby>行<rt>い</rt></ruby>きます"
    )
    assert (found.text, found.main_text) == ("動物へ行きます\nどうぶつ い", "動物へ行きます")


@pytest.mark.parametrize(
    "notice",
    [
        f'<div class="consent"><p>{NOTICE}</p><button>Accept</button></div>',
        f'<div id="cookie-bar"><p>{NOTICE}</p></div>',
        f'<div class="x1"><p>{NOTICE}</p><p><button>Fine</button></div>',
    ],
)
@pytest.mark.parametrize("box", ["aside", "div"])
def test_a_cookie_notice_is_not_main_text(notice, box):
    found = page(f"{notice}<{box}><h1>Ferry</h1><p>It sails again.</p></{box}>")
    assert found.main_text == "Ferry\nIt sails again."
    assert NOTICE in found.text


def test_a_page_about_cookies_keeps_its_main_text():
    assert (
        NOTICE in page(f'<body class="cookie-notice"><h1>Policy</h1><div id="cookies"><p>{NOTICE}').main_text
    )


@pytest.mark.parametrize(
    "marked",
    [
        '<div data-pagefind-ignore="all">{}</div>',
        "<div data-elastic-exclude>{}</div>",
        '<div data-swiftype-index="false">{}</div>',
        "<div data-algolia-exclude>{}</div>",
        '<div class="a robots-nocontent">{}</div>',
        '<div data-addsearch="exclude">{}</div>',
        "<NOINDEX>{}</NOINDEX>",
        "<!--noindex-->{}<!--/noindex-->",
        "<div><!-- googleoff: all --></div>{}<div><!--googleon: index--></div>",
        "<!--htdig_noindex-->{}<!--/htdig_noindex-->",
    ],
)
def test_what_is_marked_for_other_engines_leaves_only_its_links(marked):
    part = '<h2 id="civet">Civet</h2><a href="/a" title="civet"><img alt="civet"></a>'
    found = page(f'<body class="noindex"><p>one</p>{marked.format(part)}<p>two</p>')
    assert (found.text, found.links) == ("one\ntwo", (Link("https://example.com/a"),))
    assert "civet" not in repr(found).lower()


def test_a_part_can_be_included_again_within_an_excluded_one():
    found = page(
        "<body data-elastic-exclude>no<b data-elastic-include>one<i data-elastic-exclude>no</i></b>"
        "no<b data-elastic-include>two</b>"
    )
    assert found.text == "one two"


@pytest.mark.parametrize("mark", ["data-pagefind-body", "data-swiftype-index=true"])
def test_the_part_marked_for_indexing_is_the_main_text(mark):
    assert page(f"<p>{PROSE}</p><aside {mark}>Ferry</aside>").main_text == "Ferry"


def test_a_page_names_its_sitemaps():
    found = document(
        '<link rel="Sitemap" href="/map.xml"><link rel=sitemap href=""><link rel=canonical href="/c">'
    )
    assert (found.sitemaps, found.page.canonical) == (
        ("https://example.com/map.xml",),
        "https://example.com/c",
    )
