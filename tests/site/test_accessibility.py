"""axe-core on each state of the search page."""

import pytest
from playwright.sync_api import expect

from tests.site.accessibility import violations
from tests.site.conftest import Server

PATHS = [
    "",
    "?filter=type:txt",
    "?q=compost",
    "?q=roses&filter=after:2023&sort=date&page=2",
    "?q=tulips",
    "?q=synaptic+مدير+حزم",
    "?q=rosemray",
    "?q=autumn+zzzzzz",
    "?q=zzzzzz",
    "?q=sunny&filter=type:txt",
    "?q=roses&page=9",
    "?q=roses&page=none",
]


@pytest.mark.parametrize("garden", ["embedded"], indirect=True)
@pytest.mark.parametrize("width", [1200, 360])
def test_no_state_breaks_a_rule_in_light_or_dark(browser, garden, user, width):
    def check():
        for summary in page.locator("summary:visible").all():
            summary.click()
        for colors in ("light", "dark"):
            page.emulate_media(color_scheme=colors)
            assert violations(page) == {}, (page.url, colors)

    with browser.new_page(viewport={"width": width, "height": 800}) as page:
        for url in [Server(user).url, *(garden.logging.url + path for path in PATHS)]:
            page.goto(url)
            check()
        page.goto(f"{garden.server.url}?q=roses")
        page.get_by_role("combobox").fill("ros")
        expect(page.get_by_role("option").first).to_be_visible()
        page.keyboard.press("ArrowDown")
        check()
        page.keyboard.press("Escape")
        if width < 960:
            page.get_by_role("button", name="Filters").click()
            check()
