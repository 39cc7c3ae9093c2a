"""A server's options, and the defaults that depend on who can reach it."""

from dataclasses import dataclass, field
from ipaddress import ip_address

from ada_url import URL

from searchcrawler.admin.query_log import QueryLog
from searchcrawler.config.collection import Collection
from searchcrawler.config.settings_file import SettingsFile
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.urls.normalize import hostname_of, normalize, origin_of


@dataclass(frozen=True)
class Config:
    collection: str
    address: str = "127.0.0.1"  # the IP address that it listens on
    title: str = "Search"
    public_url: str = ""
    origins: tuple[str, ...] = ()
    wants_crawl_view: bool | None = None
    log_queries: bool = False
    log_days: int | None = None
    log_megabytes: int | None = None
    settings: SettingsFile = field(default_factory=SettingsFile)  # as read at the start

    def allows(self, origin: str | None) -> bool:
        """Whether --allow-origin names it."""
        return "*" in self.origins or origin in self.origins

    def query_log(self) -> QueryLog:
        return QueryLog(
            Collection.named(self.collection, settings=self.settings), self.log_days, self.log_megabytes
        )

    @property
    def on_loopback(self) -> bool:
        return ip_address(self.address).is_loopback

    @property
    def is_private(self) -> bool:
        return self.on_loopback and not self.public_url

    @property
    def crawl_view(self) -> bool:
        return self.is_private if self.wants_crawl_view is None else self.wants_crawl_view

    @property
    def host(self) -> str:
        return f"[{self.address}]" if ":" in self.address else self.address

    @property
    def allowed_hosts(self) -> list[str]:
        """On loopback, other names are refused, which prevents DNS rebinding."""
        if not self.on_loopback:
            return ["*"]
        public = [URL(self.public_url).hostname] if self.public_url else []
        return ["localhost", "127.0.0.1", "[::1]", self.host, *public]


def parse_public_url(typed: str) -> str:
    url = normalize(typed)
    if not url or "?" in url or "*" in hostname_of(url):
        raise SearchcrawlerError(
            f"{typed!r} cannot be the --public-url. Write it like https://example.com/search/"
        )
    return url.rstrip("/") + "/"


def parse_origin(typed: str) -> str:
    if typed == "*":
        return typed
    url = normalize(typed)
    if not url or url != f"{origin_of(url)}/" or "*" in url:
        raise SearchcrawlerError(
            f"{typed!r} is not an origin. Give --allow-origin a scheme and a host, like https://example.com"
        )
    return origin_of(url)
