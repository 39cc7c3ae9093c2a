import pytest

from searchcrawler.fetch.result import FetchResult, leads_to_login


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


def test_a_login_page_is_told_from_a_page_about_logins():
    logins = (
        "https://a.test/users/sign_in",
        "https://a.test/login.php?x=1",
        "https://sso.a.test/",
        "https://a.test/x?next=/",
    )
    articles = ("https://a.test/docs/login-guide", "https://a.test/auth/tokens.html", "https://a.test/blogin")
    assert all(leads_to_login("https://a.test/old", target) for target in logins)
    assert not any(
        leads_to_login("https://a.test/old", target) for target in (*articles, "https://a.test/oauth2.html")
    )
    assert not leads_to_login("http://a.test/docs/login", "https://a.test/docs/login/")
