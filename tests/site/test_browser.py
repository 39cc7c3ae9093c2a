from contextlib import closing, suppress

import pytest
from playwright.sync_api import Error, expect

from tests.site.conftest import MARKUP, chromium
from tests.support.user import wait_until


@pytest.fixture
def server(any_crawled):
    return any_crawled.server


def test_a_search_shows_title_address_marked_snippet_and_section(page, any_crawled):
    page.goto("/")
    expect(page.get_by_role("combobox", name="Search")).to_be_focused()
    page.keyboard.type("hovering vole")
    page.keyboard.press("Enter")
    title = page.get_by_role("link", name="Kestrel")
    expect(title).to_have_attribute("href", f"{any_crawled.birds}kestrel#diet")
    expect(page.locator("cite")).to_have_text(f"{any_crawled.birds[7:]}kestrel")
    expect(page.locator("mark")).to_have_text(["hovers", "voles"])
    expect(page.locator("mark").first).to_have_css("font-weight", "700")
    expect(page.locator(".section")).to_have_text("Diet")
    expect(page.locator(".count")).to_have_text("1 result")


def test_suggestions_are_chosen_by_keyboard_or_pointer(page):
    page.goto("/?q=bird")
    box, option = page.get_by_role("combobox"), page.get_by_role("option", name="kestrel")
    page.keyboard.press("/")
    page.keyboard.type("kes")
    expect(option).to_be_visible()
    page.keyboard.press("ArrowDown")
    expect(box).to_have_value("kestrel")
    expect(box).to_have_attribute("aria-activedescendant", option.get_attribute("id"))
    page.keyboard.press("Escape")
    expect(box).to_have_value("kes")
    expect(box).to_have_attribute("aria-expanded", "false")
    page.keyboard.type("t")
    expect(option).to_be_visible()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    page.wait_for_url("**/?q=kestrel")
    box.fill("small fal")
    page.get_by_role("option", name="small falcon").click()
    expect(page).to_have_title("small falcon – Search")


@pytest.mark.parametrize("key", ["ArrowDown", "ArrowUp"])
def test_an_arrow_key_opens_the_suggestions_again(page, key):
    page.goto("/?q=kes")
    option = page.get_by_role("option", name="kestrel")
    page.get_by_role("combobox").focus()
    for _ in range(2):
        expect(option).to_be_hidden()
        page.keyboard.press(key)
        expect(option).to_be_visible()
        page.keyboard.press("Escape")
    expect(page.get_by_role("combobox")).to_have_value("kes")


@pytest.mark.parametrize("is_cached", [True, False])
def test_going_back_shows_the_query_of_those_results(browser, server, is_cached):
    caching = {"ignore_default_args": ["--disable-back-forward-cache"]} if is_cached else {}
    with closing(browser.browser_type.launch(executable_path=chromium(), **caching)) as own:
        page = own.new_page()
        page.add_init_script("addEventListener('pageshow', (event) => (window.restored = event.persisted))")
        page.goto(f"{server.url}?q=feathers")
        page.get_by_role("combobox").fill("small fal")
        page.get_by_role("option", name="small falcon").click()
        page.wait_for_url("**/?q=small+falcon")
        # Playwright does not follow a page out of that cache, but the browser's own protocol does.
        session = page.context.new_cdp_session(page)

        def value_of(expression):
            with suppress(Error):  # between two pages
                return session.send("Runtime.evaluate", {"expression": expression})["result"].get("value")

        for step, query in (("back", "feathers"), ("forward", "small falcon")):
            title = value_of("document.title")
            value_of(f"history.{step}()")
            wait_until(lambda old=title: value_of(f"'restored' in window && document.title != {old!r}"))
            wait_until(lambda: value_of("restored") == is_cached)
            assert value_of("document.title") == f"{query} – Search"
            assert value_of("document.querySelector('#q').value") == query
            assert value_of("document.querySelector('#suggestions').hidden")


