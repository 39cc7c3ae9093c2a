import random
import unicodedata

import pytest

from searchcrawler.extract import limits, read
from searchcrawler.extract.document import Unreadable
from tests.extract.samples import URL, page, pdf

MANY = limits.MAX_DEPTH + 1
PAST_A_LIMIT = {
    "nesting": (lambda: "<div>" * MANY, "too_deep", limits.MAX_DEPTH),
    "nesting behind stray end tags": (lambda: "<span><div></span></x>" * MANY, "too_deep", limits.MAX_DEPTH),
    "tags": (lambda: "<br>" * (limits.MAX_TAGS + 1), "too_large", limits.MAX_TAGS),
    "formatting copied into each paragraph": (
        lambda: "<p>" + "".join(f"<b id={n}>" for n in range(1500)) + "<p>x" * 1500,
        "too_large",
        limits.MAX_TAGS,
    ),
    "attributes": (
        lambda: "<p " + " ".join(f"a{n}" for n in range(20_000)) + ">",
        "too_large",
        limits.MAX_ATTRIBUTES,
    ),
    "links": (lambda: "<area href=a>" * (limits.MAX_LINKS + 1), "too_many_links", limits.MAX_LINKS),
    "a long base in every link": (
        lambda: f"<base href=/{'x' * 100_000}/>" + "".join(f"<a href={n}>" for n in range(300)),
        "too_large",
        limits.MAX_LINK_CHARACTERS,
    ),
    "text": (lambda: "x" * (limits.MAX_TEXT + 1), "too_large", limits.MAX_TEXT),
}


@pytest.mark.parametrize("kind", PAST_A_LIMIT)
def test_a_page_past_a_limit_is_refused_with_that_limit(kind):
    markup, code, limit = PAST_A_LIMIT[kind]
    with pytest.raises(Unreadable, match=f"{limit:,}") as raised:
        page(markup())
    assert raised.value.code == code


def test_a_pdf_with_too_many_pages_is_refused():
    with pytest.raises(Unreadable, match=f"{limits.MAX_PDF_PAGES:,} pages"):
        read(URL, "application/pdf", pdf([""] * (limits.MAX_PDF_PAGES + 1)))


@pytest.mark.parametrize(
    "row", ["<p><font size=2>x", "<tr><td><b>x", "<li><a name=a>x", "<svg><path/></svg>x", "<!--<div>-->x"]
)
def test_a_long_page_that_leaves_elements_open_is_not_deep(row):
    assert page("<table><td>" + row * MANY).text.count("x") == MANY


def test_a_page_nested_nearly_to_the_limit_is_read():
    assert page("<div>" * (limits.MAX_DEPTH - 1) + "deep").main_text == "deep"


TAGS = "a p h1 h2 dt dfn main nav ul li td table pre svg math script title select section frameset frame xmp"
MORE_TAGS = (
    "plaintext noscript iframe template textarea base meta link body html dialog searchcrawler-end x<y"
)
ATTRIBUTES = [
    "",
    " id=a",
    " hidden",
    " href=/a",
    ' name="\x1b"',
    " href='http://['",
    " role=main",
    ' a"=',
    " =",
]
TEXTS = [
    "word",
    " ",
    "\n",
    "\0",
    "\x01",
    "\x02",
    "&#xD800;",
    "&#27;",
    "\x85",
    "<",
    "<!--",
    "<?",
    "¶",
    "e\u0301",
]


def tag_soup(chance):
    names = f"{TAGS} {MORE_TAGS}".split()
    pieces = [
        chance.choice(TEXTS)
        if chance.random() < 0.5
        else f"<{chance.choice(['', '', '/'])}{chance.choice(names)}{chance.choice(ATTRIBUTES)}>"
        for _ in range(chance.randrange(40))
    ]
    return "".join(pieces).encode()


def damaged_pdf(chance):
    body = bytearray(pdf(["one", "two"], title="Title", link="/a"))
    for _ in range(chance.randrange(6)):
        body[chance.randrange(len(body))] = chance.randrange(256)
    return bytes(body)


def noise(chance):
    return chance.randbytes(chance.randrange(60))


@pytest.mark.parametrize(("make", "rounds"), [(tag_soup, 2000), (damaged_pdf, 200), (noise, 500)])
def test_any_bytes_give_a_well_formed_page_or_a_refusal(make, rounds):
    chance = random.Random(1)
    types = ["text/html", "text/html", "application/xhtml+xml", "text/plain", "", "text/html; charset=utf-16"]
    pages = []
    for _ in range(rounds):
        try:
            pages.append(read(URL, chance.choice(types), make(chance)).page)
        except Unreadable as refusal:
            assert refusal.detail
    assert len(pages) > rounds / 3
    for found in pages:
        lines = found.text.split("\n") if found.text else []
        assert all(line and line == " ".join(line.split()) for line in lines)
        names = [mark.name for mark in found.terms + found.ids] + [link.text for link in found.links]
        names += [section.heading + section.anchor for section in found.sections]
        assert not {"Cc", "Cs"} & set(map(unicodedata.category, "".join([found.title, *lines, *names])))
        assert set(found.main_text.splitlines()) <= set(lines)
        assert all(0 <= start < end <= len(found.text) for start, end in found.main)
        for places in (found.sections, found.terms, found.ids):
            starts = [place.start for place in places]
            assert starts == sorted(starts) and all(0 <= start <= len(found.text) for start in starts)
