import pytest

from searchcrawler.extract import read
from searchcrawler.extract.options import ReadOptions
from searchcrawler.urls.normalize import normalize, path_of, redirect_target
from searchcrawler.urls.routes import link_to

APP = "https://example.com/app/"


@pytest.mark.parametrize(
    ("written", "route"),
    [
        ("#/guide", "#/guide"),
        ("#!/guide/", "#!/guide/"),
        ("#/", ""),
        ("#!/", ""),
        ("#guide", ""),
        ("#/guide#setup", "#/guide"),
        ("#/item?id=5&utm_source=mail", "#/item?id=5"),
        ("#/?utm_source=mail", ""),
        ("#/caf%c3%a9 %7E", "#/caf%C3%A9%20~"),
        ("#/café", "#/caf%C3%A9"),
    ],
)
def test_a_route_has_one_spelling_and_is_kept_only_when_asked_for(written, route):
    assert normalize(written, APP, keeps_route=True) == APP + route
    assert normalize(APP + route, keeps_route=True) == APP + route
    assert normalize(written, APP) == APP


def test_a_route_is_no_part_of_the_path():
    assert path_of(f"{APP}#/guide/setup?tab=2") == "/app/"


def test_a_redirect_inherits_the_route():
    source = "https://example.com/app#/guide"
    assert redirect_target("/app/", source, keeps_route=True) == f"{APP}#/guide"
    assert redirect_target("/app/#/", source, keeps_route=True) == APP
    assert redirect_target("/app/#/login", "https://example.com/", keeps_route=False) == APP


@pytest.mark.parametrize(
    ("url", "anchor", "link"),
    [
        (APP, "first steps", f"{APP}#first%20steps"),
        (APP, "", APP),
        (APP, "/?id=setup", f"{APP}#/?id=setup"),
        (f"{APP}#/guide", "/guide#caf%C3%A9", f"{APP}#/guide#caf%C3%A9"),
        (f"{APP}#/guide", "setup", f"{APP}#/guide"),
    ],
)
def test_a_link_to_a_place_keeps_to_its_page(url, anchor, link):
    assert link_to(url, anchor) == link


def test_links_to_routes_are_pages_only_under_render():
    hrefs = ("#/a/b", "#/guide", "#top", "#", "#/", "other.html#!/c", "other.html#top", "")
    body = "".join(f'<a href="{href}">x</a>' for href in hrefs).encode()

    def targets(url, **options):
        return [link.url for link in read(url, "text/html", body, ReadOptions(**options)).page.links]

    assert targets(APP) == [f"{APP}other.html"]
    assert targets(f"{APP}#/guide", keeps_routes=True) == [
        f"{APP}#/a/b",
        APP,
        f"{APP}other.html#!/c",
        f"{APP}other.html",
    ]
