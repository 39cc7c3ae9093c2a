"""The owner's synonyms."""

import pytest

from tests.index.backends import BACK_ENDS, new_index
from tests.search.tuned import Tuned

MENU = '<nav><a href="/">Home</a> <a href="/leave">Annual leave</a></nav>'
PAGES = {
    "/leave": '<title>Time away</title><p>First things.</p><h2 id="book">Annual leave</h2><p>Book it a month ahead.</p>',
    "/closed": "<title>Closures</title><p>The office shuts on public holidays.</p>",
    "/report": "<title>Report</title><p>Read the annual report before you leave.</p>",
    "/canteen": f"<title>Canteen</title>{MENU}<main><p>Book a table for soup and bread.</p></main>",
    "/ptolemy": "<title>Maps</title><p>Ptolemy drew a map.</p>",
    "/drives": "<title>Storage</title><p>Two hard drives failed.</p>",
    "/batteries": "<title>Power</title><p>Charge the spare batteries.</p>",
    "/desk": "<title>Desk</title><p>The helpdesk mends laptops, and it is quick. Join the WiFi there.</p>",
    "/it": "<title>Plain</title><p>It rains, so fix it.</p>",
    "/de": '<html lang="de"><p>Die Kosten der gesetzlichen Feiertage und der Häuser sind hoch.</p>',
    "/fr": '<html lang="fr"><p>Les congés sont posés avant le mois de mai.</p>',
    "/fr2": '<html lang="fr"><p>Les vacances sont longues dans ce pays.</p>',
    "/ru": '<html lang="ru"><p>Мы говорили о ежегодном отпуске.</p>',
    "/ar": '<html lang="ar"><p>هذه هي العطلة الرسمية في البلاد</p>',
    "/zh": '<html lang="zh"><p>我们的笔记本电脑坏了需要修理</p>',
    "/ja": '<html lang="ja"><p>有給休暇を申請してください。</p>',
    "/ko": '<html lang="ko"><p>휴가를 신청하는 방법입니다.</p>',
}
LISTS = (
    ["holiday", "Annual Leave", "PTO", "paid time off"],
    ["hdd", "hard drive"],
    ["powerbank", "spare battery"],
    ["IT", "helpdesk"],
    ["wlan", "Wi-Fi"],
    ["Ruhetag", "gesetzlicher Feiertag"],
    ["Gebäude", "Haus"],
    ["congé", "vacances"],
    ["каникулы", "ежегодный отпуск"],
    ["الإجازة", "عطلة"],
    ["手提计算机", "笔记本电脑"],
    ["年休", "有給休暇"],
    ["연차", "휴가"],
    ["laptosp", "charts"],
)


@pytest.fixture(scope="module", params=BACK_ENDS)
def site(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("synonyms")
    with new_index(request.param, folder) as index:
        yield Tuned(index, folder).put(PAGES)


@pytest.fixture(autouse=True)
def _with_lists(request):
    if "site" in request.fixturenames:
        request.getfixturevalue("site").set(*LISTS)


def marked(hit):
    return [text for fragment in hit.fragments for text, is_match in fragment.pieces() if is_match]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        *((query, {"/leave", "/closed"}) for query in ("pto", "PTO", "Holidays", "paid  time-off")),
        ("pto book", {"/leave"}),
        ("pto OR soup", {"/leave", "/closed", "/canteen"}),
        ("office annual leaves", {"/closed"}),
        ("IT laptops", {"/desk"}),
        ("fix it", {"/it"}),
        ("helpdesk", {"/desk"}),
        ("conge", {"/fr", "/fr2"}),
        ("vacances", {"/fr", "/fr2"}),
        ("手提计算机修理", {"/zh"}),
        ("年休を申請", {"/ja"}),
    ],
)
def test_a_term_finds_the_pages_that_have_another_of_its_list(site, query, expected):
    results = site.search(query)
    assert (set(site.paths(query)), results.total) == (expected, len(expected))
    assert not any(hit.missing for hit in results.hits)


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("hdd", "hard drives"),
        ("powerbanks", "spare batteries"),
        ("WLAN", "WiFi"),
        ("Ruhetage", "gesetzlichen Feiertage"),
        ("gebaude", "Häuser"),
        ("каникулах", "ежегодном отпуске"),
        ("إجازة", "العطلة"),
        ("手提计算机", "笔记本电脑"),
        ("年休", "有給休暇"),
        ("연차는", "휴가"),
    ],
)
def test_a_synonym_is_found_and_highlighted_in_the_form_that_the_page_has(site, query, shown):
    (hit,) = site.search(query).hits
    assert marked(hit) == [shown]


