"""Crawls of files whose labels say little."""

import gzip
from itertools import chain, repeat

from tests.extract.office_samples import docx, paragraph, zipped
from tests.extract.samples import PROSE, pdf
from tests.support.site import Reply

BYTES = "application/octet-stream"


def endless(start, content_type):
    return lambda _: Reply(chain([start], repeat(bytes(4096))), type=content_type)


def attachment(body, name):
    return Reply(
        body,
        type="application/force-download",
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


def test_files_are_found_by_their_text_name_and_link_text(user, serve):
    files = {
        "/get?id=1": attachment(docx(paragraph("Mileage")), "Travel_policy.docx"),
        "/get?id=2": attachment(pdf([""]), "Signed lease.pdf"),
        "/survey.pdf": Reply(pdf([""]), type=BYTES),
        "/packed": Reply(gzip.compress(pdf(["Bonfires"])), type=BYTES, headers={"Content-Encoding": "gzip"}),
        "/large": Reply(pdf(["Hedges"]) + b" " * 60_000, type="text/html"),
        "/cut.docx": Reply(docx(paragraph("Lost"))[:600], type=BYTES),
        "/archive": endless(zipped({"a.c": ""}), "application/zip"),
        "/film": endless(b"\0\0\0\x18ftypmp42", "text/html"),
        "/long-page": Reply("<p>" + "long " * 20_000),
    }
    home = "".join(
        f'<a href="{path}">{"boundary map" if "survey" in path else "file"}</a> ' for path in files
    )
    site = serve({"/": f"<p>Files</p>{home}", **files})
    user.crawl(site.url, settings={"DOWNLOAD_MAXSIZE": 50_000})
    assert user.indexed() == ["/", "/get?id=1", "/get?id=2", "/large", "/packed", "/survey.pdf"]
    assert user.finds("mileage type:docx") == user.finds("travel policy") == ["/get?id=1"]
    assert user.finds("signed lease") == ["/get?id=2"]
    assert user.finds("boundary map") == ["/", "/survey.pdf"]
    assert len(user.finds("type:pdf")) == 4
    assert "damaged" in user.why(f"{site.origin}/cut.docx").reason
    assert "50,000 bytes" in user.why(f"{site.origin}/long-page").reason
    for path in ("/archive", "/film"):
        assert "first bytes" in user.why(site.origin + path).reason


def test_a_pdf_that_is_replaced_by_a_scan_loses_its_text_and_keeps_its_name(user, serve):
    site = serve({"/lease.pdf": Reply(pdf([PROSE]), type=BYTES), "/other": "<p>Unchanged</p>"})
    user.crawl(site.url)
    assert user.finds("heron") == ["/lease.pdf"]
    site.pages["/lease.pdf"] = Reply(pdf([""]), type=BYTES)
    user.crawl(site.url)
    assert (user.finds("heron"), user.finds("lease")) == ([], ["/lease.pdf"])
