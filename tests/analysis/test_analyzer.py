import pytest
import Stemmer

from searchcrawler.analysis import analyzer as analysis
from searchcrawler.analysis import labels, stemmers
from searchcrawler.analysis.analyzer import analyzer_for
from searchcrawler.extract.page import Page
from searchcrawler.index.interface import Signals
from searchcrawler.index.schema import values_of

ENGLISH = analyzer_for("en")


def field(name, text, lang="", **page):
    return (
        values_of(Page(url="https://example.com/", text=text, lang=lang, **page), Signals())[name]
        .replace(",", "")
        .split()
    )


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("Crème BRÛLÉE cafe\u0301", "creme brulee cafe"),
        ("Ｆｕｌｌ ﬁsh Straße smørrebrød İstanbul", "full fish strasse smorrebrod istanbul"),
        ("don’t don't", "don t don t"),
        ("hy\u00adphen Acme™", "hyphen acme"),
        ("C++ c# F#, count++ page#top", "c++ c# f# count page top"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("用Python写", "用 python 写"),
        ("Ёлка мой ΟΔΌΣ", "елка мой οδοσ"),
    ],
)
def test_spellings_of_one_word_have_one_form(text, forms):
    assert field("forms", text) == forms.split()


def test_identifiers_keep_their_punctuation():
    text = "Call os.path.join(), (std::vector) --dry-run ->> a.b_c plain."
    assert field("identifiers", text) == ["os.path.join", "std::vector", "--dry-run", "->>", "a.b_c", "b_c"]


@pytest.mark.parametrize("lang", sorted(stemmers.BY_LANGUAGE))
def test_every_listed_language_has_a_stemmer_that_keeps_each_word(lang):
    assert len(field("main", "s ة ் houses", lang)) == 4


def test_text_outside_the_main_text_is_indexed_apart():
    text = "menu\nbody\nfoot"
    assert [field(name, text, main=((5, 9),)) for name in ("main", "boilerplate", "forms")] == [
        ["bodi"],
        ["menu", "foot"],
        ["menu", "body", "foot"],
    ]


@pytest.mark.parametrize(
    ("labels_of", "name", "query"),
    [
        (labels.of_heading, "4.2. Tyre repairs", "repair tyres"),
        (labels.of_heading, "Oak table | Example Shop", "oak table"),
        (labels.of_title, "apt-get(8) - Manuals", "apt get"),
        (labels.of_title, "systemd-run(1)", "run"),
        (labels.of_title, "std::vector::size", "vector size"),
        (labels.of_term, "open(file, mode)", "open"),
        (labels.of_term, "-v, --verbose", "--verbose"),
        (labels.of_id, "shop.Cart.add", "Cart add"),
    ],
)
def test_a_name_is_found_without_its_trimmings(labels_of, name, query):
    assert ENGLISH.label(query) in labels_of(name, ENGLISH)


def test_the_token_cache_is_emptied_past_a_limit(monkeypatch):
    monkeypatch.setattr(analysis, "_MAX_CACHED_CHUNKS", 50)
    for batch in range(10):
        assert len(ENGLISH.tokens(" ".join(f"w{batch}x{n}" for n in range(40)))) == 40
    assert len(ENGLISH) <= 90


def test_every_language_that_snowball_stems_is_stemmed():
    assert set(Stemmer.algorithms()) - set(stemmers.BY_LANGUAGE.values()) == {"porter", "dutch_porter"}
