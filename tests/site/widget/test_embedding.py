"""The widget in other people's pages: the documented tags, options, and hosts that are in the way."""

import re
from textwrap import dedent

import pytest
from playwright.sync_api import expect

from tests.site.widget.conftest import MANUAL, ROOT
from tests.support.site import Reply

README = (ROOT / "README.md").read_text("utf-8")


def example(reader, holding, document=MANUAL):
    """The first block of markup in the docs that holds these words, for our servers."""
    blocks = re.findall(r"(?:^    .*\n)+", document, re.MULTILINE)
    block = dedent(next(block for block in blocks if holding in block))
    block = block.replace("https://example.com/search/", reader.server.url)
    return block.replace("docs.example.com/", reader.site.url.removeprefix("http://"))


def finds_the_kestrel(reader):
    reader.button.click()
    reader.page.keyboard.type("falcon")
    expect(reader.hits).to_contain_text(["Kestrel"])


@pytest.mark.parametrize("document", [MANUAL, README], ids=["manual", "readme"])
def test_the_documented_tag_works_and_asks_nothing_until_it_is_opened(reader, document):
    reader.visit(example(reader, "widget.js", document))
    expect(reader.button).to_be_in_viewport()
    assert [r.url for r in reader.requests if reader.server.url in r.url] == [f"{reader.server.url}widget.js"]
    finds_the_kestrel(reader)


@pytest.mark.parametrize("attributes", ["", "async", "defer crossorigin", 'type="module"'])
def test_it_works_however_it_is_loaded_and_once_if_included_twice(reader, attributes):
    tag = reader.tag(attributes)
    for head, body in ((tag, ""), ("", tag), (tag, tag)):
        finds_the_kestrel(reader.visit(head, body))
        expect(reader.page.locator("dialog")).to_have_count(1)


def test_the_documented_options_keep_to_a_path_and_use_the_sites_own_button(reader):
    own = '<a id="find" href="/old-search" onclick="alert(1)"><b>Find</b></a>'
    reader.visit(example(reader, "data-site"), own)
    expect(reader.button).to_be_hidden()
    reader.page.get_by_text("Find").click()
    reader.search("feathers")
    expect(reader.hits).to_contain_text(["Pillows"])
    expect(reader.hits).to_have_count(1)
    expect(reader.page.locator(".panel")).to_have_css("background-color", "rgb(27, 30, 35)")
    reader.page.get_by_role("link", name="See all results").click()
    expect(reader.page.locator("main")).to_contain_text("1 result")


def test_a_bad_trigger_is_named_and_leaves_the_button(reader):
    with reader.page.expect_console_message(lambda message: "is not a CSS selector" in message.text):
        reader.visit(reader.tag('data-trigger="#"'))
    finds_the_kestrel(reader)


def test_the_documented_styles_theme_a_placed_button_and_the_dialog(reader):
    reader.visit(reader.tag() + example(reader, "<style>"), example(reader, "<searchcrawler-button>"))
    expect(reader.page.locator("main").get_by_role("button")).to_have_css("width", "224px")
    finds_the_kestrel(reader)
    title = reader.hits.locator(".title")
    expect(title).to_have_css("color", "rgb(11, 110, 79)")
    expect(title).to_have_css("font-family", "Georgia, serif")
    reader.page.evaluate("document.body.className = 'dark'")
    expect(title).to_have_css("color", "rgb(111, 214, 174)")


@pytest.mark.parametrize(("theme", "paper"), [("auto", "rgb(27, 30, 35)"), ("light", "rgb(255, 255, 255)")])
def test_the_theme_follows_the_reader_unless_it_is_set(new_reader, theme, paper):
    reader = new_reader(color_scheme="dark")
    expect(reader.visit(reader.tag(f'data-theme="{theme}"')).button).to_have_css("background-color", paper)


def test_the_manual_lists_every_text_and_property(docs):
    script = docs.server.get("/widget.js").text
    texts = re.findall(
        r'^    (\w+): "(.*)",$', script.partition("TEXTS = {")[2].partition("};")[0], re.MULTILINE
    )
    listed = re.findall(r"`(\w+)` \| ([^|]+) \|", MANUAL.partition("## Another language")[2])
    assert {name: said.encode().decode("unicode_escape") for name, said in texts} == dict(listed)
    assert set(re.findall(r"--searchcrawler-[\w-]+", script)) == set(
        re.findall(r"--searchcrawler-[\w-]+", MANUAL)
    )


def test_own_texts_take_the_pages_direction_and_searches_its_language(reader):
    tag = reader.tag('data-text-button="بحث" data-text-none="لا نتائج لـ {}"')
    reader.visit(tag, root='lang="ar-MA" dir="rtl"').page.get_by_role("button", name="بحث").click()
    reader.search("zzzz")
    expect(reader.status).to_have_text("لا نتائج لـ zzzz")
    expect(reader.status).to_have_css("direction", "rtl")
    assert "lang=ar-MA" in reader.requests[-1].url


