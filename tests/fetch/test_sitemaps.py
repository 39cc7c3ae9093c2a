import gzip

import pytest

from searchcrawler.fetch import sitemaps
from searchcrawler.fetch.sitemaps import MAX_SITEMAP_URLS, Sitemap, read_sitemap

SITE = "https://example.com"
URL = f"{SITE}/sitemap.xml"
A = f"{SITE}/caf%C3%A9?a=1&copy=2"


def urlset(entry):
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url>{entry}</url></urlset>'


CLEAN = urlset(f"<loc>{SITE}/café?a=1&amp;copy=2</loc>")
AS_SERVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "latin-1": f'<?xml version="1.0" encoding="ISO-8859-1"?>{CLEAN}'.encode("latin-1"),
    "leading space": f'\r\n  <?xml version="1.0"?><!-- <html> -->{CLEAN}'.encode(),
    "a script's warning first": f"<br /><b>Notice</b>: undefined index<br />\n{CLEAN}".encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip cut short": gzip.compress(CLEAN.encode())[:-8],
    "raw ampersand": urlset(f"<loc>\n {A} </loc>").encode(),
    "cdata": urlset(f"<loc> <![CDATA[{A}]]> </loc>").encode(),
    "relative": urlset("<loc>/caf&#xE9;?a=1&#38;copy=2#top</loc>").encode(),
    "upper case": f"<URLSET><URL><LOC>{A}</LOC></URL></URLSET>".encode(),
    "prefixed": f'<s:urlset xmlns:s="x"><s:url><s:loc>{A}</s:loc></s:url></s:urlset>'.encode(),
    "images": urlset(f"<loc>{A}</loc><image:image><image:loc>/i.png</image:loc></image:image>").encode(),
    "unprefixed images": urlset(f'<loc>{A}</loc><image xmlns="i"><loc>/i.png</loc></image>').encode(),
    "commented out": urlset(f"<!--<loc>/old</loc>--><loc>{A}</loc>").encode(),
    "bad entries": urlset(f"<loc></loc></url><url><loc>ftp://x/</loc></url><url><loc>{A}</loc>").encode(),
    "plain list": f"\ufeff# pages\r\n\r\n {A} \r{A}\n".encode(),
}


@pytest.mark.parametrize("form", AS_SERVED)
def test_a_sitemap_means_the_same_however_it_is_served(form):
    assert read_sitemap(URL, AS_SERVED[form]) == Sitemap((A,), ())


def test_an_index_lists_sitemaps():
    body = b"<sitemapindex><sitemap><loc>/a.xml</loc></sitemap></sitemapindex>"
    assert read_sitemap(URL, body) == Sitemap((), (f"{SITE}/a.xml",))


def test_an_empty_sitemap_is_a_sitemap():
    assert read_sitemap(URL, b"<urlset/>") == Sitemap((), ())


@pytest.mark.parametrize(
    "text",
    [
        "",
        f"<!doctype html><pre>{CLEAN}</pre>",
        f"<p>Write {CLEAN}</p>",
        f"How to write one:\n{CLEAN}",
        f"My notes\n{SITE}/a\n",
        f"{SITE}/a is good\n",
        f"<rdf:RDF><link>\n{SITE}/a\n</link></rdf:RDF>",
    ],
)
def test_pages_and_prose_are_not_sitemaps(text):
    assert read_sitemap(URL, text.encode()) is None


def test_damaged_gzip_is_not_a_sitemap():
    assert read_sitemap(URL, b"\x1f\x8b\x08" + b"\xff" * 40) is None


def test_entities_are_not_expanded():
    body = '<!DOCTYPE urlset [<!ENTITY e "secret">]>' + urlset("<loc>/&e;</loc>")
    assert read_sitemap(URL, body.encode()) == Sitemap((f"{SITE}/&e;",), ())


def test_entries_past_the_protocols_count_are_ignored():
    body = "".join(f"{SITE}/{number}\n" for number in range(MAX_SITEMAP_URLS + 5))
    assert len(read_sitemap(URL, body.encode()).pages) == MAX_SITEMAP_URLS


def test_gzip_is_unpacked_only_up_to_the_size_limit(monkeypatch):
    monkeypatch.setattr(sitemaps, "MAX_SITEMAP_BYTES", 1000)
    body = urlset(f"<loc>/early</loc></url>{' ' * 1000}<url><loc>/late</loc>")
    assert read_sitemap(URL, gzip.compress(body.encode())).pages == (f"{SITE}/early",)


def test_a_list_that_the_size_limit_cuts_loses_its_last_line(monkeypatch):
    monkeypatch.setattr(sitemaps, "MAX_SITEMAP_BYTES", 45)
    assert read_sitemap(URL, f"{SITE}/a\n{SITE}/longer\n".encode()).pages == (f"{SITE}/a",)
