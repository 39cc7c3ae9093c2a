"""How people type words, and how languages are written."""

import pytest

from searchcrawler import Searcher
from tests.index.backends import BACK_ENDS, SITE, new_index, page

PAGES = {
    "camel": "en Call loadOverdueLoans or parseHTTPHeader at dawn.",
    "script": "en JavaScript runs in the browser.",
    "cluster": "en Kubernetes schedules containers.",
    "hyphen": "en Send an e-mail to the co-op.",
    "joined": "en Your email reached the helpdesk.",
    "apart": "en The fire wall stands.",
    "contracted": "en The printer won't start.",
    "plain": "en The printer will start.",
    "de": "de Der Krankenversicherungsbeitrag für Äpfel steigt.",
    "de_apart": "de Der Antrag auf Urlaub. Aepfel sind frei.",
    "nl": "nl De fietsenstalling is gesloten.",
    "sv": "sv Sjukhusparkeringen är stängd.",
    "fr": "fr Les propriétés de l'horloge.",
    "fr_plain": "fr Des securites sans accents.",
    "he": "he הלכנו לעירייה ובספרייה",
    "fa": "fa كتابهاي قديمي ۱۳۹۸",
    "tr": "tr ANKARA'DAKİ IRMAK",
    "pl": "pl Rozmawiamy o bibliotekach.",
    "cs": "cs Mluvíme o knihovnách.",
    "id": "id Dia membacakan surat.",
    "hi": "hi लड़कियों ने पढ़ा",
    "sr": "sr Разговарамо о музејима.",
    "ko": "ko 고양이가 학교에서 놀았다.",
    "ru": "ru Установите пакеты. Repositories are mirrored.",
    "half": "en Not translated yet: настройки принтеров.",
    "ja": "ja 東京都のプリンターは故障です。",
    "ja_other": "ja これはその本の話です。",
    "zh": "zh 服务器的密码在哪里",
    "zh_other": "zh 我的猫在家",
    "ja_polite": "ja わかりません。ご注意ください。",
    "ja_noun": "ja そばの作り方とコンピュータ",
    "digits": "en Use base64Encode, getUserID and H.264 in the U.S.A. since version 12.",
    "both": "en The help desk can be an option. Don won a prize.",
    "fr_forms": "fr Le dernier train.",
    "pt": "pt Mais informações.",
    "tr_forms": "tr Yeni kullanıcıların listesi",
    "he_short": 'he הגן של צה"ל',
    "ar": "ar والمدرسة قريبة",
    "fa_parts": "fa دانش\u200cآموز",
    "ko_short": "ko 책이 많다.",
    "th": "th ราคาของน้ำมันในตลาด",
    "th_other": "th บ้านของฉันอยู่ในเมือง",
}


@pytest.fixture(scope="module", params=BACK_ENDS)
def searcher(request, tmp_path_factory):
    with new_index(request.param, tmp_path_factory.mktemp("home")) as index:
        index.put(
            [page(f"/{name}", f'<html lang="{text[:2]}"><p>{text[3:]}') for name, text in PAGES.items()]
        )
        index.publish()
        yield Searcher(index)


