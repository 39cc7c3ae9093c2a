import pytest

from searchcrawler.analysis.language import codes_for, language_of
from searchcrawler.extract.page import Page

GERMAN = (
    "Die Kinder spielen vor den Häusern, und es ist schon spät. Ihre Eltern rufen sie zum Abendessen, "
    "aber niemand möchte nach Hause gehen, solange die Sonne noch über den Dächern der kleinen Stadt steht."
)
RUSSIAN = (
    "Дети играют у дома, и уже поздно, но они не уходят. Родители зовут их ужинать, пока солнце ещё не село."
)
MENU = "Skip to the content\nSign in with the account that you have\nThis is the footer and you can read it\n"


def language(text, lang="", **more):
    return language_of(Page(url="https://example.com/", text=text, lang=lang, **more))


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("The children play in front of the houses, and it is late.", "en"),
        ("Die Kinder spielen vor den Häusern, und es ist schon spät geworden.", "de"),
        ("Les enfants jouent devant la maison et il est déjà tard pour eux.", "fr"),
        ("Dzieci bawią się przed domem, chociaż jest już późno i zaczyna padać deszcz.", "pl"),
        ("Děti si hrají před domem, přestože už je pozdě a začíná pršet čím dál víc.", "cs"),
        (
            "La biblioteca comunale è aperta tutti i giorni tranne il lunedì. "
            "In sala lettura si possono prendere giornali.",
            "it",
        ),
        (RUSSIAN, "ru"),
        ("Діти граються біля будинку, хоча вже пізно і починається дощ.", "uk"),
        ("הילדים משחקים לפני הבית, וכבר מאוחר.", "he"),
        ("बच्चे घर के सामने खेल रहे हैं और देर हो चुकी है।", "hi"),
        ("子供たちは家の前で遊んでいます。", "ja"),
        ("孩子们在房子前面玩。", "zh"),
        ("Run apt-get install postgresql-client でクライアントをインストールします。", "ja"),
    ],
)
def test_a_page_that_names_no_language_gets_that_of_its_text(text, lang):
    assert language(text) == lang


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Red kite",
        "\ud800",
        "die(code) des3 la_table",
        "x = os.path.join(a, b); y = x.split('/')[0]; z = {k: v for k, v in y}\n" * 30,
        "2024-05-17 12:00 404 /a/b\n" * 50,
    ],
)
def test_too_few_words_leave_the_language_unknown(text):
    assert language(text) == ""


def test_menus_do_not_count():
    assert language(MENU * 9 + GERMAN, main=((len(MENU) * 9, len(MENU) * 9 + len(GERMAN)),)) == "de"


def test_plain_evidence_overrules_only_the_english_of_a_template():
    assert [language(text, "en") for text in (GERMAN, RUSSIAN)] == ["de", "ru"]
    assert language(GERMAN[:70], "en") == "en"
    assert language(MENU * 3 + RUSSIAN, "en") == "en"
    assert [language(text, "it") for text in (GERMAN, MENU)] == ["it", "it"]


@pytest.mark.parametrize(
    ("declared", "asked"),
    [("iw", "he"), ("he", "iw"), ("in", "id"), ("nb", "no"), ("no", "nb-NO"), ("zh", "zh-Hant")],
)
def test_a_language_is_found_by_any_of_its_codes(declared, asked):
    assert language("", declared) in codes_for(asked)
    assert language("", "nn") not in codes_for("nb")
