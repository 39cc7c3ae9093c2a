from contextlib import nullcontext

import pytest
from click.testing import CliRunner

from search_cli.searchq import main
from searchcrawler import Searcher
from tests.index.backends import SITE, page

TEXTS = {
    "en": "Install the kernel package with care.",
    "de": "Das Paket mit dem Kernel richten wir sorgfältig ein.",
    "fr": "Installez le paquet du kernel avec soin.",
}


def naming(path, text, alternates, **changes):
    links = "".join(
        f'<link rel="alternate" hreflang="{tag}" href="{url}">' for tag, url in alternates.items()
    )
    return page(path, f"{links}<p>{text}", **changes)


def translated(name="a", **dates):
    urls = {lang: f"/{lang}/{name}" for lang in TEXTS}
    return [naming(urls[lang], f"{TEXTS[lang]} n{name}", urls, date=dates.get(lang, "")) for lang in TEXTS]


def paths(searcher, query="kernel", **options):
    results = searcher.search(query, **options)
    assert results.total == len(results.hits)
    return [hit.url.removeprefix(SITE) for hit in results.hits]


def test_translations_are_one_hit_in_the_readers_language(linked):
    searcher = linked(translated())
    for languages, shown in ([], "en"), (["de-CH", "fr"], "de"), (["ja", "*", "FR_ca"], "fr"), (["ja"], "en"):
        assert paths(searcher, languages=languages) == [f"/{shown}/a"]
    (hit,) = searcher.search("kernel", languages=["de"], explain=True).hits
    assert [(one.lang, one.url) for one in hit.translations] == [
        ("en", f"{SITE}/en/a"),
        ("fr", f"{SITE}/fr/a"),
    ]
    assert (hit.lang, hit.fragments[0].text[:9]) == ("de", "Das Paket")
    assert sum(hit.explanation.values()) == pytest.approx(hit.score, abs=0.01)


def test_each_translation_is_found_by_its_own_words_and_by_filters(linked):
    searcher = linked(translated())
    for query in (
        "sorgfältig",
        "kernel lang:de",
        "site:example.com/de/",
        "wie richten wir das kernel paket ein",
    ):
        assert paths(searcher, query, languages=["en"]) == ["/de/a"]
    assert paths(searcher, filters=["-lang:en"], languages=["en", "fr"]) == ["/fr/a"]


def test_the_readers_translation_is_passed_over_if_it_lacks_a_word_that_another_has(linked):
    urls = {"en": "/en/", "de": "/de/"}
    searcher = linked(
        [
            naming("/en/", "Boot Debian from a CDROM, DVD or USB stick.", urls),
            naming("/de/", "Debian von CDROM, DVD oder USB starten.", urls),
        ]
    )
    assert paths(searcher, "debian cdrom dvd usb", languages=["en"]) == ["/en/"]
    assert paths(searcher, "debian cdrom dvd usb starten", languages=["en"]) == ["/de/"]


def test_pages_of_results_hold_each_group_once(linked):
    searcher = linked([one for number in range(70) for one in translated(str(number))])
    shown = [
        searcher.search("kernel", page=n, per_page=30, languages=["fr"], count_sites=n == 1)
        for n in (1, 2, 3)
    ]
    assert [results.total for results in shown] == [70] * 3
    assert sorted(hit.url for results in shown for hit in results.hits) == sorted(
        f"{SITE}/fr/{n}" for n in range(70)
    )


def test_an_order_by_date_goes_by_the_translations_that_are_shown(linked):
    searcher = linked([*translated("a", en="2020-01-01", de="2024-01-01"), *translated("b", en="2022-01-01")])
    assert paths(searcher, "kernel sort:date") == ["/en/b", "/en/a"]
    assert paths(searcher, "kernel sort:date", languages=["de"]) == ["/de/a", "/de/b"]


