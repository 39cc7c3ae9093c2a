"""The cookies that sites set during a run. Each origin has its own jar, so none leaves its origin."""

from collections.abc import Sequence

from aiohttp import CookieJar
from cachetools import LRUCache
from yarl import URL

from searchcrawler.urls.normalize import origin_of

_MOST_JARS = 2000


class Cookies:
    def __init__(self) -> None:
        self.enabled = True
        self._jars: LRUCache[str, CookieJar] = LRUCache(_MOST_JARS)

    def keep(self, url: str, set_cookie: Sequence[str]) -> None:
        if not self.enabled:
            return
        jar = self._jars.setdefault(origin_of(url), CookieJar(unsafe=True, quote_cookie=False))
        plain = [line for line in set_cookie if line.isascii() and line.isprintable()]
        jar.update_cookies_from_headers(plain, URL(url, encoded=True))

    def header(self, url: str, given: str = "") -> str:
        """The Cookie header for a URL. What the site has set replaces what the user gave."""
        jar = self._jars.get(origin_of(url))
        if not jar:
            return given
        fresh = {
            name: cookie.coded_value for name, cookie in jar.filter_cookies(URL(url, encoded=True)).items()
        }
        kept = [
            pair.strip() for pair in given.split(";") if pair.strip().partition("=")[0] not in ("", *fresh)
        ]
        return "; ".join([*kept, *(f"{name}={value}" for name, value in fresh.items())])
