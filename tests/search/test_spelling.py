import pytest
import wordfreq

from searchcrawler import Searcher
from searchcrawler.analysis.frequency import zipf
from tests.index.backends import BACK_ENDS, new_index, page

PAGES = {
    "/house": "<p>The founder and his wife built the house here. Reside on a planet of the Reds, with a bumpy road.",
    "/tools": "<p>Vacuum the tables to receive a separate report. Optimize mysql storage. Call set_user or sha3_256.",
    "/people": "<p>A letter from Karen to Marchetti about the drop zone.",
    "/de": '<html lang="de"><p>Der Garten liegt hinter der Bibliothek, bei den grünlichen Bäumen.',
    "/sw": '<html lang="sw"><p>Wanafunzi wanasoma vitabu kwenye maktaba.',
}


@pytest.fixture(scope="module", params=BACK_ENDS)
def index(request, tmp_path_factory):
    with new_index(request.param, tmp_path_factory.mktemp("spelling")) as index:
        index.put([page(path, html) for path, html in PAGES.items()])
        index.publish()
        yield index


def checked(index, query):
    results = Searcher(index).search(query)
    return results.corrected, results.suggested


@pytest.mark.parametrize(
    ("query", "corrected"),
    [
        ("lighthose", "lighthouse"),
        ("The ligthhuose -farm site:example.com", "The lighthouse -farm site:example.com"),
        ("keeper fomr", "keeper form"),
        ("has_tabel_privilege", "has_table_privilege"),
        ("has_table_privileges", "has_table_privilege"),
        ("интресные", "интересные"),
        ("form", "form"),
        ("farms", "farms"),
        ('"lighthose"', '"lighthose"'),
        ("xylophone", "xylophone"),
    ],
)
def test_only_a_word_that_occurs_nowhere_is_corrected(searcher, query, corrected):
    results = searcher.search(query)
    assert (results.query, results.corrected) == (query, corrected if corrected != query else None)
    assert results.hits == searcher.search(corrected, exact=True).hits


def test_correction_can_be_turned_off(searcher):
    results = searcher.search("lighthose", exact=True)
    assert (results.corrected, results.total) == (None, 0)


@pytest.mark.parametrize(
    "query",
    [
        "horse", "plane", "wifi", "where's", "resize", "optimise",  # words that the site lacks
        "redis", "numpy", "mysqld", "Karin", "letter to Marchetto", "DRP",  # names
        "Wer", "Karten", "grünlichem", "wanasema",  # in other languages
        "get_user", "sha3_224",
    ],
)  # fmt: skip
def test_a_right_word_is_never_replaced(index, query):
    assert Searcher(index).search(query).corrected is None


@pytest.mark.parametrize(
    ("query", "typo", "meant"),
    [
        ("vaccum", "vaccum", "vacuum"),
        ("recieve", "recieve", "receive"),
        ("seperate", "seperate", "separate"),
        ("How can a horse use less sotrage on this plane?", "sotrage", "storage"),
        ("drp zone", "drp", "drop"),
        ("Bilbiothek", "Bilbiothek", "bibliothek"),
        ("wanafnuzi", "wanafnuzi", "wanafunzi"),
        ("set_uesr", "set_uesr", "set_user"),
    ],
)
def test_a_typo_is_corrected_and_the_rest_stays(index, query, typo, meant):
    assert Searcher(index).search(query).corrected == query.replace(typo, meant)


@pytest.mark.parametrize(
    ("word", "guess"), [("horse", "house"), ("wanasema", "wanasoma"), ("get_user", "set_user")]
)
def test_an_unsure_guess_is_offered(index, word, guess):
    assert checked(index, word) == (None, guess)


def test_nothing_is_offered_for_a_stop_word_or_a_common_word_of_a_question(index):
    assert checked(index, "Wer") == (None, None)
    assert checked(index, "who built the horse road") == (None, None)


def test_a_query_in_another_language_is_not_corrected(index):
    query = "kde najdu storaje pro moje tabulky"
    assert checked(index, "storaje") == ("storage", None)
    assert checked(index, query) == (None, None)


@pytest.mark.parametrize(
    ("word", "lang"),
    [("House", "en"), ("vaccum", "en"), ("lighthose", "en"), ("Straße", "de"), ("книги", "ru"), ("hus", "da"),
     ("ربّات", "ar"), ("İstanbul", "tr")],
)  # fmt: skip
def test_a_frequency_is_the_one_that_wordfreq_gives(word, lang):
    assert zipf(word, lang) == pytest.approx(wordfreq.zipf_frequency(word, lang), abs=0.011)
