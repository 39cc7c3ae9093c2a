import random

import pytest

from searchcrawler.errors import BadFilter
from tests.index.backends import SITE, page


def owl(path, text="", **changes):
    return page(path, f"<p>owl {text} {path.encode().hex()}", **changes)


def facets(searcher, query="owl", **options):
    found = searcher.search(query, count_facets=True, **options).facets
    return {facet.name: [(value.label, value.count) for value in facet.values] for facet in found}


def urls(searcher, query="owl", **options):
    return [hit.url.removeprefix(SITE) for hit in searcher.search(query, **options).hits]


def test_a_facet_appears_only_where_it_divides_the_hits(linked):
    searcher = linked(
        [
            owl(
                "/a", "barn", lang="en", date="2024-05-17", fields={"Author": ("Noor Khan",), "shop": ("x",)}
            ),
            owl(
                "/b", "barn", lang="en", date="2024-06-01", fields={"Author": ("Noor Khan",), "shop": ("x",)}
            ),
            owl("/c", lang="de", date="2021-01-01", type="pdf", fields={"shop": ("x",)}),
        ]
    )
    assert facets(searcher) == {
        "type": [("Web page", 2), ("PDF", 1)],
        "language": [("English", 2), ("Deutsch", 1)],
        "date": [("2024", 2), ("2021", 1)],
        "author": [("Noor Khan", 2)],
    }
    assert facets(searcher, "barn") == {"date": [("June 2024", 1), ("May 2024", 1)]}
    assert facets(searcher, "wren") == facets(searcher, "") == {}
    assert searcher.search("owl").facets is None


def test_sections_lead_down_from_what_the_hits_share_under_the_sites_own_names(linked):
    paths = ["api/a", "api/b", "getting-started/one/a", "getting-started/one/b", "getting-started/two/a"]
    searcher = linked(
        [
            *(owl(f"/docs/{path}") for path in paths),
            page("/docs/api/index.html", "<title>Reference</title>All of it"),
            owl("https://shop.example.com/docs/api/a"),
        ]
    )
    assert facets(searcher) == {"site": [("example.com", 5), ("shop.example.com", 1)]}
    assert facets(searcher, site="example.com") == {"section": [("Getting started", 3), ("Reference", 2)]}
    assert facets(searcher, filters=["site:example.com/", "site:example.com/docs/getting-started/"]) == {
        "site": [("example.com", 3), ("shop.example.com", 1)],
        "section": [("Getting started", 3), ("One", 2), ("Two", 1), ("Reference", 2)],
    }


def test_a_facets_other_values_take_the_place_of_the_chosen_one(linked):
    days = ["2023-01-01", "2024-05-01", "2024-06-01", "2024-06-02"]
    tags = [("b",), ("a", "b"), ("a",), ("b",)]
    searcher = linked(
        [owl(f"/{day}", date=day, fields={"tag": its}) for day, its in zip(days, tags, strict=True)]
    )

    def offered(*chosen):
        found = searcher.search("owl", filters=chosen, count_facets=True).facets
        return [
            (one.label, one.count, *one.replaces)
            for facet in found
            for one in facet.values
            if not one.is_selected
        ]

    year = "after:2024 before:2025"
    assert offered(year, "tag:A") == [("June 2024", 1), ("May 2024", 1), ("b", 2, "tag:A")]
    assert offered(year, "tag:b")[2:] == [("2023", 1, year), ("a", 2, "tag:b")]


def test_the_owners_facets_keep_their_order_when_one_is_chosen(linked):
    searcher = linked(
        [owl(f"/{n}", fields={"author": (f"A{n % 2}",), "tag": (f"T{n // 4}",)}) for n in range(8)]
    )
    assert list(facets(searcher)) == list(facets(searcher, filters=["tag:T0"])) == ["author", "tag"]


def test_folders_that_repeat_the_date_are_neither_sections_nor_breadcrumbs(linked):
    days = ["2023-01-05", "2023-02-06", "2024-05-17", "2024-05-18"]
    posts = [owl(f"/blog/{day.replace('-', '/')}/post/", date=day) for day in days]
    searcher = linked([*posts, *(owl(f"/talks/{year}/{n}", "barn") for year in (2019, 2020) for n in "ab")])
    assert facets(searcher, "owl -barn") == {"date": [("2024", 2), ("2023", 2)]}
    assert {hit.breadcrumbs for hit in searcher.search("owl -barn").hits} == {("Blog",)}
    assert facets(searcher, "barn") == {"section": [("2019", 2), ("2020", 2)]}