def test_a_facet_counts_a_hit_once_for_each_language_that_it_matches_in(linked):
    searcher = linked([*translated("a"), *translated("b")[:2], page("/c", "kernel", lang="fr", type="pdf")])
    found = searcher.search("kernel", count_facets=True).facets
    assert {facet.name: [(one.label, one.count) for one in facet.values] for facet in found} == {
        "type": [("Web page", 2), ("PDF", 1)],
        "language": [("Deutsch", 2), ("English", 2), ("Français", 2)],
    }


def test_a_page_cannot_fold_one_that_does_not_name_it(linked):
    searcher = linked(
        [*translated(), naming("https://other.example/", "Kernel offers", {"it": "/", "en": f"{SITE}/en/a"})]
    )
    assert sorted(paths(searcher, languages=["it"])) == ["/en/a", "https://other.example/"]


def test_a_site_that_names_its_home_pages_everywhere_folds_only_those(linked):
    homes = {"en": "/en/", "de": "/de/", "x-default": "/en/"}
    urls = [f"/{lang}/{name}" for lang in ("de", "en") for name in ("", "a", "b")]
    searcher = linked([naming(url, f"kernel n{number}", homes) for number, url in enumerate(urls)])
    assert sorted(paths(searcher)) == ["/de/a", "/de/b", "/en/", "/en/a", "/en/b"]


def test_a_chain_of_agreements_joins_no_two_pages_of_one_language(linked):
    searcher = linked(
        [
            naming("/1", "kernel one", {"de": "/2"}),
            naming("/2", "kernel zwei", {"en": "/1", "fr": "/3"}),
            naming("/3", "kernel trois", {"de": "/2", "en": "/4"}),
            naming("/4", "kernel four", {"fr": "/3"}),
        ]
    )
    assert sorted(paths(searcher)) == ["/1", "/4"]


@pytest.mark.parametrize("slash", ["", "/"])
def test_regions_and_the_default_choose_among_equal_texts(linked, slash):
    urls = {"en-US": "/us", "en-GB": "/great-britain", "x-default": "/all-others"}
    searcher = linked([naming(url + slash, "kernel", urls) for url in urls.values()])
    assert paths(searcher, languages=["en-GB"]) == [f"/great-britain{slash}"]
    assert paths(searcher, languages=["en-us"]) == [f"/us{slash}"]
    assert paths(searcher, languages=["ja"]) == [f"/all-others{slash}"]


def test_a_translation_is_reached_through_a_redirect_or_another_spelling_and_shown_before_its_duplicate(
    linked,
):
    urls = {"en": "http://example.com/en/index.html", "de": "/old"}
    pages = [
        naming("/en/", TEXTS["en"], urls),
        *(naming(url, TEXTS["de"], urls) for url in ("/de/?from=x", "/de/")),
    ]
    searcher = linked(pages, [(f"{SITE}/old", f"{SITE}/de/")])
    assert paths(searcher, languages=["de"]) == paths(searcher, "paket") == ["/de/"]
    assert [one.url for one in searcher.search("kernel").hits[0].translations] == [f"{SITE}/de/"]


def test_a_group_follows_its_pages_as_they_change_and_go(linked):
    searcher = linked(translated())
    searcher.index.remove([f"{SITE}/en/a"])
    linked([])
    assert [one.lang for one in searcher.search("kernel", languages=["de"]).hits[0].translations] == ["fr"]
    linked([page("/fr/a", "Un autre kernel")])
    assert [hit.translations for hit in searcher.search("kernel").hits] == [(), ()]


def test_searchq_shows_the_translation_for_the_locale(linked, monkeypatch):
    searcher = linked(translated())
    monkeypatch.setattr(Searcher, "open", lambda name: nullcontext(searcher))
    output = CliRunner().invoke(main, ["kernel"], env={"LANGUAGE": "", "LC_ALL": "fr_FR.UTF-8"}).stdout
    assert f"{SITE}/fr/a" in output and "Also in: de, en" in output
