"""The pages that the owner puts first."""

import pytest

from tests.index.backends import BACK_ENDS, SITE, new_index
from tests.search.tuned import Tuned

OTHER = "https://other.example.org"
RULES = "<title>Rules</title><p>What the firm pays for, and what it does not.</p>"
PAGES = {
    "/claims/": "<title>Claims</title><p>Send receipts by Friday.</p>",
    "/rules": RULES,
    "/print/rules": RULES,
    f"{OTHER}/rules": RULES,
    "/marking": "<title>Exams</title><p>Marking takes a week.</p>",
    "/caf%C3%A9": "<title>Coffee</title><p>Open daily.</p>",
    **{
        f"/news/{n}": f'<title>Expenses {n}</title><meta name="date" content="202{n}-01-01"><p>Expenses rose {n}.</p>'
        for n in range(5)
    },
}
REDIRECTS = [
    (f"{SITE}/older", f"{SITE}/old"),
    (f"{SITE}/old", f"{SITE}/claims/"),
    (f"{SITE}/loop", f"{SITE}/loop"),
]


@pytest.fixture(scope="module", params=BACK_ENDS)
def site(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pins")
    with new_index(request.param, folder) as index:
        yield Tuned(index, folder).put(PAGES, REDIRECTS)


def test_pins_come_first_in_order_and_once_over_all_pages_of_results(site):
    site.set()
    plain = site.paths("expenses")
    site.set(expenses=["/claims/", plain[-1], "/claims/", "/rules"])
    pages = [site.search("expenses", per_page=2, page=n) for n in (1, 2, 3, 4)]
    hits = [(hit.url.removeprefix(SITE), hit.pinned) for results in pages for hit in results.hits]
    assert hits == [
        ("/claims/", True),
        (plain[-1], True),
        ("/rules", True),
        *((one, False) for one in plain[:-1]),
    ]
    assert {(results.total, results.pages) for results in pages} == {(7, 4)}
    assert pages[0].hits[0].fragments[0].text == "Send receipts by Friday."


@pytest.mark.parametrize(
    ("pinned", "query"),
    [
        ("expenses", "  EXPENSE "),
        ("Expense Claim", "expenses   claims"),
        ("Wi-Fi", "wifi"),
        ("login", "log in"),
        ("congé", "conge"),
        ("报销 流程", "报销流程"),
        ("how do I get paid?", "How do I get paid"),
        ("C++", "c++"),
        ("expenses", "expneses"),
        ("expenses", "costs"),
    ],
)
def test_a_pin_holds_however_its_query_is_typed(site, pinned, query):
    site.set(["expenses", "costs"], **{pinned: ["/claims/"]})
    first = site.search(query).hits[0]
    assert (first.url, first.pinned, first.missing) == (f"{SITE}/claims/", True, ())


@pytest.mark.parametrize("query", ["expenses rose", "title:expenses", "expenses OR exams", "expenses*", "c"])
def test_a_pin_is_for_its_whole_query_alone(site, query):
    site.set(**{"expenses": ["/claims/"], "c++": ["/claims/"]})
    assert not any(hit.pinned for hit in site.search(query).hits)


def test_a_pinned_word_that_no_page_has_is_not_corrected(site):
    site.set(markng=["/claims/"], mark=["/claims/"])
    results = site.search("markng")
    assert (site.paths("markng"), results.corrected, results.suggested) == (["/claims/"], None, None)


def test_pins_obey_filters_and_exclusions(site):
    site.set(expenses=["/claims/", "/rules"])
    news = {f"/news/{n}" for n in range(5)}
    assert set(site.paths("expenses", site="example.com/news/")) == news
    assert set(site.paths("expenses", filters=["site:example.com/news/"])) == news
    assert set(site.paths("expenses after:2020")) == news
    assert set(site.paths("expenses -receipts")) == {"/rules", *news}
    assert site.paths("expenses type:pdf") == []


def test_an_order_by_date_keeps_pins_at_their_dates(site):
    site.set(expenses=["/claims/", "/news/2"])
    hits = site.search("expenses sort:date").hits
    assert [hit.pinned for hit in hits] == [False, False, True, False, False, True]


def test_every_count_is_the_total_that_its_filter_gives(site):
    site.set(expenses=["/claims/", "/rules"])
    results = site.search("expenses", count_facets=True, count_sites=True)
    values = [value for facet in results.facets for value in facet.values]
    assert values
    assert results.total == sum(results.sites.values()) == 7
    for value in values:
        assert site.search("expenses", filters=[value.filter]).total == value.count, value


@pytest.mark.parametrize(
    ("written", "listed"),
    [
        *(
            (url, "/claims/")
            for url in (
                "example.com/claims",
                "http://WWW.example.com:80/claims/index.html?utm_source=mail#top",
                "/older",
                "http://example.com/old/",
            )
        ),
        ("/café", "/caf%C3%A9"),
        ("/print/rules", "/print/rules"),
    ],
)
def test_a_pinned_url_may_be_in_another_form_or_redirect(site, written, listed):
    site.set(expenses=[written])
    assert site.paths("expenses")[0] == listed


def test_duplicates_of_a_pinned_page_fold_into_it_unless_a_filter_leaves_only_them(site):
    site.set(firm=["/print/rules", "/rules"])
    assert (site.paths("firm"), site.search("firm").total) == (["/print/rules"], 1)
    (hit,) = site.search("firm", site="other.example.org").hits
    assert (hit.url, hit.pinned) == (f"{OTHER}/rules", True)


def test_a_pin_that_is_not_indexed_is_not_shown_and_is_logged_once(site, caplog):
    site.set(exams=["/gone", "/loop", "/claims/"])
    assert site.paths("exams") == site.paths("exams") == ["/claims/", "/marking"]
    assert [record.getMessage().split()[-1] for record in caplog.records] == [f"{SITE}/gone", f"{SITE}/loop"]


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_a_pinned_page_is_shown_once_and_in_the_readers_language(back_end, tmp_path):
    links = "".join(f'<link rel="alternate" hreflang="{lang}" href="{SITE}/{lang}">' for lang in ("en", "de"))
    pages = {
        "/en": f'<html lang="en">{links}<title>Claims</title><p>Send receipts.</p>',
        "/de": f'<html lang="de">{links}<title>Spesen</title><p>Belege senden.</p>',
        "/news": "<title>Expenses</title><p>Expenses rose.</p>",
    }
    with new_index(back_end, tmp_path) as index:
        site = Tuned(index, tmp_path).put(pages)
        site.set(expenses=["/en"])
        assert (site.paths("expenses"), site.search("expenses").total) == (["/en", "/news"], 2)
        first, _ = site.search("expenses", languages=["de"]).hits
        assert (first.url, first.pinned) == (f"{SITE}/de", True)
        site.set(expenses=["/de"])
        assert site.paths("expenses") == ["/de", "/news"]


def test_an_exact_search_takes_no_pin_from_a_synonym(site):
    site.set(["reimbursement", "expenses"], expenses=["/claims/"])
    assert site.paths("reimbursement")[0] == site.paths("expenses", exact=True)[0] == "/claims/"
    assert site.paths("reimbursement", exact=True) == []


def test_a_word_that_no_page_completes_is_completed_to_a_pin_or_a_term(site):
    site.set(["tests", "Exams"], **{"pay slip": ["/claims/"], "expelled": ["/rules"]})
    expected = {"Pay sl": "Pay slip", "marking te": "marking tests", "expe": "expenses", "zz": None}
    assert {typed: site.search(typed, typing=True).completed for typed in expected} == expected
    assert (site.paths("pay sl", typing=True)[0], site.paths("tes", typing=True)) == (
        "/claims/",
        ["/marking"],
    )
