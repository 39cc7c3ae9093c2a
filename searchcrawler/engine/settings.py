"""From Scrapy's settings to what a worker needs, and back."""

import math
from dataclasses import replace

from scrapy import Spider
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from searchcrawler import settings as project_settings
from searchcrawler.config.collection import Collection
from searchcrawler.config.limits import Limits
from searchcrawler.config.options import Options
from searchcrawler.config.settings_file import SettingsFile
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.fetch.client import Fetcher
from searchcrawler.frontier.interface import Frontier
from searchcrawler.frontier.policy import DEFAULT_CONCURRENCY, DEFAULT_DELAY

FRONTIER_SLOT = "frontier"  # a download slot with no limits, as a lease already keeps to the host's
_OF_THE_PROCESS = ("BOT_NAME", "SPIDER_MODULES", "TWISTED_REACTOR_ENABLED", "ASYNCIO_EVENT_LOOP")
_FINAL = max(SETTINGS_PRIORITIES.values())


def apply_project_settings(settings: BaseSettings) -> None:
    """Make ours the defaults of any project."""
    for name in dir(project_settings):
        if name.isupper() and name not in _OF_THE_PROCESS:
            settings.set(name, getattr(project_settings, name), priority="addon")


def is_given(settings: BaseSettings, name: str) -> bool:
    """Whether anyone has set it, as opposed to Scrapy's default."""
    return bool(settings.getpriority(name))


def limits_from(settings: BaseSettings) -> Limits:
    retries = (
        int(_number(settings, "RETRY_TIMES", "retries", least=0)) if _flag(settings, "RETRY_ENABLED") else 0
    )
    return Limits(
        capacity=int(_number(settings, "CONCURRENT_REQUESTS", "URLs")),
        page_bytes=int(_number(settings, "DOWNLOAD_MAXSIZE", "bytes")),
        file_bytes=int(_number(settings, "DOWNLOAD_MAXSIZE_FILES", "bytes")),
        max_tries=retries + 1,
        download_seconds=_number(settings, "DOWNLOAD_TIMEOUT", "seconds"),
        parse_seconds=_number(settings, "READ_TIMEOUT", "seconds"),
        render_seconds=_number(settings, "RENDER_TIMEOUT", "seconds"),
        component_seconds=_number(settings, "COMPONENT_TIMEOUT", "seconds"),
        store_seconds=_number(settings, "STORE_PATIENCE", "seconds", least=0),
    )


def with_settings(options: Options, settings: BaseSettings) -> Options:
    """An option goes before the setting that means the same. Only -s goes before the settings file."""
    run, pace = dict(options.run), dict(options.pace)
    for key, name, unit, least, kind in (
        ("delay", "DOWNLOAD_DELAY", "seconds", 0, float),
        ("concurrency", "CONCURRENT_REQUESTS_PER_DOMAIN", "requests", 1, int),
    ):
        if is_given(settings, name):
            in_file = key in pace or any(key in site.options for site in options.sites)
            is_typed = (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["cmdline"]
            (pace if in_file and not is_typed else run).setdefault(
                key, kind(_number(settings, name, unit, least))
            )
    return replace(options, run=run, pace=pace)


def configure_downloads(
    fetcher: Fetcher, settings: BaseSettings, options: Options, spider: Spider | None
) -> None:
    fetcher.contact = options.run.get("contact", "")
    fetcher.cookies.enabled = _flag(settings, "COOKIES_ENABLED")
    if is_given(settings, "DEFAULT_REQUEST_HEADERS"):
        given = settings.getdict("DEFAULT_REQUEST_HEADERS").items()
        fetcher.headers |= {name.title(): str(value) for name, value in given if value is not None}
    if agent := getattr(spider, "user_agent", None) or (
        is_given(settings, "USER_AGENT") and settings["USER_AGENT"]
    ):
        fetcher.headers["User-Agent"] = agent
    # Scrapy's own slots pace the requests that bypass the frontier.
    pace = {**options.pace, **options.run}
    delay = pace.get("delay")
    final = {
        "DOWNLOAD_DELAY": DEFAULT_DELAY if delay is None else delay,
        "CONCURRENT_REQUESTS_PER_DOMAIN": pace.get("concurrency") or DEFAULT_CONCURRENCY,
        "DOWNLOAD_SLOTS": {FRONTIER_SLOT: {"concurrency": 1_000_000, "delay": 0}},
        "DOWNLOAD_HANDLERS": project_settings.DOWNLOAD_HANDLERS,
    }
    settings.setdict(final, priority=_FINAL)


def leave_out_frontier(settings: BaseSettings) -> None:
    stock = {
        "SCHEDULER": "scrapy.core.scheduler.Scheduler",
        "DUPEFILTER_CLASS": "scrapy.dupefilters.BaseDupeFilter",
        "DOWNLOADER": "scrapy.core.downloader.Downloader",
    }
    settings.setdict(stock, priority=_FINAL)
    settings["SPIDER_MIDDLEWARES_BASE"]["scrapy.spidermiddlewares.depth.DepthMiddleware"] = 900


def collection_from(settings: BaseSettings, name: str, file: SettingsFile | None = None) -> Collection:
    try:
        redis_params = settings.getdict("REDIS_PARAMS")
    except (ValueError, TypeError):
        raise SearchcrawlerError(
            """REDIS_PARAMS is not a JSON object. Write it as -s 'REDIS_PARAMS={"db": 1}'."""
        ) from None
    collection = Collection.named(
        name,
        redis_url=settings.get("REDIS_URL"),
        redis_params=redis_params,
        settings=file,
        elasticsearch_url=settings.get("ELASTICSEARCH_URL"),
    )
    needs_redis = (
        redis_params or settings["REDIS_START_URLS_KEY"] or _flag(settings, "REDIS_START_URLS_AS_SET")
    )
    if needs_redis and not collection.redis_url:
        raise SearchcrawlerError("Redis is set up without its URL. Add -s REDIS_URL=redis://host:6379/0")
    return collection


def open_frontier(collection: Collection, settings: BaseSettings, spider_name: str) -> Frontier:
    key = str(settings["REDIS_START_URLS_KEY"] or "%(name)s:start_urls").replace("%(name)s", spider_name)
    as_set = _flag(settings, "REDIS_START_URLS_AS_SET")
    return collection.open_frontier(create=True, start_urls_key=key, start_urls_as_set=as_set)


def _number(settings: BaseSettings, name: str, unit: str, least: float = 1) -> float:
    try:
        value = settings.getfloat(name)
    except (ValueError, TypeError):
        value = math.nan
    if not least <= value < math.inf:
        raise SearchcrawlerError(
            f"{name}={settings[name]!r} is not valid. Give a number of {unit}, {least} or more."
        )
    return value


def _flag(settings: BaseSettings, name: str) -> bool:
    try:
        return settings.getbool(name)
    except (ValueError, TypeError):
        raise SearchcrawlerError(f"{name}={settings[name]!r} is not valid. Give True or False.") from None
