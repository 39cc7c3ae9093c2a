import pytest

from searchcrawler.extract.page import Page, Section
from searchcrawler.search.analyzed_query import analyze
from searchcrawler.search.query import parse
from searchcrawler.search.snippets import snippet_of
from tests.index.backends import SITE


def shown(searcher, query):
    return [fragment.text for fragment in searcher.search(query).hits[0].fragments]


def snippet(query, **page):
    return snippet_of(Page(url=f"{SITE}/", **page), analyze(parse(query), "english"))


def test_a_snippet_comes_from_the_main_text_unless_only_a_menu_matches(searcher):
    assert shown(searcher, "compost") == [
        "Turn the compost once a week so that air reaches the middle of the heap."
    ]
    assert shown(searcher, "rights reserved") == ["Compost Ltd. All rights reserved."]


def test_fragments_cover_words_that_are_far_apart(searcher):
    assert {text.split()[0] for text in shown(searcher, "heap mulch")} == {"Mulch", "Turn"}


def test_a_page_that_matches_by_its_title_alone_shows_its_first_paragraph(searcher):
    hit = searcher.search("handbook").hits[0]
    assert hit.title_highlights == ((0, 8),)
    assert hit.fragments[0].text.startswith("Plain words fill")


@pytest.mark.parametrize(
    ("query", "link", "section"),
    [
        ("flywheel", "/manual#fine%20tuning", "Tuning"),
        ("gearbox", "/manual", "Manual"),
        ("install", "/manual#install", "Install"),
        ("clutch", "/manual#Car.clutch", "Tuning"),
    ],
)
def test_a_hit_links_to_its_best_section(searcher, query, link, section):
    hit = searcher.search(query).hits[0]
    assert (hit.link, hit.section) == (SITE + link, section)


def test_a_long_paragraph_is_cut_at_sentences():
    text = "Nothing to see here at all. " * 30 + "At last the heron came. " + "Then more of the same. " * 30
    (fragment,) = snippet("heron", text=text).fragments
    assert "At last the heron came." in fragment.text
    assert fragment.text[0].isupper()
    assert fragment.text.endswith("same.")
    assert (fragment.cut_before, fragment.cut_after) == (False, False)


def test_an_endless_sentence_is_cut_at_words():
    (fragment,) = snippet("heron", text="marsh " * 200 + "heron " + "marsh " * 200).fragments
    assert set(fragment.text.split()) == {"marsh", "heron"}
    assert (len(fragment.text) < 250, fragment.cut_before, fragment.cut_after) == (True, True, True)


def test_a_defined_term_is_shown_with_its_meaning(searcher):
    assert shown(searcher, "clutch") == ["clutch()", "Parts the engine from the wheels."]


def test_a_phrase_is_marked_only_where_it_is_whole():
    (fragment,) = snippet('"grey heron"', text="A grey day, a Grey heron, grey herons.").fragments
    assert fragment.highlights == ((14, 24),)


def test_a_match_in_a_pdf_links_to_its_page():
    pages = (Section(0, "Page 1", "page=1"), Section(6, "Page 2", "page=2"))
    assert snippet("heron", text="marsh\nheron", sections=pages).anchor == "page=2"
