from tests.index.backends import SITE, page

TRAIL = '<nav class="breadcrumbs"{}><a href="/">Home</a> » <a href="/c/7">Birds of prey</a></nav>'
STATED = (
    '<script type="application/ld+json">'
    '{"@type": "BreadcrumbList", "itemListElement": [{"name": "Birds of prey", "item": "/c/7"}]}</script>'
)


def test_a_hit_has_its_own_trail_or_else_the_names_of_its_folders(linked):
    expected = {
        "/p/1": ("Birds of prey",),
        "/p/withheld": ("P",),
        "/p/hidden": ("P",),
        "/p/stated": ("Birds of prey",),
        "/p/stated-and-withheld": ("P",),
        "/guide/index.html": (),
        "/guide/night_owls/a": ("Field guide", "Night owls"),
        "/de/%C3%BCber-uns/v1.2/a?at=/b/c": ("Über uns", "V1.2"),
        "/files/a": ("Files",),
        "/top": (),
    }
    html = {
        "/p/1": TRAIL.format(""),
        "/p/withheld": TRAIL.format(" data-nosnippet"),
        "/p/hidden": TRAIL.format(" data-nosnippet hidden"),
        "/p/stated": f"{STATED}<p data-nosnippet>We use cookies.</p>",
        "/p/stated-and-withheld": STATED + TRAIL.format(" data-nosnippet"),
        "/guide/index.html": "<title>Field guide</title>",
    }
    pages = [
        page(path, f"{html.get(path, '')}<p>owl n{number}", lang="de" if "/de/" in path else "en")
        for number, path in enumerate(expected)
    ]
    searcher = linked([*pages, page("/files/", "<title>Index of /files/</title>a")])
    assert {hit.url.removeprefix(SITE): hit.breadcrumbs for hit in searcher.search("owl").hits} == expected
