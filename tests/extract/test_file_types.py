import pickle
import subprocess
import sys
import textwrap

import pytest

from searchcrawler.extract import read
from searchcrawler.extract.document import Unreadable
from searchcrawler.extract.media import may_be_readable
from searchcrawler.extract.page import Link, Section
from tests.extract.samples import PROSE, URL, pdf


def refusal(content_type, body):
    with pytest.raises(Unreadable) as raised:
        read(URL, content_type, body)
    return raised.value.code


def test_media_and_scripts_are_known_by_their_type_alone():
    for content_type in (
        "",
        "Text/HTML; charset=x",
        "application/pdf",
        "application/octet-stream; name=é",
        "*/*",
    ):
        assert may_be_readable(content_type, "a")
    for content_type in ("audio/aac", "text/css", "IMAGE/png", "application/javascript"):
        assert not may_be_readable(content_type, "a.html")
    assert may_be_readable("image/jpeg", "scan.pdf")


@pytest.mark.parametrize(
    ("body", "media_type"),
    [(b"\n<!DOCTYPE HTML><p>x", "text/html"), (b"a <b> c", "text/plain"), (pdf(["x"]), "application/pdf")],
)
def test_a_missing_type_is_sniffed(body, media_type):
    assert read(URL, "", body).page.media_type == media_type


@pytest.mark.parametrize(
    "content_type", ["", "text/plain", "image/png", "text/html", "application/octet-stream"]
)
def test_binary_data_is_refused(content_type):
    assert refusal(content_type, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR") == "file_type"


@pytest.mark.parametrize("content_type", ["application/xhtml+xml", "text/html"])
def test_self_closed_xhtml_elements_do_not_swallow_the_page(content_type):
    body = (
        b'<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a/b"/>'
        b'</head><body><a id=x/><h2>Top</h2><a href="/n"/>one<br/>two</body></html>'
    )
    found = read(URL, content_type, body).page
    assert found.text == "Top\none\ntwo"
    assert found.sections[0].anchor == "x"
    assert found.links == (Link("https://example.com/n", ""),)


def test_cdata_in_xhtml_is_text():
    assert read(URL, "application/xhtml+xml", b"<p><![CDATA[a <b> c]]></p>").page.text == "a <b> c"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_plain_text_keeps_its_markup_and_is_unwrapped(line_end, encoding):
    lines = ["", "=====", "# The <bittern>", "", *textwrap.wrap(PROSE, 72), "- café", "- two"]
    found = read(URL, "text/plain", line_end.join(lines).encode(encoding)).page
    assert found.title == "The <bittern>"
    assert found.text == found.main_text == f"=====\n# The <bittern>\n{PROSE}\n- café\n- two"


def test_a_saved_log_with_colour_codes_and_a_stray_null_is_text():
    assert read(URL, "text/plain", b"\x1b[1;32mpassed\x1b[0m in\0 time").page.text == "passed in time"


def test_a_pdf_gives_its_title_pages_and_links():
    found = read(URL, "application/pdf", pdf(["one", "", "three"], title="Birds", link="next")).page
    assert (found.title, found.text, found.main_text) == ("Birds", "one\nthree", "one\nthree")
    assert found.sections == (Section(0, "", "page=1"), Section(4, "", "page=3"))
    assert found.links == (Link("https://example.com/docs/next", ""),)


@pytest.mark.parametrize("title", ["", "Microsoft Word - draft3.doc", "untitled"])
def test_a_pdf_with_no_real_title_is_named_by_its_first_line(title):
    assert read(URL, "application/pdf", pdf(["Report\nBody"], title=title)).page.title == "Report"


def test_a_pdf_that_cannot_be_read_says_why():
    assert refusal("application/pdf", pdf(["secret"], locked=True)) == "encrypted"
    assert refusal("application/pdf", pdf(["text"])[:60]) == "broken_file"
    assert refusal("application/pdf", b"") == "broken_file"


def test_a_refusal_crosses_a_process_boundary():
    copy = pickle.loads(pickle.dumps(Unreadable("too_deep", "why")))
    assert (copy.code, copy.detail, str(copy)) == ("too_deep", "why", "why")


def test_importing_the_package_loads_no_parser():
    script = "import sys, searchcrawler.extract; print({'resiliparse', 'pypdfium2', 'anydoc', 'w3lib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("name", "content_type", "body", "expected"),
    [
        ("a.md", "text/html", b"<p>x", "html"),
        ("a", "application/pdf", pdf(["x"]), "pdf"),
        ("a", "text/plain", b"x", "txt"),
        ("a", "text/markdown; charset=utf-8", b"x", "md"),
        ("README.MD?raw=1", "text/plain", b"x", "md"),
    ],
)
def test_a_page_has_the_type_of_its_file(name, content_type, body, expected):
    assert read(f"{URL}/{name}", content_type, body).page.type == expected
