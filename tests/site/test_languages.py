import pytest

from search_cli.site.languages import accepted_languages


@pytest.mark.parametrize(
    ("header", "languages"),
    [
        ("de-CH,de;q=0.9,en;q=0.8", ("de-ch", "de", "en")),
        ("en;q=0.5, fr , pt_BR ; Q=0.7", ("fr", "pt-br", "en")),
        ("*, de;q=0, fr;q=high, <b>, zh-Hant-TW;q=0.1", ("zh-hant-tw",)),
        ("", ()),
    ],
)
def test_the_readers_languages_come_best_first(header, languages):
    assert accepted_languages(header) == languages


def test_a_long_header_gives_its_first_languages():
    assert accepted_languages(",".join(f"en-{n}" for n in range(500))) == tuple(f"en-{n}" for n in range(10))
