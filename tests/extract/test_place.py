"""What a page says of its place in the site, and of its translations."""

import json

import pytest

from searchcrawler.extract import read
from searchcrawler.extract.editing import with_text
from searchcrawler.extract.options import ReadOptions

URL = "https://example.com/birds/owls/barn"
STEPS = [("Start", "/"), ("Birds", "/birds/"), ("Owls", "/birds/owls/"), ("Barn owl", URL)]
LINKS = [f'<a href="{url}">{name}</a>' for name, url in STEPS]


def page_of(html, content_type="text/html", **options):
    return read(URL, content_type, html.encode(), ReadOptions(**options)).page


def linked_data(steps):
    data = {"@graph": [{"@type": "BreadcrumbList", "itemListElement": steps}]}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    "html",
    [
        linked_data(
            [{"position": n, "name": name, "item": url} for n, (name, url) in enumerate(STEPS, 8)][::-1]
        ),
        linked_data(
            [{"item": {"@id": url, "name": name}} for name, url in STEPS[:3]] + [{"name": "Barn owl"}]
        ),
        f'<p id="Breadcrumbs">You are here: {" › ".join(LINKS[:3])} › Barn owl</p>',
        f'<nav aria-label="Breadcrumb"><ol><li>{"<li>/<li>".join(LINKS)}</ol></nav>',
        f'<ul class="breadcrumb"><li>Here:<li><a href="/"><svg></svg></a><li>Birds<li>{LINKS[2]} »<li>Barn owl'
        '<li><a href="https://git.example/edit">Edit this page</a></ul>',
        f'<div class="has-breadcrumbs"><div class="breadcrumbs">{"".join(LINKS)}</div><h1>Owl</h1><a href=/x>x</a></div>',
    ],
)
def test_a_trail_gives_the_sections_between_the_home_page_and_the_page(html):
    assert page_of(html).breadcrumbs == ("Birds", "Owls")


@pytest.mark.parametrize("steps", [None, 7, "x", [None, [], {"item": 3, "name": {}, "position": {}}]])
def test_a_malformed_trail_gives_none(steps):
    assert page_of(linked_data(steps)).breadcrumbs == ()


def test_a_trail_keeps_nothing_that_the_owner_or_a_pipeline_took_out():
    html = f'<p class="breadcrumbs">{" ".join(LINKS)}</p><p>Text'
    assert page_of(html, remove=".breadcrumbs").breadcrumbs == ()
    page = page_of(html)
    assert with_text(page, page.text.replace("Birds", "")).breadcrumbs == ("Owls",)


def test_link_elements_name_one_address_for_each_language():
    page = page_of(
        '<link rel="alternate" hreflang="de" type="application/rss+xml" href="/de/feed">'
        '<link rel="ALTERNATE" hreflang=" de " href="/de#top"><link rel="alternate" hreflang="de" href="/other">'
        f'<link rel="alternate" hreflang="pt_BR" href="{URL}"><link rel="alternate" hreflang="x-default" href="/">'
        '<link rel="alternate" hreflang="<b>" href="/b"><link rel="alternate" hreflang="fr" href="javascript:1">'
    )
    assert [(one.lang, one.url) for one in page.alternates] == [
        ("de", "https://example.com/de"),
        ("pt-br", URL),
        ("x-default", "https://example.com/"),
    ]
    assert (page.lang, page.canonical) == ("pt", "")


def test_link_headers_name_the_translations_of_any_file():
    header = '</a,b.txt>; title="x, <y>"; rel="alternate"; hreflang="de", </c.css>; rel=preload; hreflang=it'
    page = page_of("Owls", "text/plain", link_headers=(header, "</fr.txt>;HREFLANG=fr;rel=alternate", "<"))
    assert [(one.lang, one.url[19:]) for one in page.alternates] == [("de", "/a,b.txt"), ("fr", "/fr.txt")]
    assert page.digest != page_of("Owls", "text/plain").digest
