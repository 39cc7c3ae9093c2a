import pytest

from searchcrawler.extract import read
from searchcrawler.extract.page import Mark, Section
from tests.extract.samples import PROSE, URL, document, page


@pytest.mark.parametrize(
    "unseen",
    [
        "<script>if (a<b) unseen('<p>')</script>",
        "<style>.unseen{}</style>",
        "<!-- <p>unseen</p> -->",
        "<?php unseen ?>",
        "<template><p>unseen</p></template>",
        "<div hidden><p>unseen</p></div>",
        '<div style="color:red; DISPLAY : none !important">unseen</div>',
        '<div style="visibility:hidden">unseen</div>',
        "<iframe><p>unseen</p></iframe>",
        "<video>unseen</video>",
        "<svg><title>unseen</title><style>unseen</style></svg>",
        '<img alt="unseen > unseen">',
        "<dialog>unseen</dialog>",
        "<details><div hidden>unseen</div></details>",
    ],
)
def test_what_a_reader_cannot_see_is_dropped(unseen):
    assert page(f"<meta name=keywords content=unseen><p>one</p>{unseen}<p>two</p>").text == "one\ntwo"


@pytest.mark.parametrize(
    "markup",
    [
        "<details>shown</details>",
        '<div role="tabpanel" hidden>shown</div>',
        '<button aria-controls="w x"></button><div id="x" style="display:none">shown</div>',
        '<button aria-controls="x"></button><dialog id="x">shown</dialog>',
        '<div hidden="until-found">shown</div>',
        '<div style="overflow:hidden;border:none">shown</div>',
        '<div aria-hidden="true">shown</div>',
        '<body style="display:none">shown',
        "<noscript>shown</noscript>",
    ],
)
def test_what_a_reader_can_see_or_open_stays(markup):
    assert page(markup).text == "shown"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>Intro</p>loose\n apple<div><h4>Fig</h4></div>", "Intro\nloose apple\nFig"),
        ("un<b>break</b><wbr>a&shy;ble<br>next", "unbreakable\nnext"),
        ("un<span id=a>break</span>able <i id=b></i> word", "unbreakable word"),
        ("<table><tr><td>a<td>b<tr><th>c</table>", "a\nb\nc"),
        ("<a href=a>Home</a><a href=b>About</a>", "Home About"),
        ("left<img src=x>right", "left right"),
        ("<select><option>a<option>b</select>", "a\nb"),
        ('<pre><span class="k">if</span> a:\n\n  <span class="n">b</span>()</pre>', "if a:\nb()"),
        ('<pre>&<span class="n">lt;</span> <<span class="n">b</span>></pre>', "&lt; <b>"),
        ("<xmp><b>&amp;</b></xmp>", "<b>&amp;</b>"),
        ("&amp;lt; &lt;p&gt; a&nbsp;b", "&lt; <p> a b"),
        ("cafe\u0301 \x1b[2J\x01\x02&#7;x", "café [2Jx"),
    ],
)
def test_words_and_lines_end_where_a_reader_sees_them_end(markup, text):
    assert page(markup).text == text


def test_headings_terms_and_ids_point_into_the_text():
    found = page(
        '<p>Déjà 🌊</p><h2 id="a">First <a href="#a">¶</a></h2>'
        '<dl><dt id="b">term<a href="#b"><span>#</span></a><dd>a <dfn>word</dfn></dl><a name="end"></a>'
    )
    assert found.text == "Déjà 🌊\nFirst\nterm\na word"
    assert found.sections == (Section(7, "First", "a", 2),)
    assert found.terms == (Mark(13, "term"), Mark(20, "word"))
    assert found.ids == (Mark(7, "a"), Mark(13, "b"), Mark(24, "end"))


@pytest.mark.parametrize(
    ("markup", "anchor"),
    [
        ('<section id="s"><h2 id="x">T</h2></section>', "x"),
        ('<div id="d"><h2><a name="x"></a>T</h2></div>', "x"),
        ('<h2>T<a id="x" href="#x">¶</a></h2>', "x"),
        ('<p>before</p><a name="x"></a>\n<h2>T</h2>', "x"),
        ('<div id="d"><section id="x"><span id="id1"></span><h2>T</h2></section></div>', "x"),
        ('<div id="x"><div><h2>T</h2></div></div>', "x"),
        ('<section id="x"><p>Part one</p><h2>T</h2></section>', "x"),
        ('<section id="s">before</section><h2>T</h2>', ""),
        ('<p id="x">taken</p><h2 id="x">T</h2>', ""),
        ('<h2 data-id="d" title="an id=" id="é&amp;">T</h2>', "é&"),
    ],
)
def test_a_sections_anchor_leads_to_it(markup, anchor):
    assert page(markup).sections[-1].anchor == anchor