def test_the_keyboard_skips_to_the_first_result(page):
    page.goto("/?q=falcon")
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_role("link", name="Kestrel").first).to_be_focused()


def test_search_site_filter_and_paging_work_without_javascript(browser, any_crawled):
    with closing(browser.new_page(java_script_enabled=False)) as page:
        page.goto(any_crawled.server.url)
        page.get_by_role("searchbox").fill("feathers")
        page.get_by_role("button", name="Search").click()
        expect(page.locator(".count")).to_contain_text("24 results")
        page.get_by_role("link", name=f"{any_crawled.birds[7:-1]} 23").click()
        addresses = []
        for number, shown in enumerate(["1–10", "11–20", "21–23"], 1):
            page.get_by_role("link", name=f"Page {number}").click()
            expect(page.locator("[aria-current=page]")).to_have_text(str(number))
            expect(page.locator(".count")).to_have_text(f"{shown} of 23 results")
            addresses += page.locator("cite").all_inner_texts()
        assert sorted(addresses) == sorted(f"{any_crawled.birds[7:]}{n}" for n in range(23))
        expect(page.get_by_role("link", name="Next")).to_have_count(0)
        page.get_by_role("searchbox").fill("pillows")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Show 1 result without filters").click()
        expect(page.get_by_role("link", name="Pillows")).to_be_visible()


def test_a_correction_is_announced_and_can_be_declined(page):
    page.goto("/?q=kestrle")
    expect(page.get_by_text("Showing results for kestrel")).to_be_visible()
    page.get_by_role("link", name="kestrle").click()
    expect(page.get_by_role("heading", name="No results for kestrle")).to_be_visible()


def test_a_correction_that_finds_nothing_is_not_announced(page, any_crawled):
    for path in (
        f"/?q=kestrle&filter=site:{any_crawled.shop[7:]}",
        "/?q=kestrle+type:pdf",
        "/?q=kestrle&page=2",
    ):
        page.goto(path)
        expect(page.locator(".empty h1")).to_be_visible()
        expect(page.locator("main")).not_to_contain_text("Showing results")


def test_markup_in_pages_addresses_and_queries_stays_text(page):
    page.goto("/?q=booby")
    expect(page.locator(".hits h2")).to_have_text(f"Trap {MARKUP}")
    expect(page.locator(".hits p").first).to_contain_text(MARKUP)
    expect(page.locator("cite")).to_contain_text('"><img src=x>')
    assert page.locator("body img, body script").count() == 0
    page.get_by_role("combobox").fill(f"{MARKUP} boo")
    expect(page.get_by_role("option")).to_have_text([f"{MARKUP} booby"])
    assert page.locator("body img, body script").count() == 0
    for path in (f'/?q="></title>{MARKUP}&site=">{MARKUP}', f'/crawl?url=">{MARKUP}'):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("body img, body script").count() == 0


def test_nothing_spills_over_a_small_phone(page):
    page.set_viewport_size({"width": 320, "height": 600})
    for path in ("/", "/?q=booby", "/?q=feathers&page=2", "/?q=" + "z" * 200, "/crawl?url=" + "z" * 200):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path


def luminance(color):
    digits = color[1:] if len(color) == 7 else "".join(digit * 2 for digit in color[1:])
    channels = [channel / 255 for channel in bytes.fromhex(digits)]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_text_colour_has_enough_contrast(page, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto("/crawl")

    def light(name):
        return luminance(
            page.evaluate("name => getComputedStyle(document.body).getPropertyValue(name)", f"--{name}")
        )

    assert (light("paper") > 0.5) == (scheme == "light")
    for ground in ("paper", "raised", "tint", "mark"):
        for ink in (
            ["ink"] if ground == "mark" else ["ink", "text", "quiet", "link", "visited", "address", "failed"]
        ):
            darker, lighter = sorted([light(ground), light(ink)])
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, (ink, ground)
