import shutil

import pytest
from playwright.sync_api import sync_playwright

from searchcrawler.extract import read
from tests.extract.samples import URL, pdf


def page(body, url=URL):
    return read(url, "application/pdf", body).page


def drawn(operators, letters=(), info=""):
    """A PDF whose codes A, B, C... stand for `letters`. PDFium rebuilds its missing cross-references."""
    mapped = "".join(f"<{65 + at:02x}><{text.encode('utf-16-be').hex()}>" for at, text in enumerate(letters))
    streams = (f"BT /F 10 Tf 50 700 Td {operators} ET", f"{len(letters)} beginbfchar {mapped} endbfchar")
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding/ToUnicode 5 0 R>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F{font}>>>>>>",
        *(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream" for stream in streams),
        f"<<{info}>>",
    ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 6 0 R>>\n%%EOF".encode("latin-1")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("the imple-\nmentation of it", "implementation"),
        ("a row of rhodo-\ndendrons", "rhododendrons"),
        ("in the back-\nground", "background"),
        ("THE INTRO-\nDUCTION", "INTRODUCTION"),
        ("with a slate-\nroofed porch", "slate-roofed"),
        ("they stood side-\nby-side", "side-by-side"),
        ("an Anglo-\nSaxon church", "Anglo-Saxon"),
        ("send an e-\nmail", "e-mail"),
        ("a 64-\nbit word", "64-bit"),
        ("we co-operate, and they co-\noperate", "they co-operate"),
        (
            "Die Mitglieder haben heute mit der Bibliotheks-\nleitung gesprochen und sind damit zufrieden",
            "Bibliotheksleitung",
        ),
    ],
)
def test_a_broken_word_is_joined_and_a_compound_keeps_its_hyphen(written, expected):
    assert expected in page(pdf([written])).text


@pytest.mark.parametrize(
    ("operators", "expected"),
    [
        (r"[(caf)-111(\264)444(e cr)-111(`)444(eme)]TJ", "café crème"),
        (r"[(Mu)444(\250)-111(ller)]TJ", "Müller"),
        (r"[(garc)416(\270)-83(on)]TJ", "garçon"),
        ("(run `ls` in ~home, a^b)Tj", "run `ls` in ~home, a^b"),
    ],
)
def test_an_accent_belongs_to_the_letter_that_it_stands_on(operators, expected):
    assert page(drawn(operators)).text == expected


@pytest.mark.parametrize(
    ("operators", "expected"),
    [
        ("[(Y)-190(E)-190(A)-190(R)-190(L)-190(Y)]TJ", "YEARLY"),
        ("[(rows)-333(A)-333(B)-333(C)-333(D)]TJ", "rows A B C D"),
        ("(the plover)Tj 3 Ts (12)Tj 0 Ts ( sends utf8)Tj", "the plover 12 sends utf8"),
    ],
)
def test_words_end_where_their_glyphs_show(operators, expected):
    assert page(drawn(operators)).text == expected


def test_ligatures_are_spelled_out():
    assert page(drawn("(oAce)Tj", ["ﬃ"])).text == "office"


@pytest.mark.parametrize("lam_alef", ["لا", "\ufefc"])
def test_arabic_drawn_from_the_left_is_read_from_the_right(lam_alef):
    assert page(drawn("(ABC 12 BA)Tj", ["م", lam_alef, "س"])).text == "ملا 12 سلام"


def test_right_to_left_text_that_a_browser_printed_keeps_its_order():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs a browser: put chromium on PATH, for example with `apt install chromium`")
    lines = [
        ("rtl", "يغلق المتحف في 9:30 مساء (إلا الجمعة)."),
        ("rtl", "نستخدم Debian Linux منذ عام 2019"),
        ("rtl", "המוזיאון נסגר אחרי 12 שעות עם Open Day"),
        ("ltr", "They greet with בוקר טוב each day"),
    ]
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=program).new_page()
        tab.set_content(
            "".join(f'<p dir={way} style="font-family:DejaVu Sans">{text}' for way, text in lines)
        )
        printed = tab.pdf()
    assert page(printed).text.split("\n") == [text for _, text in lines]


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("D:20220304103000+02'00'", "2022-03-04T08:30:00Z"),
        ("D:20220304103000Z", "2022-03-04T10:30:00Z"),
        ("D:20220304", "2022-03-04"),
        ("D:19700101000000Z", ""),
        ("D:20221399", ""),
    ],
)
def test_properties_give_the_description_and_date(written, date):
    found = page(drawn("(x)Tj", info=f"/Subject(Tide tables)/CreationDate({written})"))
    assert (found.description, found.date) == ("Tide tables", date)


def test_a_scan_is_titled_by_its_name():
    found = page(pdf([""]), "https://example.com/Signed%20lease.PDF?v=2")
    assert (found.title, found.file_name, found.text, found.type) == (
        "Signed lease",
        "Signed lease.PDF",
        "",
        "pdf",
    )