def test_a_sharp_sign_that_is_part_of_a_name_stays():
    assert page('<h2><a href="#c">C<b>#</b></a></h2>').sections[0].heading == "C#"


def test_the_title_is_the_pages_own_or_else_its_top_heading():
    assert page("<title> A\n&#27;title </title><h1>Top</h1>").title == "A title"
    assert page("<svg><title>Icon</title></svg><h1>Top</h1>").title == "Top"


@pytest.mark.parametrize(
    ("markup", "lang"),
    [
        ('<html lang="PT_br">', "pt"),
        ('<html xml:lang="de-AT">', "de"),
        ('<meta http-equiv="Content-Language" content="fr">', "fr"),
        ('<html lang="{{lang}}">', ""),
    ],
)
def test_the_language_is_the_primary_subtag(markup, lang):
    assert page(markup).lang == lang


@pytest.mark.parametrize("landmark", ["main", "div role=main", "div"])
def test_main_text_leaves_out_menus_and_footers_but_keeps_lists(landmark):
    found = page(
        '<nav><a href="/">Home</a><p><a href="/h">Herons</a></nav>'
        f"<{landmark}><h1>Herons</h1><p>{PROSE}</p><aside><nav>Share</nav></aside><ul><li>Grey<li>Purple</ul>"
        f"</{landmark.split()[0]}><footer>All rights reserved</footer>"
    )
    assert found.main_text == f"Herons\n{PROSE}\nGrey\nPurple"
    assert found.text == f"Home\nHerons\nHerons\n{PROSE}\nShare\nGrey\nPurple\nAll rights reserved"


def test_text_outside_the_main_landmark_is_not_main():
    assert page(f"<p>We use cookies.</p><main><p>{PROSE}</p></main><p>Imprint</p>").main_text == PROSE


def test_a_box_of_prose_within_the_content_is_main():
    found = page(f'<p>1. {PROSE}</p><div class="sidebar"><p>2. {PROSE}</p></div><p>3. {PROSE}</p>')
    assert found.main_text == found.text


@pytest.mark.parametrize(
    ("markup", "flagged"),
    [
        ('<div id="root"></div><script src="a.js"></script>', True),
        ("<noscript>You need JavaScript.</noscript><div></div><script></script>", True),
        ("<p>Loading…</p><script></script>", True),
        ('<a href="#x">Skip</a><div id="app"></div><script></script>', True),
        ("<p>A lighthouse.</p><script></script>", False),
        (f"<noscript><p>{PROSE * 3}</p></noscript><script></script>", False),
        ('<script></script><frameset><frame src="a"></frameset>', False),
        ("<p></p>", False),
    ],
)
def test_a_page_that_is_empty_without_scripts_is_flagged(markup, flagged):
    assert document(markup).needs_javascript is flagged


def test_a_password_field_counts_only_where_a_reader_sees_it_outside_the_menus():
    form = "<form>Sign in <input type=PASSWORD></form>"
    assert document(form).page.login_form
    assert not document(f"<header>{form}</header><p>{PROSE}</p>").page.login_form
    assert not document(f"<p>{PROSE}</p><div hidden>{form}</div>").page.login_form


def test_digests_tell_a_changed_link_from_changed_text():
    first = page('<a href="/a">text</a>')
    assert page('<a href="/a">text</a><!-- 12:00 -->', URL + "2").digest == first.digest
    relinked = page('<a href="/b">text</a>')
    assert relinked.digest != first.digest
    assert relinked.text_digest == first.text_digest != page('<a href="/a">other</a>').text_digest


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        ("text/html; charset=windows-1252", "<p>Crème brûlée à Genève".encode("cp1252")),
        ("text/html", "<meta charset=latin1><p>Crème brûlée à Genève".encode("cp1252")),
        ("text/html", "<p>Crème brûlée à Genève".encode("cp1252")),
        ("TEXT/HTML", "<P>Crème\r\nbrûlée à Genève".encode("utf-8-sig")),
        ("text/html; charset=utf-8", "<p>Crème brûlée à Genève".encode("utf-16")),
    ],
)
def test_every_encoding_gives_the_same_text(content_type, body):
    assert read(URL, content_type, body).page.text == "Crème brûlée à Genève"
