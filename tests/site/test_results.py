"""What hits show, and filters, order and translations, in a browser."""

import json
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.site.conftest import MARKUP, Server, watched_page
from tests.support.servers import free_port
from tests.support.site import word
from tests.support.user import wait_until


@pytest.fixture
def server(garden):
    return garden.server


@pytest.fixture
def plain_page(browser, server):
    with watched_page(browser, server, java_script_enabled=False) as page:
        yield page


def choose(page, label):
    page.get_by_role("navigation", name="Filters", exact=True).get_by_role("link", name=label).click()


def search(page, query):
    page.locator("#q").fill(query)
    page.keyboard.press("Enter")
    expect(page).to_have_title(f"{query} – Search")


def test_a_hit_shows_its_date_type_and_place(page, garden):
    page.goto(f"/?q={word(13)}")
    expect(page.locator(".hits time")).to_have_text("14 Mar 2024")
    expect(page.locator("cite")).to_have_text(f"{garden.host} › Club news")
    expect(page.locator(".tag")).to_have_count(0)
    page.goto("/?q=autumn")
    expect(page.locator(".tag")).to_have_text("TXT")


def test_a_pinned_hit_comes_first_and_says_so(page, garden):
    with (garden.user.folder / "searchcrawler.toml").open("a") as settings:
        settings.write(f'[search.pins]\ncompost = ["{garden.url}guides/3"]\n')
    wait_until(lambda: "Pinned" in garden.server.get("/", q="compost").text)
    page.goto("/?q=compost")
    expect(page.get_by_text("Pinned")).to_have_count(1)
    expect(page.locator(".hits > li").first).to_contain_text("Pinned")
    expect(page.locator(".hits a").first).to_have_attribute("href", f"{garden.url}guides/3")


@pytest.mark.parametrize(
    ("query", "title", "snippet"),
    [("synaptic مدير حزم", "rtl", "rtl"), ("aptitude", "rtl", "ltr"), ("hello", "ltr", "ltr")],
)
def test_text_runs_as_its_words_do_whatever_the_first_is(page, query, title, snippet):
    page.goto("/?" + urlencode({"q": query}))
    expect(page.locator(".hits p").first).to_have_css("direction", snippet)
    for part in page.locator(".hits h2 span, .section span").all():
        expect(part).to_have_css("direction", title)
    expect(page.locator(".section")).to_have_count(int(title == "rtl"))


def test_each_filter_leaves_as_many_results_as_it_says(plain_page):
    page = plain_page
    page.goto("/?q=roses")
    expect(page.locator("#filters h2")).to_contain_text(["Section", "Type", "Date", "Author"])
    offered = [
        (link.get_attribute("href"), link.locator("small").inner_text())
        for link in page.locator("#filters a").all()
    ]
    for link, count in offered:
        page.goto(link)
        expect(page.locator(".count")).to_have_text(re.compile(rf"(^|\s){count} results?"))


def test_one_click_switches_to_another_value_of_a_filter(plain_page):
    page = plain_page
    page.goto("/?q=roses")
    for label in ("Growing guides 13", "Club news 4", "Ann Lee 2", "Bo Chan 2"):
        choose(page, label)
    expect(page.locator(".chosen bdi")).to_have_text(["Club news", "Bo Chan"])
    expect(page.locator(".count")).to_have_text("2 results")


def test_a_site_that_mirrors_another_counts_the_pages_that_it_would_show(browser, user):
    pages = [{"url": f"https://{host}.example/{n}", "text": f"owl {n}"} for host in "ab" for n in range(12)]
    pages.append({"url": "https://b.example/about", "text": "An owl's mirror."})
    (user.folder / "pages.jsonl").write_text("\n".join(map(json.dumps, pages)))
    user.run("searchcrawler", "import", "pages.jsonl")
    with watched_page(browser, Server(user)) as page:
        for host, count in (("a.example", 12), ("b.example", 13)):
            page.goto("/?q=owl")
            expect(page.locator(".count")).to_contain_text("13 results")
            choose(page, f"{host} {count}")
            expect(page.locator(".count")).to_contain_text(f"{count} results")
            expect(page.locator("cite").first).to_contain_text(host)


def test_neither_filters_nor_an_order_are_offered_where_they_would_change_nothing(page):
    page.goto("/?q=autumn")
    expect(page.locator(".count")).to_have_text("1 result")
    expect(page.locator("main .pill")).to_have_count(0)
    page.goto("/?q=report")
    expect(page.locator("#filters h2")).to_have_text(["Author"])


