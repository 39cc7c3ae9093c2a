import pytest

from searchcrawler.fetch.result import FetchResult


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("120", 120),
        (" 1.5", 1.5),
        ("Wed, 21 Oct 2015 07:28:30 GMT", 30),
        ("Wed, 21 Oct 2015 07:00:00 GMT", 0),
        ("soon", 0),
        ("-1", 0),
    ],
)
def test_retry_after_is_seconds_or_a_date_on_the_servers_clock(value, seconds):
    answer = FetchResult(503, {"retry-after": [value], "date": ["Wed, 21 Oct 2015 07:28:00 GMT"]})
    assert answer.transient_error().retry_after == seconds
