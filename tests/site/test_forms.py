"""A search box on the owner's own site, whatever that site's encoding."""

import re
from pathlib import Path
from urllib.parse import parse_qs, quote

import pytest
from playwright.sync_api import expect

from search_cli.site.form_encoding import in_utf8
from tests.site.conftest import watched_page
from tests.support.site import Reply

MANUAL = (Path(__file__).parents[2] / "docs" / "search-page.md").read_text("utf-8")
FORM = re.search(r"<form.*</form>", MANUAL, re.DOTALL)[0]


@pytest.mark.parametrize(
    ("form", "searches"),
    [
        (FORM, [("windows-1252", "crème łódź žlutý"), ("shift_jis", "東京 大阪")]),
        (
            FORM.replace(' accept-charset="utf-8"', ""),
            [
                ("windows-1252", "crème brûlée"),
                ("windows-1252", "привет crème"),
                ("windows-1251", "привет"),
                ("koi8-r", "привет"),
                ("iso-8859-2", "łódź"),
                ("iso-8859-7", "Ελλάδα"),
                ("shift_jis", "東京"),
                ("iso-2022-jp", "東京"),
            ],
        ),
    ],
    ids=["as documented", "without accept-charset"],
)
def test_the_form_sends_its_query_whole_from_a_page_that_is_not_utf8(browser, garden, serve, form, searches):
    form = form.replace("https://example.com/search/", garden.server.url).replace(
        "docs.example.com", garden.host
    )
    site = serve({"*": lambda seen: Reply(form, type=f"text/html; charset={seen.path[1:]}")})
    with watched_page(browser, garden.server, site.url) as page:
        for encoding, query in searches:
            page.goto(site.url + encoding)
            assert page.evaluate("document.characterSet").lower() == encoding
            page.get_by_role("searchbox").fill(query)
            page.keyboard.press("Enter")
            expect(page.get_by_role("combobox")).to_have_value(query)
            expect(page.locator(".hits h2")).to_have_text("Words")


@pytest.mark.parametrize(
    ("sent", "languages", "meant"),
    [
        ("größe".encode("cp1252"), [], "größe"),
        ("размер".encode("cp1251"), ["ru-ru", "en"], "размер"),
        ("検索".encode("cp932"), ["ja"], "検索"),
        ("größe &#160; &#65; &#9999999; &amp;".encode(), ["ru"], "größe &#160; &#65; &#9999999; &amp;"),
    ],
)
def test_words_that_no_page_has_are_read_as_the_readers_language_suggests(sent, languages, meant):
    assert parse_qs(in_utf8(f"q={quote(sent)}", languages, lambda words: False)) == {"q": [meant]}