def test_filters_and_order_last_through_paging_and_a_new_query_until_removed(plain_page):
    page, count = plain_page, plain_page.locator(".count")
    page.goto("/?q=roses")
    choose(page, "Growing guides 13")
    page.get_by_role("link", name="Newest").click()
    expect(page.locator("time").first).to_have_text("12 Mar 2023")
    page.get_by_role("link", name="Next").click()
    expect(count).to_have_text("11–13 of 13 results")
    expect(page.locator("time")).to_have_text(["2 Mar 2023", "1 Mar 2023"])
    choose(page, "Ann Lee 6")
    expect(count).to_have_text("6 results")
    search(page, "sunny")
    expect(page.locator("time")).to_have_text([f"{day} Mar 2023" for day in range(12, 0, -2)])
    page.get_by_role("link", name="Remove Section: Growing guides").click()
    expect(count).to_have_text("8 results")
    choose(page, "Ann Lee 8")
    page.get_by_role("link", name="Remove Newest first").click()
    page.wait_for_url("**/?q=sunny")


def test_filters_can_be_removed_when_nothing_is_found_or_asked(plain_page, garden):
    page = plain_page
    page.goto("/?" + urlencode({"q": "roses", "site": f"{garden.host}/guides/", "filter": "type:txt"}))
    search(page, "sunny")
    page.get_by_role("link", name="Show 12 results without filters").click()
    search(page, "report")
    expect(page.get_by_role("link", name=f"Remove Site: {garden.host}/guides/")).to_be_visible()
    page.get_by_role("link", name="Show 4 results from all sites").click()
    page.wait_for_url("**/?q=report")
    for query in ("", "zzzzzz"):
        page.goto(f"/?q={query}&filter=type:txt")
        page.get_by_role("link", name="Remove Type: TXT").click()
        expect(page.locator("[name=filter]")).to_have_count(0)


def test_a_filter_stays_text_and_a_bad_one_is_refused_in_words(page, server):
    page.goto("/?" + urlencode({"q": "roses", "filter": f'author:"{MARKUP}"'}))
    expect(page.locator(".chosen")).to_contain_text(MARKUP)
    for bad, said in (({"filter": "roses"}, "is not a filter"), ({"sort": "size"}, "is not valid")):
        answer = server.get("/", q="roses", **bad)
        assert (answer.status, said in answer.text) == (400, True)


def test_filters_last_through_an_outage(browser, user):
    server = Server(user, env={"SEARCHQ_ELASTICSEARCH_URL": f"http://127.0.0.1:{free_port()}"})
    lasting = urlencode({"site": "a.example", "filter": "type:pdf", "sort": "date"})
    with browser.new_page() as page:
        assert page.goto(f"{server.url}?q=roses&{lasting}").status == 503
        page.get_by_role("combobox").fill("tulips")
        page.keyboard.press("Enter")
        page.wait_for_url(f"{server.url}?q=tulips&{lasting}")


@pytest.mark.parametrize("name", ["site", "filter"])
def test_suggestions_keep_to_the_chosen_place(page, garden, name):
    place = f"{'site:' * (name == 'filter')}{garden.host}/news/"
    page.goto("/?" + urlencode({name: place, "sort": "date"}))
    page.get_by_role("combobox").fill("rose")
    expect(page.get_by_role("option", name="rosette")).to_be_visible()
    expect(page.get_by_role("option", name="rosemary")).to_have_count(0)
    page.get_by_role("option", name="rosette").click()
    expect(page.get_by_role("link", name="Club news", exact=True)).to_be_visible()
    expect(page.locator(".chosen a")).to_have_count(1)


