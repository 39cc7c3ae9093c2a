"""A search box on the owner's own site, whatever that site's encoding."""

import re
from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect

from tests.site.conftest import watched_page
from tests.support.site import Reply

MANUAL = (Path(__file__).parents[2] / "docs" / "search-page.md").read_text("utf-8")
FORM = re.search(r"<form.*</form>", MANUAL, re.DOTALL)[0]


def submit(page, site, encoding, query):
    page.goto(site.url + encoding)
    assert page.evaluate("document.characterSet").lower() == encoding
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")


def site_with(form, garden, serve):
    form = form.replace("https://example.com/search/", garden.server.url).replace(
        "docs.example.com", garden.host
    )
    return serve({"*": lambda seen: Reply(form, type=f"text/html; charset={seen.path[1:]}")})


def test_the_documented_form_sends_its_query_whole_from_a_page_that_is_not_utf8(browser, garden, serve):
    site = site_with(FORM, garden, serve)
    with watched_page(browser, garden.server, site.url) as page:
        for encoding, query in [
            ("windows-1252", "crème łódź žlutý"),
            ("koi8-r", "привет"),
            ("shift_jis", "東京 大阪"),
        ]:
            submit(page, site, encoding, query)
            expect(page.get_by_role("combobox")).to_have_value(query)
            expect(page.locator(".hits h2")).to_have_text("Words")


def test_a_garbled_query_is_not_searched_for_and_the_fix_is_named(browser, garden, serve):
    site = site_with(FORM.replace(' accept-charset="utf-8"', ""), garden, serve)
    with closing(browser.new_page()) as page:
        submit(page, site, "windows-1252", "crème brûlée")
        expect(page.get_by_role("main")).to_contain_text('needs accept-charset="utf-8"')
        expect(page.get_by_role("combobox")).to_have_value("")
