"""A page whose text a pipeline has edited."""

import random

import pytest

from searchcrawler.extract import read
from searchcrawler.extract.editing import with_text
from searchcrawler.extract.metadata import clean_text

PAGE = read(
    "https://a.test/",
    "text/html",
    b'<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav><main>'
    b'<h2 id="a">First desk</h2><p>Ask <a href="/ann" id="ann-lee">Ann Lee</a> or Lee, never Ann alone.</p>'
    b'<dl><dt id="t">Big kite</dt><dd>A bird.</dd></dl>'
    b'<h2 id="b">Garden</h2><p>We grow quince.</p></main><footer>Small print</footer>',
).page


def edited(edit):
    return with_text(PAGE, clean_text(edit(PAGE.text)))


def outline(page):
    return [
        (section.anchor, section.heading, page.text[section.start :].split()[0]) for section in page.sections
    ]


@pytest.mark.parametrize(
    ("edit", "first", "second"),
    [
        (lambda text: f"A new first line\n{text}\nand a last", "First desk", "Garden"),
        (lambda text: text.replace("Ask", "Please go and\nask"), "First desk", "Garden"),
        (lambda text: text.replace("desk", "writing table"), "First writing table", "Garden"),
        (lambda text: text.replace("Garden", "Back yard"), "First desk", "Back yard"),
        (lambda text: text.replace("A bird.\n", ""), "First desk", "Garden"),
        (lambda text: " ".join(text.split()), "First desk", "Garden"),
        (str.upper, "FIRST DESK", "GARDEN"),
        (lambda text: "\n".join(f"x{line[::-1]}" for line in text.split("\n")), "xksed tsriF", "xnedraG"),
    ],
)
def test_sections_move_with_the_text_and_take_its_words(edit, first, second):
    assert outline(edited(edit)) == [("a", first, first.split()[0]), ("b", second, second.split()[0])]


def test_a_section_whose_text_is_gone_goes_too():
    assert outline(edited(lambda text: text.partition("Garden")[0])) == [("a", "First desk", "First")]
    assert edited(lambda text: "").sections == ()


def test_boilerplate_stays_so_and_what_is_added_is_main_text():
    page = edited(lambda text: text.replace("quince", "pears") + "\nA summary")
    assert page.main_text == PAGE.main_text.replace("quince", "pears") + "\nA summary"


def test_no_term_id_or_link_repeats_what_was_taken_out_even_if_its_words_remain():
    page = edited(lambda text: text.replace("Ann Lee", "[name]").replace("kite", "***"))
    assert [term.name for term in page.terms] == ["Big ***"]
    assert [mark.name for mark in page.ids] == ["a", "t", "b"]
    assert [link.text for link in page.links] == ["Shop"]


def test_any_edit_leaves_offsets_in_order_and_within_the_text():
    chance = random.Random(1)
    for _ in range(500):
        text = PAGE.text
        for _ in range(chance.randrange(1, 5)):
            start = chance.randrange(len(text) + 1)
            text = (
                text[:start]
                + chance.choice(["", "new", "\n", " a b\nc "])
                + text[start + chance.randrange(40) :]
            )
        page = with_text(PAGE, clean_text(text))
        places = ([one.start for one in marks] for marks in (page.sections, page.terms, page.ids))
        for offsets in (*places, [edge for span in page.main for edge in span]):
            assert [0, *offsets, len(page.text)] == sorted([0, *offsets, len(page.text)]), text
        assert all(one.heading in page.text for one in page.sections), text
