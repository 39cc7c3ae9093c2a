"""What a reader sees and does in the dialog."""

import re

import pytest
from playwright.sync_api import expect

from tests.site.accessibility import violations
from tests.site.conftest import MARKUP

PHONE = {"viewport": {"width": 320, "height": 560}, "is_mobile": True, "has_touch": True}
BUSY = {"status": 503, "headers": {"Access-Control-Allow-Origin": "*"}}


def test_an_unfinished_word_shows_the_title_section_and_bold_matches_and_enter_goes_there(reader):
    reader.visit().button.click()
    expect(reader.status).to_have_text("Type to search.")
    reader.page.keyboard.type("voles hove")
    expect(reader.hits.locator("mark")).to_have_text(["hovers", "voles"])
    expect(reader.hits.locator("mark").first).to_have_css("font-weight", "700")
    expect(reader.hits).to_contain_text("Kestrel › Diet")
    expect(reader.hits.locator(".place")).to_contain_text(re.compile("guide", re.IGNORECASE))
    expect(reader.status).to_have_text("Results: 1")
    reader.press("Enter")
    reader.page.wait_for_url(f"{reader.site.url}guide/kestrel#diet")


def test_arrows_wrap_round_and_keep_the_selected_hit_in_view(reader):
    reader.page.set_viewport_size({"width": 800, "height": 480})
    reader.visit().search("feathers")
    for key, number in (("ArrowDown", 1), ("ArrowUp", 0), ("ArrowUp", 7), ("ArrowDown", 0)):
        reader.press(key)
        selected = reader.page.get_by_role("option", selected=True)
        expect(selected).to_have_id(reader.hits.nth(number).get_attribute("id"))
        expect(selected).to_be_in_viewport(ratio=0.9)
        expect(reader.box).to_have_attribute("aria-activedescendant", selected.get_attribute("id"))
    reader.hits.nth(2).hover()
    link = reader.hits.nth(2).get_attribute("href")
    reader.press("Enter")
    reader.page.wait_for_url(link)


def test_each_way_of_closing_returns_the_focus_and_keeps_the_query(reader):
    reader.visit(body='<input aria-label="Name">').page.get_by_label("Name").focus()
    reader.search("falcon")
    for close in (
        lambda: reader.press("Escape"),
        lambda: reader.press("Meta+k"),
        lambda: reader.page.mouse.click(5, 5),
        reader.page.get_by_role("button", name="Close").click,
    ):
        close()
        expect(reader.dialog).to_be_hidden()
        expect(reader.page.get_by_label("Name")).to_be_focused()
        reader.press("Meta+k")
        expect(reader.box).to_be_focused()
        expect(reader.hits).to_have_count(1)
    reader.page.keyboard.type("owlet")
    expect(reader.box).to_have_value("owlet")


def test_a_drag_out_of_the_box_does_not_close_the_dialog(reader):
    reader.visit().search("falcon")
    reader.box.hover()
    reader.page.mouse.down()
    reader.page.mouse.move(5, 5)
    reader.page.mouse.up()
    expect(reader.dialog).to_be_visible()


def test_a_hit_opens_in_a_new_tab_and_the_dialog_stays(reader):
    reader.visit().search("voles")
    for act in (
        lambda: reader.press("Control+Enter"),
        lambda: reader.hits.click(modifiers=["ControlOrMeta"]),
        lambda: reader.hits.click(button="middle"),
    ):
        with reader.page.context.expect_page() as tab:
            act()
        tab.value.wait_for_url("**/kestrel#diet")
        assert tab.value.evaluate("opener") is None
        expect(reader.box).to_be_focused()


def test_a_hit_on_the_same_page_closes_the_dialog(reader):
    reader.page.goto(f"{reader.site.url}guide/kestrel")
    reader.page.add_script_tag(url=f"{reader.server.url}widget.js")
    reader.search("voles")
    reader.press("Enter")
    expect(reader.dialog).to_be_hidden()
    expect(reader.page.locator(":target")).to_have_text("Diet")


def test_the_keyboard_reaches_the_full_results_for_the_finished_word(reader):
    reader.visit().search("feath")
    expect(reader.page.get_by_role("link")).to_have_text("See all results (13)")
    reader.press("Tab", "Tab", "Enter")
    reader.page.wait_for_url(f"{reader.server.url}?q=feathers&lang=en")


def test_a_late_answer_never_replaces_a_newer_one(reader):
    reader.visit().button.click()
    late = reader.hold("falcon")
    expect(reader.status).to_have_text("Searching…")
    with reader.page.expect_event("requestfailed"):
        reader.search("owlet")
    late.continue_()
    expect(reader.hits).to_contain_text(["Owlet"])
    late = reader.hold("pillows")
    with reader.page.expect_event("requestfailed"):
        reader.search("")
    late.continue_()
    expect(reader.status).to_have_text("Type to search.")
    expect(reader.hits).to_have_count(0)


def test_enter_waits_for_the_answer_to_what_was_typed(reader):
    reader.visit().search("falcon")
    late = reader.hold("owlet")
    reader.press("Enter")
    expect(reader.hits).to_contain_text(["Kestrel"])
    late.continue_()
    reader.page.wait_for_url("**/owl")