@pytest.mark.parametrize("english", ["/en", ""])
def test_where_each_language_has_a_folder_the_sections_are_those_in_the_readers(linked, english):
    paths = [f"/{section}/{n}" for section in ("docs", "blog") for n in "ab"]
    searcher = linked(
        [
            *(owl(english + path, lang="en") for path in paths),
            *(owl("/de" + path, lang="de") for path in paths),
            *(owl(f"/api/{n}", lang="en") for n in "ab"),
        ]
    )
    for languages, folder in ((["de-CH", "en"], "/de"), (["en", "de"], english), (["ja"], english)):
        sections = searcher.search("owl", languages=languages, count_facets=True).facets[0]
        assert {one.filter.removeprefix("site:example.com") for one in sections.values} == {
            f"{folder}/docs/",
            f"{folder}/blog/",
            "/api/",
        }


def test_a_year_counts_all_its_pages_however_many_months_the_hits_span(linked):
    days = [f"{year}-{month:02}-01" for year in range(1975, 2020) for month in range(1, 13)]
    searcher = linked([owl(f"/{day}", date=day) for day in days])
    assert facets(searcher)["date"] == [(str(year), 12) for year in range(2019, 1989, -1)]


def test_suggestions_find_something_within_the_site_and_the_filters(linked):
    searcher = linked(
        [
            owl("/a/1", "vacuum 図書館"),
            owl("/b/1", "vacancy 図書室"),
            owl("https://shop.example.com/b/1", "vacation", type="pdf"),
        ]
    )
    assert searcher.suggest("vac", site="example.com") == ["vacancy", "vacuum"]
    assert searcher.suggest("owl vac", site="example.com/b/") == ["owl vacancy"]
    assert searcher.suggest("vac", filters=["type:pdf", "sort:date"]) == ["vacation"]
    assert searcher.suggest("vac", site="example.com", filters=["type:pdf"]) == []
    assert "図書館" in {*searcher.suggest("図書")} - {*searcher.suggest("図書", site="example.com/b/")}


def test_a_field_with_a_value_for_each_page_is_no_facet(linked):
    searcher = linked(
        [owl(f"/{n}", fields={"isbn": (str(max(n, 1)),), "shelf": (f"S{n % 2}",)}) for n in range(40)]
    )
    assert facets(searcher) == {"shelf": [("S0", 20), ("S1", 20)]}


def test_a_selected_filter_stays_though_nothing_is_left(linked):
    searcher = linked([owl("/a")])
    chosen = ["type:pdf", "-lang:de", "after:2024 before:2025", "before:2020", "sort:date"]
    found = searcher.search("owl", filters=chosen, count_facets=True).facets
    assert [
        (value.label, value.filter, value.count, value.is_selected) for one in found for value in one.values
    ] == [
        ("PDF", "type:pdf", 0, True),
        ("Not Deutsch", "-lang:de", 0, True),
        ("2024", "after:2024 before:2025", 0, True),
        ("Before 2020", "before:2020", 0, True),
    ]


def test_each_filter_narrows_the_others_and_the_querys_own(linked):
    searcher = linked(
        [owl("/a", type="pdf", date="2020-01-01"), owl("/b", type="md", date="2024-01-01"), owl("/c")]
    )
    assert sorted(urls(searcher, filters=["type:pdf type:md"])) == ["/a", "/b"]
    assert urls(searcher, filters=["type:pdf", "type:md"]) == []
    assert urls(searcher, "owl type:pdf type:md", filters=["-type:md", ""]) == ["/a"]
    assert urls(searcher, "", filters=["type:md"]) == ["/b"]
    assert urls(searcher, filters=["sort:date"]) == ["/b", "/a", "/c"]


