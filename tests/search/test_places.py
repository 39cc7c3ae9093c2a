import pytest

from searchcrawler.search.places import section_at
from tests.index.backends import page

BOX = "<div><h3>Tip</h3><p>Be careful.</p></div>"


def place_of(word, markup):
    found = page("/", f"<h1>Manual</h1><p>Welcome.</p>{markup}")
    section = section_at(found, found.text.index(word))
    return section.heading, section.anchor


@pytest.mark.parametrize(
    "markup",
    [
        f'<h2 id="add">Adding</h2>{BOX}<p>heron</p>',
        f'<h3 id="add">Adding</h3><p>First.</p>{BOX}<p>Then.</p>{BOX}<p>heron</p>',
        f'<div id="add"><div><div><h4>Adding</h4></div></div><p>First.</p>{BOX}<p>heron</p></div>',
        f'<section id="add"><h3>Adding</h3>{BOX}<p>heron</p></section>',
        '<h3 id="add">Adding</h3><aside><header><h2>Note</h2></header><p>heron</p></aside>',
    ],
)
def test_text_in_or_after_a_box_belongs_to_the_section_around_it(markup):
    assert place_of("heron", markup) == ("Adding", "add")


@pytest.mark.parametrize(
    "markup",
    [
        '<h2 id="add">Adding</h2><p>First.</p><h2>Other</h2><p>heron</p>',
        '<h2 id="add">Adding</h2><p>First.</p><div><h2>Other</h2></div><p>heron</p>',
        '<div id="add"><h2>Adding</h2><p>First.</p></div><div><div><h2>Other</h2><p>heron</p></div></div>',
    ],
)
def test_a_section_with_no_anchor_does_not_borrow_its_neighbours(markup):
    assert place_of("heron", markup) == ("Other", "")


@pytest.mark.parametrize(
    ("markup", "anchor"),
    [
        ('<div id="add"><p>Step 2</p><div><h2>Adding</h2></div><p>heron</p></div>', "add"),
        ('<div id="before"><p>Step 2</p></div><h2>Adding</h2><p>heron</p>', ""),
        (f'<div id="far"><p>{"Much text. " * 20}</p><h2>Adding</h2><p>heron</p></div>', ""),
    ],
)
def test_the_id_of_a_wrapper_leads_to_a_heading_near_its_start(markup, anchor):
    assert place_of("heron", markup) == ("Adding", anchor)
