from hypothesis import example, given, settings
from hypothesis import strategies as st

from searchcrawler.analysis.analyzer import analyzer_for
from searchcrawler.extract.page import Page
from searchcrawler.index.interface import Signals
from searchcrawler.index.schema import values_of
from searchcrawler.search.analyzed_query import analyze
from searchcrawler.search.query import parse
from searchcrawler.search.snippets import snippet_of

SYNTAX = [
    '"',
    "-",
    "--",
    " ",
    " ",
    " OR ",
    "site:",
    "title:",
    "lang:",
    "type:",
    "after:",
    "2024",
    "sort:date",
    "/",
    "*",
    "\\",
    "_",
    ".",
    "\x00",
    "\n",
]
WORDS = [
    "kite",
    "the",
    "Häusern",
    "e\u0301",
    "İß",
    "ﬁ",
    "ｗ",
    "图书",
    "हिन्दी",
    "c++",
    "🌊",
    "\u00ad",
    "½",
    "ǅ",
]
texts = st.lists(st.sampled_from(SYNTAX + WORDS) | st.text(max_size=5), max_size=12).map("".join)
seeded = settings(derandomize=True, database=None, deadline=None)


@settings(seeded, max_examples=100)
@given(texts)
@example("\udcff kite")
@example("site:example.com/" + "é" * 900)
@example("x" * 5000)
@example("kite " + " ".join(f"-w{n}es" for n in range(150)))
@example(" ".join(f'"{"a " * n}w{n}"' for n in range(40)))
@example(" ".join(f"{letter}{other}ations" for letter in "abcdefgh" for other in "aeioulr"))
def test_no_query_text_can_crash_a_search(searcher, query):
    results = searcher.search(query, count_sites=True)
    assert len(results.hits) == min(results.total, 10)
    assert sum(results.sites.values()) == results.total
    assert all(len(suggestion) >= 2 for suggestion in searcher.suggest(query))


@settings(seeded, max_examples=400)
@given(
    texts,
    texts,
    st.sampled_from(["Herons", "héron", "ＨＥＲＯＮ", "he\u00adron", "he\u0301ron"]),
    st.integers(0, 60),
)
def test_a_highlight_lands_on_its_word_whatever_surrounds_it(before, after, word, padding):
    text = f"{before * padding} {word} {after * padding}"
    (fragment,) = snippet_of(
        Page(url="https://example.com/", text=text), analyze(parse("heron"), "english")
    ).fragments
    assert [fragment.text[start:end] for start, end in fragment.highlights] == [word]


@settings(seeded, max_examples=400)
@given(texts, texts, st.sampled_from(["en", "de", "ar", "tr"]))
def test_highlights_are_in_order_and_inside_their_fragment(query, other, lang):
    page = Page(url="https://example.com/", text=f"{other} {query} {other}\n" * 3, lang=lang)
    assert values_of(page, Signals())["url"] == page.url
    fragments = snippet_of(page, analyze(parse(query), analyzer_for(lang).stemmer)).fragments
    assert len(fragments) <= 3
    for fragment in fragments:
        edges = [edge for span in fragment.highlights for edge in span]
        assert edges == sorted(set(edges))
        assert all(0 <= edge <= len(fragment.text) for edge in edges)
        assert fragment.text in page.text.replace("\n", " ")