def test_a_script_can_open_and_close_it(reader):
    reader.visit().page.evaluate("searchcrawler.open('falcon')")
    expect(reader.hits).to_contain_text(["Kestrel"])
    reader.page.evaluate("searchcrawler.close()")
    expect(reader.dialog).to_be_hidden()


def test_it_outlives_a_router_that_replaces_the_body(reader):
    reader.visit().search("owlet")
    for markup in ("<searchcrawler-button></searchcrawler-button>", "<p>No button of its own.</p>"):
        reader.page.evaluate(
            "html => { document.body = Object.assign(document.createElement('body'), {innerHTML: html}) }",
            markup,
        )
        expect(reader.dialog).to_be_hidden()
        finds_the_kestrel(reader)


def test_the_pages_styles_change_nothing(reader):
    hostile = """<style>
        html { font-size: 3px; --ink: red; --paper: red; --scheme: dark; color-scheme: dark }
        body { transform: scale(1); overflow: hidden; height: 9px }
        body *, ::backdrop { all: unset !important; display: none !important; color: red !important;
            font: italic 40px/3 serif !important; letter-spacing: 1em !important; text-transform: uppercase !important;
            direction: rtl !important; visibility: hidden !important; pointer-events: none !important }
        body *::before { content: "x" !important; display: block !important }
    </style>"""
    pictures = []
    for styles in ("", hostile):
        reader.visit(reader.tag() + styles).search("feathers")
        reader.press("Tab")  # the caret blinks
        area = reader.page.locator(".panel").bounding_box()
        inside = {
            "x": area["x"] + 9,
            "y": area["y"] + 9,
            "width": area["width"] - 18,
            "height": area["height"] - 18,
        }
        pictures.append(reader.page.screenshot(clip=inside, animations="disabled"))
    assert pictures[0] == pictures[1]


def test_the_page_does_not_scroll_under_the_dialog(reader):
    reader.visit(body='<p style="height: 9000px">').search("falcon")
    reader.page.mouse.move(5, 5)
    reader.page.mouse.wheel(0, 500)
    reader.search("owlet")
    assert reader.page.evaluate("scrollY") == 0


def test_the_pages_shortcuts_get_no_key_from_the_dialog_and_all_others(reader):
    greedy = """<script>
        seen = [];
        for (const type of ["keydown", "keypress", "keyup"]) for (const capture of [true, false])
            document.addEventListener(type, event => { seen.push(event.key); event.preventDefault() }, capture);
    </script>"""
    finds_the_kestrel(reader.visit(greedy + reader.tag()))
    reader.press("ArrowLeft", "ArrowDown", "/")
    expect(reader.box).to_have_value("falco/n")
    assert reader.page.evaluate("seen") == []
    reader.press("Escape", "k", "Control+Shift+K")
    assert {"k", "K"} <= set(reader.page.evaluate("seen"))
    expect(reader.dialog).to_be_hidden()


def test_the_shortcut_works_in_any_alphabet_but_not_in_an_editor(reader):
    reader.visit(body="<p contenteditable>Draft</p>").page.get_by_text("Draft").click()
    reader.press("Control+k")
    expect(reader.dialog).to_be_hidden()
    reader.page.dispatch_event("h1", "keydown", {"key": "л", "code": "KeyK", "ctrlKey": True})
    expect(reader.dialog).to_be_visible()


def test_it_needs_no_exception_for_styles_or_trusted_types(reader):
    ours = reader.server.url
    headers = {
        "Content-Security-Policy": f"default-src 'none'; script-src {ours}; connect-src {ours}; "
        "require-trusted-types-for 'script'; trusted-types 'none'",
        "Cross-Origin-Embedder-Policy": "require-corp",
    }
    said = []
    reader.page.on("console", lambda message: said.append(message.text))
    finds_the_kestrel(reader.visit(headers=headers))
    expect(reader.hits).to_have_css("display", "block")
    assert not said


@pytest.mark.parametrize("encoding", ["windows-1252", "shift_jis", "utf-16"])
def test_a_page_in_another_encoding_garbles_nothing(reader, encoding):
    reader.visit(encoding=encoding).search("café")
    expect(reader.hits.locator("mark")).to_have_text("café")
    expect(reader.page.locator(".hints")).to_contain_text("↑↓")
    reader.page.get_by_role("link", name="See all results").click()
    reader.page.wait_for_url("**/?q=caf%C3%A9&lang=en")


def test_behind_a_proxy_path_on_the_sites_own_origin_it_needs_no_option(reader, serve):
    def proxy(seen):
        if not seen.path.startswith("/search/"):
            return None
        passed = {name: value for name, value in seen.headers.items() if name == "Origin"}
        answer = reader.server.get(seen.path.removeprefix("/search"), passed)
        return Reply(answer.text, answer.status, answer.headers["Content-Type"])

    reader.site = serve({"*": proxy})
    finds_the_kestrel(reader.visit('<base href="/elsewhere/"><script src="/search/widget.js?v=1"></script>'))
    expect(reader.page.get_by_role("link")).to_have_attribute(
        "href", f"{reader.site.url}search/?q=falcon&lang=en"
    )
