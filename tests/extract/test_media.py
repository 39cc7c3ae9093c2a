import pytest

from searchcrawler.extract.media import file_name, format_of, type_for_name
from tests.extract.office_samples import docx, xls, zipped

PAGE = b"<!doctype html><p>Text"


@pytest.mark.parametrize(
    ("content_type", "name", "body", "expected"),
    [
        ("application/force-download", "get.php", b"%PDF-1.7", "pdf"),
        ("text/html", "a", b"%PDF-1.7", "pdf"),
        ("application/octet-stream", "get.php", b"Warning: slow\n%PDF-1.7\n1 0 obj", "pdf"),
        ("application/zip", "a", docx(""), "docx"),
        ("text/plain", "a.xls", xls("a"), "xls"),
        ("application/msword", "a.doc", rb"{\rtf1", "rtf"),
        ("application/msword", "a.doc", PAGE, "html"),
        ("application/vnd.ms-excel", "a.xls", b"a\tb\n", "tsv"),
        ("application/octet-stream", "a.md", b"# A", "md"),
        ("application/octet-stream", "a", PAGE, "html"),
        ("text/plain", "a", PAGE, "html"),
        ("text/plain", "source.txt", PAGE, "txt"),
        ("text/html", "a.docx", PAGE, "html"),
        ("text/html", "a", b"<p>a" + bytes(100), "html"),
        ("application/octet-stream", "id_rsa", b"-----BEGIN", None),
        ("application/json", "a", b"{}", None),
        ("application/zip", "a", zipped({"src/a.c": ""}), None),
        ("application/octet-stream", "setup.msi", xls("a"), None),
        ("text/csv", "a.csv", bytes(100), None),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_bytes_go_before_a_label_and_a_label_before_a_name(content_type, name, body, expected):
    format_ = format_of(content_type, name, body)
    assert (format_ and format_.type) == expected


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("", "my file.pdf"),
        ("inline", "my file.pdf"),
        ('attachment; filename="a; b.pdf"', "a; b.pdf"),
        ("attachment; FILENAME=Annual report.pdf", "Annual report.pdf"),
        ("attachment; filename*=UTF-8''r%C3%A9sum%C3%A9.pdf; filename=resume.pdf", "résumé.pdf"),
        ('attachment; filename="résumé.pdf"'.encode().decode("latin-1"), "résumé.pdf"),
        ('attachment; filename="résumé.pdf"', "résumé.pdf"),
        ('attachment; filename="../../up.pdf"', "up.pdf"),
    ],
)
def test_a_file_has_the_name_that_a_browser_would_save_it_under(header, expected):
    assert file_name("https://example.com/a/my%20file.pdf?b=c/d", header) == expected


def test_a_name_stands_for_a_media_type():
    names = ["a/B.MD", "a.csv", "a.png", "md", "a.md/b"]
    assert list(map(type_for_name, names)) == ["text/markdown", "text/csv", None, None, None]