def test_a_question_finds_a_synonym_and_does_not_miss_the_typed_word(site):
    first, *others = site.search("how early should I book my paid time off").hits
    assert (first.url, first.missing) == ("https://example.com/leave", ("early",))
    assert {"paid", "time"} <= set(next(hit for hit in others if hit.url.endswith("/canteen")).missing)


def test_a_hit_links_to_the_section_that_a_synonym_names(site):
    assert site.search("pto").hits[0].link == "https://example.com/leave#book"


def test_a_term_is_never_corrected_or_completed(site):
    results = site.search("laptosp")
    assert (results.total, results.corrected, results.suggested) == (0, None, None)
    assert site.search("pto", typing=True).completed is None
    site.set()
    assert (site.paths("pto"), site.search("laptosp").corrected) == (["/ptolemy"], "laptops")


def test_a_corrected_word_gets_its_synonyms(site):
    assert set(site.paths("holidyas")) == {"/leave", "/closed"}


def test_quotes_exclusions_titles_and_exact_keep_to_the_typed_words(site):
    assert site.paths('"holidays"') == site.paths("holiday", exact=True) == ["/closed"]
    assert site.paths('holiday -"annual leave"') == ["/closed"]
    assert site.paths("pto -holiday") == ["/leave"]
    assert site.paths("title:holiday") == []
    assert list(site.searcher.matching_urls("pto")) == []


def test_a_query_with_no_term_scores_as_without_synonyms(site):
    queries = ("book table", "annual report", "where do I charge batteries", "Kosten")
    tuned = [site.search(query, explain=True).hits for query in queries]
    site.set()
    assert all(tuned)
    assert tuned == [site.search(query, explain=True).hits for query in queries]


def test_a_synonyms_share_of_the_score_is_explained(site):
    hit = site.search("pto", explain=True).hits[0]
    assert hit.explanation["synonym"] > 0
    assert sum(hit.explanation.values()) == pytest.approx(hit.score, abs=0.01)


def test_a_long_query_of_terms_with_long_lists_is_answered(site):
    own = sorted({word for html in PAGES.values() for word in html.lower().split() if word.isalpha()})
    site.set(*([f"term{n}", *own[n % 20 :][:40], "hard drive", "annual leave"] for n in range(2000)))
    assert site.search(" ".join(f"term{n}" for n in range(130))).total
    assert site.search(" OR ".join(f"term{n}" for n in range(90))).total
    assert "/drives" in site.paths("term7", per_page=20)


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_the_typed_word_ranks_above_its_synonym_however_rare_that_is(back_end, tmp_path):
    shapes = {
        "text": "<title>Notes</title><p>Park the {} outside.</p>",
        "title": "<title>{0}</title><h1>{0}</h1><p>Park the {0} outside.</p>",
    }
    terms = ("car", "automobile", "motor vehicle")
    pages = {
        f"/{shape}/{n}": html.format(term) for shape, html in shapes.items() for n, term in enumerate(terms)
    }
    pages |= {f"/more/{n}": f"<title>Car {n} for sale</title><p>Lot {n} is a car.</p>" for n in range(30)}
    with new_index(back_end, tmp_path) as index:
        site = Tuned(index, tmp_path).put(pages)
        site.set(terms)
        for n, term in enumerate(terms):
            for query in (term, f"{term}s", f"park {term}", f"where do I park my {term}"):
                order = site.paths(query, per_page=50)
                for shape in shapes:
                    alike = [path for path in order if path.startswith(f"/{shape}/")]
                    assert (alike[0], len(alike)) == (f"/{shape}/{n}", 3), query
        order = site.paths("automobile", per_page=50)
        assert order.index("/title/0") < order.index("/text/1")  # a page on it beats a mention


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_a_page_with_a_synonym_is_found_though_its_menu_repeats_the_typed_word(back_end, tmp_path):
    line = "<p>Ask us about any holiday that you plan to take.</p>"
    pages = {
        f"/{n}": f"<title>Page {n}</title><p>Topic{n} is what this is all about.</p>{line}"
        for n in "abcdefghijkl"
    }
    pages["/own"] = f"<title>Own</title><p>A vacation lasts two weeks.</p>{line}"
    with new_index(back_end, tmp_path) as index:
        site = Tuned(index, tmp_path).put(pages)
        site.set(["holiday", "vacation"])
        assert site.paths("holiday") == ["/own"]
