from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pytest

from searchcrawler.extract.metadata import clean_date, clean_description, clean_fields, clean_type


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        (None, ""),
        (" ", ""),
        ("2024-05-17", "2024-05-17"),
        ("20240517", "2024-05-17"),
        ("2024-05-17 09:30", "2024-05-17T09:30:00Z"),
        ("2024-05-17T01:30:00.5+02:00", "2024-05-16T23:30:00Z"),
        (date(987, 1, 2), "0987-01-02"),
        (datetime(2024, 5, 17, 9, tzinfo=timezone(timedelta(hours=-1))), "2024-05-17T10:00:00Z"),
    ],
)
def test_a_date_becomes_a_day_or_a_moment_in_utc(given, stored):
    assert clean_date(given) == stored == clean_date(stored)


def test_a_description_is_one_line_and_a_type_one_word():
    assert clean_description(" Red\n kites\x00 ") == "Red kites"
    assert len(clean_description("kite " * 1_000)) <= 1_000
    assert clean_type(".PDF") == "pdf"


def test_every_field_becomes_a_tuple_of_distinct_strings():
    given = {
        "tags": ["b", "a", "b", None, " "],
        "Price": Decimal("9.50"),
        "n": 0,
        "none": None,
        "größe": {2, 1},
    }
    cleaned = {"Price": ("9.50",), "größe": ("1", "2"), "n": ("0",), "tags": ("b", "a")}
    assert list(clean_fields(given).items()) == list(cleaned.items())
    assert clean_fields(None) == {}


@pytest.mark.parametrize(
    ("clean", "given", "cause"),
    [
        (clean_description, ["a"], "Make it a string"),
        (clean_date, "last Tuesday", "not ISO 8601"),
        (clean_date, "0001-01-01T00:00+05:00", "not ISO 8601"),
        (clean_date, 1715938200, "not ISO 8601"),
        (clean_type, "text/html", "such as html"),
        (clean_type, None, "such as html"),
        (clean_fields, ["author"], "mapping"),
        (clean_fields, {"first name": "a"}, "cannot name a field"),
        (clean_fields, {1: "a"}, "cannot name a field"),
        (clean_fields, {"Site": "a"}, "reserved"),
        (clean_fields, {"a": {"b": "c"}}, "Give a string"),
        (clean_fields, {"a": "x" * 1_001}, "Shorten it"),
        (clean_fields, {f"f{n}": "x" for n in range(101)}, "Leave some out"),
        (clean_fields, {"a": list(range(1_001))}, "Leave some out"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(clean, given, cause):
    with pytest.raises(ValueError, match=cause):
        clean(given)
