"""Synonyms and pins in the settings file, and its edits while searches go on."""

import re
from pathlib import Path

import pytest

from searchcrawler.config.live_settings import LiveSettings
from searchcrawler.config.search_settings import SearchSettings
from searchcrawler.config.settings_file import FILE_NAME, VARIABLE, load_settings
from searchcrawler.errors import SearchcrawlerError

GOOD = '[search]\nsynonyms = [["congé", "leave"]]\n'
PINS = "[search.pins]\n"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv(VARIABLE, raising=False)
    return tmp_path / FILE_NAME


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('synonyms = [["a", "b"]]', "Put it under [search]"),
        ('[search]\nsynonym = [["a", "b"]]', "[search]: There is no key 'synonym'. Did you mean 'synonyms'?"),
        ('[search]\nsynonyms = ["a", "b"]', "[search]: synonyms is a list of lists"),
        ('[search.synonyms]\na = ["b"]', "[search]: synonyms has the wrong type. Give lists in a list"),
        (
            '[search]\nsynonyms = [["a", "b"], ["c, d"]]',
            "List 2 of synonyms ('c, d'…) needs two terms or more",
        ),
        ("[search]\nsynonyms = [[]]", "List 1 of synonyms needs two terms"),
        ('[search]\nsynonyms = [["a", 401]]', "an item that is not text"),
        ('[search]\nsynonyms = [["and", "&"]]', "'&' has no letter or digit"),
        (f'[search]\nsynonyms = [["a", "{"b " * 13}"]]', "has over 12 words"),
        (f"[search]\nsynonyms = [{[f't{n}' for n in range(51)]}]", "has over 50 terms"),
        ('[search]\npins = ["https://example.com/"]', "a line [search.pins]"),
        (PINS + 'fees = ["/fees"]', "[search.pins]: The pin 'fees' has '/fees', which is not a whole http"),
        (PINS + 'fees = ["ftp://ann:secret@example.com/"]', "not a whole http"),
        (PINS + "fees = 3", "not a whole http"),
        (PINS + f"fees = {['example.com'] * 51}", "has over 50 URLs"),
        (PINS + 'node.js = ["example.com"]', 'in quotes, as in "node.js"'),
        (PINS + 'sick leave = ["example.com"]', "Put the text before = in quotes"),
        (PINS + 'congé = ["example.com"]', "Put the text before = in quotes"),
        (PINS + 'synonyms = [["a", "b"]]', "Move it above that table"),
    ],
)
def test_a_mistake_is_named_with_its_place_and_its_fix(file, content, said):
    file.write_text(content, encoding="utf-8")
    with pytest.raises(SearchcrawlerError, match=f"^{FILE_NAME}.*{re.escape(said)}") as error:
        load_settings()
    assert "secret" not in str(error.value)


def test_the_example_in_the_docs_is_valid(file):
    doc = (Path(__file__).parents[2] / "docs/tuning.md").read_text(encoding="utf-8")
    file.write_text(re.search(r"```toml\n(.*?)```", doc, re.DOTALL)[1])
    search = load_settings().search
    assert (len(search.synonyms), list(search.pins)) == (2, ["expenses", "sick leave"])


def test_a_file_is_followed_as_it_is_made_edited_and_removed(file, monkeypatch):
    live = LiveSettings(load_settings())
    monkeypatch.chdir("/")
    assert live.search() == SearchSettings()
    for term, encoding in (
        ("leave", "utf-8"),
        ("break", "utf-8"),
        ("pause", "utf-16"),
        ("relax", "utf-8-sig"),
    ):
        file.write_text(GOOD.replace("leave", term), encoding=encoding, newline="\r\n")
        assert live.search().synonyms == (("congé", term),)
        assert live.search() is live.search()
    file.unlink()
    assert live.search() == SearchSettings()


def test_a_broken_or_missing_file_keeps_the_last_good_values_and_is_logged_once(file, caplog):
    file.write_text(GOOD, encoding="utf-8")
    live = LiveSettings(load_settings(file))
    good = live.search()
    for spoil in (lambda: file.write_text(GOOD[:-6], encoding="utf-8"), file.unlink):
        caplog.clear()
        spoil()
        assert live.search() is live.search() is good
        assert [str(file) in record.getMessage() for record in caplog.records] == [True]


def test_a_file_that_is_empty_for_a_moment_while_it_is_saved_loses_nothing(file, monkeypatch):
    file.write_text(GOOD, encoding="utf-8")
    live = LiveSettings(load_settings())
    file.write_text("")
    monkeypatch.setattr("time.sleep", lambda seconds: file.write_text(GOOD, encoding="utf-8"))
    assert live.search().synonyms


def test_no_file_is_followed_where_none_was_asked_for(file):
    live = LiveSettings(load_settings(""))
    file.write_text(GOOD, encoding="utf-8")
    assert live.search() == SearchSettings()
