import pytest

from tests.index.backends import SITE

SHOP = "https://shop.example.org:8443/kite"


def paths(results):
    return [hit.url.removeprefix(SITE) for hit in results.hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("red kite", ["/kite", "/toys"]),
        ('"red" "sparrowhawk"', []),
        ('"red kite"', ["/kite"]),
        ("“red kite", ["/kite"]),
        ("kite -ball", ["/kite", SHOP]),
        ('kite -"box kite" -title:toys', ["/kite"]),
        ("title:kites", ["/kite"]),
        ("ball OR sparrowhawk", ["/birds/hawk", "/toys"]),
        ('kite soars OR "a box"', ["/kite", SHOP]),
        ("kite site:example.org", [SHOP]),
        ("kite site:SHOP.example.org:8443", [SHOP]),
        ("kite site:ample.org", []),
        ("kite -site:example.com", [SHOP]),
        ("site:https://example.com/birds", ["/birds/hawk"]),
        ("site:example.org OR site:example.com/birds", ["/birds/hawk", SHOP]),
        ("kite site:example.org OR site:example.com/toys red", ["/toys"]),
        ("lang:fr OR lang:ru", ["/fr", "/ru"]),
        ("site:example.com/shop -pine", ["/shop/oak-table"]),
        ('site:example.com/shop -"oak legs"', ["/shop/oak-table"]),
        ("site:example.com/shop -title:oak", ["/shop/all"]),
        ("lang:de -haus", ["/de/half"]),
        ("-site:example.com", [SHOP]),
        ("-site:example.com -box", []),
        ("lang:de-AT kinder", ["/de"]),
        ("lang:fr kinder", []),
        ("to be or not to be", ["/about"]),
    ],
)
def test_operators_narrow_and_widen_the_matches(searcher, query, expected):
    results = searcher.search(query)
    assert (sorted(paths(results)), results.total) == (expected, len(expected))


@pytest.mark.parametrize(
    ("query", "path", "marked"),
    [
        ("awaked", "/en", "awake"),
        ("CAFE", "/en", "café"),
        ("wide", "/en", "ｗｉｄｅ"),
        ("ＦＩＳＨ", "/en", "ﬁsh"),
        ("strasse", "/en", "Straße"),
        ("haus", "/de", "Häusern"),
        ("cheval", "/fr", "chevaux"),
        ("precedente", "/fr", "précédente"),
        ("книга", "/ru", "книги"),
        ("مكتبة", "/ar", "المكتبة"),
        ("图书馆", "/zh", "图书馆"),
        ("天去图", "/zh", "天去图"),
        ("ﾗｰﾒﾝ", "/ja", "ラーメン"),
        ("도서관", "/ko", "도서관"),
        ("हिन्दी", "/hi", "हिन्दी"),
        ("ห้องสมุด", "/th", "ห้องสมุด"),
        ("c++", "/cpp", "C++"),
        ("C#", "/cs", "C#"),
        ("has_table_privilege", "/names", "has_table_privilege"),
        ("don't", "/names", "don’t"),
        ("->>", "/names", "->>"),
        ("-DNO_THREADS", "/flags", "DNO_THREADS"),
    ],
)
def test_a_word_is_found_and_marked_however_it_is_spelled(searcher, query, path, marked):
    results = searcher.search(query, exact=True)
    assert paths(results) == [path]
    assert marked in [text for part in results.hits[0].fragments for text, match in part.pieces() if match]


def test_an_excluded_title_alone_lists_all_other_pages(searcher):
    others = set(searcher.matching_urls("-title:kite"))
    assert f"{SITE}/kite" not in others
    assert len(others) == searcher.index.counts().searchable - 1


def test_a_stem_of_one_language_does_not_match_another(searcher):
    assert paths(searcher.search("farmern", exact=True)) == []  # German for "farm"


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("os.path.join", "/names"),
        ("a+(b+7)", "/names"),
        ("--dry-run option", "/flags"),
        ("how do I restore my database", "/backups"),
        ("restore a corrupted database from yesterday's dump", "/backups"),
        ("where is my dump kept for winter", "/backups"),
        ("请问你们今天去图书馆吗", "/zh"),
        ("bicycle repair", "/bicycle"),
        ("oak desk", "/shop/oak-table"),
        ("desks", "/shop/all"),
        ("sourdough starter", "/blog/sourdough"),
    ],
)
def test_the_right_page_comes_first(searcher, query, first):
    assert paths(searcher.search(query, exact=True))[0] == first
