"""Markdown, CSV and TSV."""

import pytest

from searchcrawler.extract import read
from searchcrawler.extract.limits import MAX_MARKDOWN
from searchcrawler.extract.page import Link

FOLDER = "https://example.com/docs/"
GUIDE = """\
# The *boiler*

Bleed the radi**ator**,
then see [the valves](valves.md#types) and [home][1].

## Use `reset`

| Part | Price |
|---|---|
| Pump | 40 |

```sh
# no heading
```

## Use `reset`

A List<String> or a <script> is text. <!-- unseen -->

## Faults {#help}

[1]: ../README.md
"""


def page(name, body, content_type="text/plain"):
    return read(FOLDER + name, content_type, body.encode() if isinstance(body, str) else body).page


@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-16")])
def test_markdown_gives_its_text_sections_and_links(line_end, encoding):
    found = page("guide.md", GUIDE.replace("\n", line_end).encode(encoding))
    assert (found.type, found.title, found.main_text) == ("md", "The boiler", found.text)
    assert found.text.split("\n") == [
        *(
            "The boiler",
            "Bleed the radiator, then see the valves and home.",
            "Use reset",
            "Part",
            "Price",
            "Pump",
            "40",
        ),
        *("# no heading", "Use reset", "A List<String> or a <script> is text.", "Faults"),
    ]
    assert [section.anchor for section in found.sections] == [
        "the-boiler",
        "use-reset",
        "use-reset-1",
        "help",
    ]
    assert found.links == (
        Link(f"{FOLDER}valves.md", "the valves"),
        Link("https://example.com/README.md", "home"),
    )


@pytest.mark.parametrize(
    "front_matter",
    [
        "---\ntitle: 1984\ndescription: >\n  A short\n  review\ndate: 2024-05-17\ntags: [a]\n---",
        '+++\ntitle = "1984"\nsummary = "A short review"\ndate = 2024-05-17\n+++',
    ],
)
def test_front_matter_gives_the_title_description_and_date(front_matter):
    found = page("a.md", f"{front_matter}\n# Heading")
    assert (found.title, found.description, found.date, found.text) == (
        "1984",
        "A short review",
        "2024-05-17",
        "Heading",
    )


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("2024-05-17 10:30:00 +0200", "2024-05-17T08:30:00Z"),
        ("May 17, 2024", "2024-05-17"),
        ("05/06/2024", ""),
        ("[1]", ""),
    ],
)
def test_a_date_in_front_matter_is_not_guessed(written, date):
    assert page("a.md", f"---\ndate: {written}\n---\nText").date == date


def test_markdown_keeps_its_footnotes_and_the_text_after_a_placeholder():
    found = page("a.md", "Rye[^1] bread\n\n<title>\n\nMalt\n\n<script>run()</script>\n\n[^1]: Dark")
    assert found.text == "Rye bread\n<title>\nMalt\n1\nDark"


def test_markdown_can_withhold_text_from_snippets():
    found = page("a.md", "---\nsummary: civet\n---\nTea <span data-nosnippet>civet</span>")
    assert (found.text, found.nosnippet, found.description) == ("Tea civet", ((4, 9),), "")


@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.csv"])
def test_a_meta_tag_in_a_text_file_does_not_give_its_encoding(name):
    assert "Köln" in page(name, '`<meta charset="iso-8859-1">`\n\nKöln').text


def test_a_flood_of_brackets_is_text():
    assert page("a.md", "![" * 400_000).text == "![" * 400_000


def test_text_between_two_rules_is_no_front_matter():
    assert page("a.md", "---\nFirst words\n\n---\nMore").text == "First words\nMore"


def test_markdown_with_no_heading_is_titled_by_its_name():
    assert page("release_notes.md", "Some text").title == "release notes"


def test_very_long_markdown_is_read_as_plain_text():
    found = page("a.md", "# Log\n" + "**entry**\n" * (MAX_MARKDOWN // 10))
    assert (found.title, found.sections, found.text[:15]) == ("Log", (), "# Log\n**entry**")


@pytest.mark.parametrize(
    "body",
    [
        'name,note\r\nMüller,"one, ""two""\r\nthree"\r\n',
        'name;note;\n\nMüller;"one, ""two"" three";\n;;\n',
        'sep=|\nname|note\nMüller|one, "two" three',
        'name\tnote\rMüller\tone, "two" three'.encode("utf-16"),
        'name, note\nMüller, "one, ""two"" three"'.encode("utf-8-sig"),
    ],
)
def test_each_cell_is_a_line_however_the_table_was_saved(body):
    found = page("suppliers.csv", body, "application/vnd.ms-excel")
    assert (found.type, found.title) == ("csv", "suppliers")
    assert found.text == 'name\nnote\nMüller\none, "two" three'


def test_decimal_commas_do_not_split_cells():
    assert page("a.csv", "Prices\nitem;net;gross\ntea;1,50;1,80").text.endswith("tea\n1,50\n1,80")
    assert page("a.tsv", "tea, green\t1,50").text == "tea, green\n1,50"