def marks(results):
    return {
        hit.url.removeprefix(f"{SITE}/"): " ".join(
            text for fragment in hit.fragments for text, is_match in fragment.pieces() if is_match
        )
        for hit in results.hits
    }


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("overdue loan", {"camel": "loadOverdueLoans"}),
        ("OverdueLoans", {"camel": "loadOverdueLoans"}),
        ("http header", {"camel": "parseHTTPHeader"}),
        ("browser -java", {"script": "browser"}),
        ("kuber", {"cluster": "Kubernetes"}),
        ("ku* contain*", {"cluster": "Kubernetes containers"}),
        ("kubernete*", {"cluster": "Kubernetes"}),
        ("schedules -kube*", {}),
        ('"kuber"', {}),
        ("email", {"hyphen": "e-mail", "joined": "email"}),
        ("e-mail", {"hyphen": "e-mail", "joined": "email"}),
        ("help desk", {"joined": "helpdesk", "both": "help desk"}),
        ("helpdesk", {"joined": "helpdesk", "both": "help desk"}),
        ("firewall", {"apart": "fire wall"}),
        ("printer wont", {"contracted": "printer won't"}),
        ("versicherungen", {"de": "Krankenversicherungsbeitrag"}),
        ("Beiträge", {"de": "Krankenversicherungsbeitrag"}),
        ("Krankenversicherungsfall", {}),
        ("Versichbeitra", {}),
        ("Urlaubsantrag", {"de_apart": "Antrag Urlaub"}),
        ("äpfel", {"de": "Äpfel", "de_apart": "Aepfel"}),
        ("stalling", {"nl": "fietsenstalling"}),
        ("parkering", {"sv": "Sjukhusparkeringen"}),
        ("propriete", {"fr": "propriétés"}),
        ("sécurité", {"fr_plain": "securites"}),
        ("d’horloge", {"fr": "horloge"}),
        ("עירייה", {"he": "לעירייה"}),
        ("הספרייה", {"he": "ובספרייה"}),
        ("کتاب 1398", {"fa": "كتابهاي ۱۳۹۸"}),
        ("Ankara'nın ırmak", {"tr": "ANKARA IRMAK"}),
        ("biblioteka", {"pl": "bibliotekach"}),
        ("knihovna", {"cs": "knihovnách"}),
        ("baca", {"id": "membacakan"}),
        ("लड़की", {"hi": "लड़कियों"}),
        ("музеј", {"sr": "музејима"}),
        ("학교는 고양이를", {"ko": "고양이 학교"}),
        ("repository mirror", {"ru": "Repositories mirrored"}),
        ("настройка принтера", {"half": "настройки принтеров"}),
        ("プリンターの故障はなぜですか", {"ja": "プリンター 故障"}),
        ("プリンターを予約できません", {"ja": "プリンター"}),
        ("プリンターだけ見てください", {"ja": "プリンター"}),
        ("そば 作り方", {"ja_noun": "そば 作り方"}),
        ("密码也很在", {"zh": "密码"}),
        ("encode userid", {"digits": "base64Encode getUserID"}),
        ("get_user_id", {"digits": "getUserID"}),
        ("h264 usa", {"digits": "H.264 U.S.A"}),
        ("bean", {}),
        ("brow zebra", {"script": "browser"}),
        ("print zebra", {}),
        ("1 2", {}),
        ("won't", {"contracted": "won't"}),
        ("what is kube", {"cluster": "Kubernetes"}),
        ("kuber OR firewall", {"cluster": "Kubernetes", "apart": "fire wall"}),
        ("derniere", {"fr_forms": "dernier"}),
        ("informacao", {"pt": "informações"}),
        ("KULLANICILAR", {"tr_forms": "kullanıcıların"}),
        ("גן צהל", {"he_short": 'הגן צה"ל'}),
        ('צה"ל', {"he_short": 'צה"ל'}),
        ("مدرسة", {"ar": "والمدرسة"}),
        ("آموز", {"fa_parts": "دانش\u200cآموز"}),
        ("책은", {"ko_short": "책"}),
        ("コンピューター", {"ja_noun": "コンピュータ"}),
        ("e-mail OR zebra", {"hyphen": "e-mail", "joined": "email"}),
        ("京都", {"ja": "京都"}),
        ("服务器的密码是什么", {"zh": "服务器 密码"}),
        ("ราคาของน้ำมันคืออะไร", {"th": "ราคา น้ำมัน"}),
    ],
)
def test_a_word_is_found_and_marked_in_its_other_shapes(searcher, query, expected):
    results = searcher.search(query)
    assert (marks(results), results.corrected) == (expected, None)


def test_an_exact_search_neither_joins_nor_splits_nor_completes(searcher):
    assert [searcher.search(query, exact=True).total for query in ("kuber netes", "firewall", "kuber")] == [
        0
    ] * 3


def test_a_watch_matches_whole_words_only(searcher):
    assert [list(searcher.matching_urls(query)) for query in ("java", "versicherung")] == [[], []]


def test_the_word_as_typed_ranks_above_its_other_shapes(searcher_of):
    searcher = searcher_of(
        plain='<html lang="es"><title>Cana</title><h1>Cana</h1><p>Una cana es un pelo. Otra cana.',
        accented='<html lang="es"><title>Pesca</title><p>Se pesca con caña.',
        side='<html lang="fr"><p>Le côté et le côté.',
        coast='<html lang="fr"><p>La côte.',
        bare='<html lang="fr"><p>La cote.',
        cat='<html lang="ko"><p>고양이가 잔다',
        city='<html lang="ko"><p>고양 시청',
        camel="<title>JavaScript</title><p>JavaScript and more JavaScript.",
        whole="<title>Islands</title><p>Java is one.",
    )
    assert list(marks(searcher.search("caña"))) == ["accented", "plain"]
    assert list(marks(searcher.search("cana"))) == ["plain", "accented"]
    assert list(marks(searcher.search("côte"))) == ["coast", "side", "bare"]
    assert next(iter(marks(searcher.search("cote")))) == "bare"
    assert list(marks(searcher.search("고양이"))) == ["cat", "city"]
    assert list(marks(searcher.search("java"))) == ["whole", "camel"]


def test_a_name_is_the_same_together_or_apart(searcher_of):
    searcher = searcher_of(
        named="<title>Changelog</title><h1>Changelog</h1><p>Version 2 is out.",
        both="<title>Rotation</title><p>Each log is kept for a week. You can change that.",
        ja='<html lang="ja"><title>東京都の図書館</title><p>本',
    )
    assert list(marks(searcher.search("change log"))) == ["named", "both"]
    assert [list(marks(searcher.search(query))) for query in ("title:change*", "title:京都")] == [
        ["named"],
        ["ja"],
    ]


def test_a_typed_footnote_mark_is_no_part_of_its_word(searcher_of):
    searcher = searcher_of(a="<p>The harvest¹² covers 3 km².</p>")
    (hit,) = searcher.search('"harvest covers"', exact=True).hits
    assert hit.fragments[0].highlights
    assert searcher.search("km2", exact=True).total == 1
