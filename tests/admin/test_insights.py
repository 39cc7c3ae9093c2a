import json
from pathlib import Path

import pytest

from searchcrawler.admin import insights
from searchcrawler.admin.query_log import Open, QueryLog, Search, today
from searchcrawler.api import Searcher
from searchcrawler.config.collection import Collection
from searchcrawler.errors import StoreUnavailable
from tests.admin.test_query_log import ago

OWL = "https://a.example/owl"


def found(query, corrected="", by_reader=True):
    return Search(query, "", corrected, True, by_reader)


def not_found(query, site=""):
    return Search(query, site, "", False, True)


@pytest.fixture
def log(shell):
    shell.add({"url": OWL, "text": "The barn owl hunts voles."})
    return QueryLog(Collection.named())


@pytest.fixture
def report(shell):
    return lambda *options: json.loads(shell("insights", "--json", *options))


def test_the_lists_tell_what_failed_readers_from_what_served_them(log, report):
    log.add([(found("owl"), 3), (Open("owl", OWL), 1), (not_found("parking"), 1)], ago(1))
    log.add(
        [
            (found("owl"), 2),
            (Open("owl", OWL), 1),
            (found("voles", by_reader=False), 4),
            (found("hunst", "hunts"), 2),
            (found("hunst", "hunts", by_reader=False), 1),
            (not_found("parking"), 1),
            (Open("never searched", OWL), 1),
        ],
        today(),
    )
    shown = report()
    assert shown["commonest"] == [
        {"query": "owl", "count": 5, "opened": 2, "most_opened": OWL},
        {"query": "voles", "count": 4},
        {"query": "hunst", "count": 3, "corrected": "hunts", "opened": 0},
        {"query": "parking", "count": 2},
    ]
    assert shown["no_results"] == [{"query": "parking", "count": 2}]
    assert shown["nothing_opened"] == [{"query": "hunst", "count": 2, "corrected": "hunts"}]
    assert (shown["searches"], shown["searches_without_results"]) == (14, 2)
    assert [(row["query"], row["count"]) for row in report("--days", "1", "-n", "1")["commonest"]] == [
        ("voles", 4)
    ]


def test_a_query_that_has_results_now_is_listed_apart_and_takes_no_place(log, shell, report):
    log.add([(not_found("parking"), 9), (not_found("owl", "b.example"), 2), (not_found("zebra"), 1)], today())
    assert [row["query"] for row in report("-n", "1")["no_results"]] == ["parking"]
    shell.add({"url": "https://a.example/parking", "text": "Parking is free."})
    shown = report("-n", "1")
    assert shown["no_results"] == [{"query": "owl", "count": 2, "site": "b.example"}]
    assert shown["now_found"] == [{"query": "parking", "count": 9}]


def test_a_query_is_searched_again_with_its_filters(log, report):
    log.add(
        [(Search("owl", "", "", False, True, one), 1) for one in ("lang:en\ntype:pdf", "gone:x")], today()
    )
    assert [row["filters"] for row in report()["no_results"]] == [["gone:x"], ["lang:en", "type:pdf"]]


def test_a_query_that_was_exact_is_not_corrected_when_it_is_searched_again(log, report):
    log.add([(Search("hunst", "", "", False, False, exact=exact), 1) for exact in (True, False)], today())
    assert report()["no_results"] == [{"query": "hunst", "count": 1, "exact": True}]


def test_the_advice_mends_a_query(log, shell, report):
    log.add([(not_found("holiday"), 1)], today())
    shell.add({"url": "https://a.example/leave", "text": "Book annual leave early."})
    advice = shell("insights").partition("settings file:")[2].partition("\n\n")[0]
    Path("searchcrawler.toml").write_text(advice)
    assert (report()["no_results"], report()["now_found"]) == ([], [{"query": "holiday", "count": 1}])


def test_queries_that_were_not_searched_again_stay_listed_with_a_warning(log, monkeypatch):
    def unavailable():
        raise StoreUnavailable("The server is away.")

    log.add([(not_found("owl"), 2), (not_found("voles"), 1)], today())
    shown = insights.insights_of(log, unavailable, None, 5)
    assert len(shown.no_results) == 2 and "The server is away." in shown.warnings[0]
    monkeypatch.setattr(insights, "_MAX_NOW_FOUND", 1)
    with Searcher.open() as searcher:
        shown = insights.insights_of(log, lambda: searcher, None, 5)
    assert [row.query for row in shown.no_results] == ["voles"] and "not searched again" in shown.warnings[0]


def test_a_readers_text_cannot_drive_the_terminal_or_forge_a_line(log, shell):
    hostile = "\x1b]0;x\x07\x9b2J\u202eabc\u200f\r\n   999  forged"
    log.add(
        [(not_found(hostile, hostile), 1), (found("نامه\u200cها", hostile), 1), (found("x" * 999), 1)],
        today(),
    )
    text = shell("insights")
    assert r"\x1b]0;x\x07\x9b2J\u202eabc\u200f\r\n   999  forged" in text
    assert {c for c in text if not c.isprintable()} == {"\n", "\u200c"}
    assert "x" * 201 not in text
    assert shell("insights", "--json").strip().isprintable()


def test_a_damaged_day_is_named_and_the_others_are_shown(log, shell):
    log.add([(found("owl"), 1)], today())
    (log.folder / f"{ago(1)}.sqlite").write_text("no database" * 100)
    text = shell("insights")
    assert f"{ago(1)} is left out" in text and "1 search from" in text


def test_reading_the_log_expires_it(log, report):
    log.add([(found("owl"), 1)], ago(30))
    assert report("--days", "1000000000")["searches"] == 0
    assert not log.sizes()


def test_without_a_log_it_says_how_to_start_one(log, shell):
    assert "searchcrawler serve --log-queries" in shell("insights", status=2)
    assert not log.exists()


def test_clearing_keeps_the_limits_and_deleting_the_collection_keeps_nothing(log, shell, report):
    QueryLog(Collection.named(), days=3).add([(found("owl"), 1)], today())
    assert "without --days" in shell("insights", "--clear", "--days", "1", status=2)
    shell("insights", "--clear")
    assert (report()["searches"], report()["kept_days"]) == (0, 3)
    log.add([(found("owl"), 1)], today())
    assert "the query log" in shell("delete", "--all", "-y")
    assert not Collection.named().folder.exists()