def test_filters_hold_when_the_query_is_corrected_completed_or_loosened(linked):
    searcher = linked([owl("/a/x", "lighthouse keeper"), owl("/b/x", "lighthouse"), owl("/b/y", "keepsake")])
    for narrowed in ({"site": "example.com/b/"}, {"filters": ["site:example.com/b/"]}):
        assert urls(searcher, "ligthhouse", **narrowed) == ["/b/x"]
        assert urls(searcher, "lighthouse keeper", **narrowed) == ["/b/x"]
        assert urls(searcher, "ke", typing=True, **narrowed) == ["/b/y"]


@pytest.mark.parametrize(
    "bad",
    ["pdf", "colour:red", "type:", "after:lunch", "sort:size", "type:pdf owl", "title:owl", "-owl", '""'],
)
def test_a_bad_filter_is_a_clear_error(searcher, bad):
    for ask in (searcher.search, searcher.suggest):
        with pytest.raises(BadFilter, match="is not a filter"):
            ask("kite", filters=[bad])


def test_too_many_filters_are_refused_and_a_site_that_is_none_has_no_hits(searcher):
    with pytest.raises(BadFilter, match="can have 16 filters"):
        searcher.search("kite", filters=[f"-site:{n}.example" for n in range(17)])
    for site in ("two words", "[", "/", "\udcff", "example.com/none/"):
        assert searcher.search("kite", site=site).total == 0


VALUES = [
    "Noor Khan",
    "NOOR KHAN",
    'the "best" one',
    "«été»",
    "東京：本店",
    "a=b",
    "-5",
    "//x",
    '"',
    'ס"מ',
    "OR",
    "x" * 200,
]
HOSTS = [SITE, "http://example.com", "https://shop.example.com", "http://example.com:443", "http://[::1]:81"]
FOLDERS = ["", "a/", "A/", "a/b/", "a/c%20d/", "%E6%9D%B1/", "a//", "x:y/", "a/b.c/"]


def random_pages(rng):
    """Each has some duplicates, or some translations."""
    for number in range(40):
        kind = {
            "date": rng.choice(["", "2024-05-17", "2024-12-31T23:59:59Z", "2025-01-01", "0800-01-01"]),
            "fields": {"Tag": tuple(rng.sample(VALUES, 2))},
        }
        urls = [
            f"{rng.choice(HOSTS)}/{rng.choice(FOLDERS)}{number}-{n}" for n in range(rng.choice([1, 2, 4]))
        ]
        languages = dict(zip(rng.sample(["en", "de", "no", "nb", "nn"], len(urls)), urls, strict=True))
        links = "".join(f'<link rel=alternate hreflang={tag} href="{url}">' for tag, url in languages.items())
        texts = rng.sample(["barn", "snowy", "barn snowy"], rng.choice([1, 2]))
        for lang, url in languages.items():
            html = f"{links * (number % 2)}<p>owl {rng.choice(texts)} n{number}"
            yield page(url, html, lang=lang, type=rng.choice(["html", "htm", "pdf"]), **kind)


def choosing(value, chosen):
    return [*(one for one in chosen if one not in value.replaces), value.filter]


@pytest.mark.parametrize("seed", [0])
def test_each_count_is_the_total_that_its_filter_gives(linked, seed):
    rng = random.Random(seed)
    searcher = linked(list(random_pages(rng)))
    seen = set()
    for query, chosen in (("owl", []), ("barn snowy", []), ("where is the barn owl", ["site:example.com/"])):
        for _ in range(3):
            results = searcher.search(query, filters=chosen, count_facets=True, per_page=100)
            assert results.total == len(results.hits)
            assert (
                results.total == searcher.search(query, filters=[*chosen, "sort:date"]).total
                or "where" in query
            )
            offered = []
            for facet in results.facets:
                others = [value for value in facet.values if not value.is_selected]
                narrower = [value.count for value in others if not value.replaces]
                assert not narrower or min(narrower) < results.total
                offered += others
                seen.add(facet.name)
            assert {one.filter for facet in results.facets for one in facet.values if one.is_selected} == {
                *chosen
            }
            for value in offered:
                assert (
                    0
                    < value.count
                    == searcher.search(query, filters=choosing(value, chosen), per_page=1).total
                )
            chosen = choosing(rng.choice(offered), chosen) if offered else chosen
    assert seen == {"site", "section", "type", "language", "date", "tag"}