@pytest.mark.parametrize("key", ["Escape", "Space"])
def test_closing_or_typing_on_takes_back_an_enter_that_waits(reader, key):
    reader.visit().button.click()
    late = reader.hold("owlet")
    reader.press("Enter", key)
    late.continue_()
    expect(reader.page.locator("[role=option]")).to_contain_text(["Owlet"])
    reader.search("falcon")
    assert reader.page.url.endswith("/host")


def test_keys_belong_to_the_input_method_while_it_composes(reader):
    reader.visit().button.click()
    browser = reader.page.context.new_cdp_session(reader.page)
    browser.send("Input.imeSetComposition", {"text": "feathers", "selectionStart": 8, "selectionEnd": 8})
    expect(reader.hits).to_have_count(8)  # a phone's keyboard composes every word
    for key in ("ArrowDown", "Enter", "Escape"):
        browser.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key})
    browser.send("Input.insertText", {"text": "feathers"})
    expect(reader.hits.first).to_have_attribute("aria-selected", "true")
    expect(reader.box).to_be_focused()


def test_a_correction_can_be_declined_and_a_guess_taken(reader):
    reader.visit().search("kestrle")
    expect(reader.status).to_have_text("Showing results for kestrel.")
    reader.page.get_by_role("button", name="Search instead for kestrle").click()
    expect(reader.status).to_have_text("No results for kestrle.")
    reader.search("holes")
    reader.page.get_by_role("button", name="Did you mean voles?").click()
    expect(reader.box).to_have_value("voles")
    expect(reader.box).to_be_focused()
    expect(reader.hits).to_contain_text(["Kestrel"])
    reader.search("kestrel dolphin ")
    expect(reader.hits).to_contain_text(["Missing: dolphin"])


def test_a_failed_search_removes_the_old_hits_and_can_be_tried_again(reader):
    reader.visit().search("falcon")
    reader.hold("owlet").fulfill(**BUSY)
    expect(reader.status).to_have_text("Search is not available just now.")
    expect(reader.hits).to_have_count(0)
    reader.page.unroute_all()
    reader.page.get_by_role("button", name="Try again").click()
    expect(reader.hits).to_contain_text(["Owlet"])


def test_matches_are_marked_right_after_characters_beyond_16_bits(reader):
    reader.visit().search("owlet")
    expect(reader.hits.locator("mark")).to_have_text(["Owlet", "owlet"])
    expect(reader.hits).to_contain_text("🌙🌙🌙 The owlet")


def test_markup_in_pages_and_queries_stays_text(reader):
    reader.visit().search("booby")
    expect(reader.hits.locator(".title")).to_have_text(f"Trap {MARKUP}")
    expect(reader.hits.locator(".section")).to_have_text(MARKUP)
    assert reader.dialog.locator("img, script").count() == 0
    reader.search(f'"{MARKUP} $& nowhere"')
    expect(reader.status).to_contain_text(f"{MARKUP} $&")
    assert reader.dialog.locator("img, script").count() == 0


def test_only_web_addresses_become_links(reader):
    answer = reader.server.json("/api/search", q="feathers", per_page=3)
    answer["hits"][0]["link"], answer["hits"][1]["link"] = "javascript:alert(1)//http://", "data:text/html,x"
    reader.visit().button.click()
    reader.hold("feathers").fulfill(json=answer, headers=BUSY["headers"])
    expect(reader.hits).to_have_attribute("href", answer["hits"][2]["link"])


def test_each_hit_has_its_own_direction_even_if_it_opens_with_a_latin_word(reader):
    reader.visit(root='lang="ar" dir="rtl"').search("synaptic مدير حزم")
    for part in (reader.box, reader.hits, reader.hits.locator(".title"), reader.hits.locator(".snippet")):
        expect(part).to_have_css("direction", "rtl")
    expect(reader.hits).to_have_attribute("lang", "ar")
    reader.search("falcon")
    expect(reader.hits).to_have_css("direction", "ltr")


def test_on_a_phone_it_fills_the_screen_shows_the_match_and_works_by_touch(new_reader):
    reader = new_reader(**PHONE).visit()
    reader.button.tap()
    for query in ("booby", "z" * 200, "aloft"):
        reader.search(query)
        assert reader.page.locator(".panel").bounding_box() == {"x": 0, "y": 0, **PHONE["viewport"]}
        assert reader.page.locator(".panel").evaluate("panel => panel.scrollWidth") == 320
    expect(reader.hits.locator("mark")).to_be_in_viewport(ratio=0.9)
    for target in (reader.page.get_by_role("button", name="Close"), reader.page.get_by_role("link")):
        assert target.bounding_box()["height"] >= 44
    reader.hits.tap()
    reader.page.wait_for_url("**/swift")


@pytest.mark.parametrize("screen", [{}, {"color_scheme": "dark"}, PHONE], ids=["light", "dark", "phone"])
def test_every_state_is_accessible(new_reader, screen):
    reader = new_reader(**screen).visit()
    assert not violations(reader.page)
    for query in ("", "feathers", "kestrle", "holes", "kestrel dolphin ", "synaptic"):
        reader.search(query)
        assert not violations(reader.page), query
    reader.search("")
    late = reader.hold("owlet")
    assert not violations(reader.page)
    late.fulfill(**BUSY)
    expect(reader.page.get_by_role("button", name="Try again")).to_be_visible()
    assert not violations(reader.page)