def test_the_keyboard_reaches_the_filters_beside_or_over_the_results(plain_page):
    page = plain_page
    page.goto("/?q=roses")
    for key in ("Tab", "Tab", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".count")).to_contain_text("13 results")
    page.set_viewport_size({"width": 360, "height": 640})
    expect(page.locator("#filters")).to_be_hidden()
    page.get_by_role("button", name="Filters").press("Enter")
    expect(page.locator("#filters")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#filters")).to_be_hidden()
    for key in ("Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".count")).to_contain_text("17 results")


def test_on_a_phone_controls_fit_a_thumb_and_results_are_on_the_first_screen(browser, garden):
    phone = {"viewport": {"width": 320, "height": 568}, "has_touch": True, "is_mobile": True}
    chosen = urlencode({"site": garden.host, "filter": ["type:html", "lang:en", "after:2020"]}, doseq=True)
    too_small = """links => links.filter((link) => {
        const { width, height } = link.getBoundingClientRect();
        return link.checkVisibility() && Math.min(width, height) < 44;
    }).map((link) => link.outerHTML)"""
    with watched_page(browser, garden.logging, **phone) as page:
        for query in ("tulips", f"roses&{chosen}&page=2", f"roses&{chosen}"):
            page.goto(f"/?q={query}")
            expect(page.locator(".hits > li").first).to_be_in_viewport(ratio=1)
            assert page.evaluate("document.documentElement.scrollWidth") == 320
            assert page.locator("main :is(a, button, summary)").evaluate_all(too_small) == []
        page.get_by_role("button", name="Filters").tap()
        assert page.locator("#filters :is(a, button)").evaluate_all(too_small) == []
        page.get_by_role("link", name="2024 4").tap()
        expect(page.locator(".count")).to_have_text("4 results")


def test_a_tap_beside_the_open_filters_only_closes_them(browser, garden):
    phone = {"viewport": {"width": 360, "height": 900}, "has_touch": True, "is_mobile": True}
    with watched_page(browser, garden.server, **phone) as page:
        page.goto("/?q=report")
        page.get_by_role("button", name="Filters").tap()
        title = page.locator(".hits a").first.bounding_box()
        page.touchscreen.tap(title["x"] + 20, title["y"] + 20)
        expect(page.locator("#filters")).to_be_hidden()
        search(page, "roses")


def test_translations_are_one_hit_in_the_readers_language(browser, garden):
    with watched_page(browser, garden.server, java_script_enabled=False) as page:
        page.set_extra_http_headers({"Accept-Language": "de-CH,it;q=0.8"})
        assert "Accept-Language" in page.goto("/?q=tulips").headers["vary"]
        expect(page.locator(".hits h2")).to_have_text(["Gießen"])
        others = page.locator(".translations").get_by_role("link")
        expect(others.first).to_have_text("Italiano")
        expect(others.first).to_have_attribute("href", f"{garden.url}it/water")
        page.get_by_text("2 more").click()
        assert sorted(others.all_inner_texts()) == ["English", "Español", "Français", "Italiano"]


def test_a_language_in_the_address_outweighs_the_browsers_and_lasts(page):
    page.goto("/?q=roses&lang=fr")
    page.get_by_role("combobox").fill("tuli")
    page.get_by_role("option", name="tulips").first.click()
    expect(page.locator(".hits h2")).to_have_text(["Arrosage"])


def test_without_the_query_log_nothing_is_said_or_reported(browser, garden):
    with watched_page(browser, garden.server, garden.url) as page:
        methods = set()
        page.on("request", lambda request: methods.add(request.method))
        page.goto("/?q=autumn")
        expect(page.locator("body")).not_to_contain_text("recorded")
        page.locator(".hits a").click()
        page.wait_for_url("**/list.txt")
        assert methods == {"GET"}


@pytest.mark.parametrize("has_scripts", [True, False])
def test_the_query_log_counts_each_query_and_each_opened_hit_once(browser, garden, has_scripts):
    query = "sunny place" if has_scripts else "sunny note"
    with watched_page(browser, garden.logging, garden.url, java_script_enabled=has_scripts) as page:
        page.goto("/?filter=lang:en&sort=date")
        expect(page.get_by_text("are recorded for 30 days")).to_be_visible()
        search(page, query)
        page.get_by_role("link", name="Next").click()
        page.get_by_role("link", name="Previous").click()
        page.get_by_role("link", name="Remove Newest first").click()
        page.get_by_role("link", name="Remove Language").click()
        choose(page, "2024 4")
        link = page.locator(".hits a").first
        url = link.get_attribute("href")
        assert (link.get_attribute("ping") is None) == has_scripts
        link.click()
        page.wait_for_url(url)

    def counts():
        report = json.loads(garden.user.run("searchcrawler", "insights", "--json"))
        return [(row["count"], row.get("opened")) for row in report["commonest"] if row["query"] == query]

    wait_until(lambda: any(opens for _, opens in counts()))
    assert counts() == [(1, 1)]
