"""A setting of Scrapy or scrapy-redis either works or is refused."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
import scrapy_redis
from redis import Redis
from scrapy.settings import Settings, default_settings

from searchcrawler.engine.settings import apply_project_settings
from searchcrawler.engine.unsupported import check_settings, row_for
from searchcrawler.errors import SearchcrawlerError
from tests.support.site import Reply, links, tree

# Each is read by us, or by a part of Scrapy that runs here as it does anywhere.
WORKING = """
    ADDONS ASYNCIO_EVENT_LOOP AWS_* BOT_NAME CLOSESPIDER_* COMMANDS_MODULE CONCURRENT_ITEMS CONCURRENT_REQUESTS
    CONCURRENT_REQUESTS_PER_DOMAIN COOKIES_ENABLED DEFAULT_* DOWNLOAD_DELAY DOWNLOAD_MAXSIZE DOWNLOAD_TIMEOUT
    DOWNLOADER_MIDDLEWARES DOWNLOADER_STATS EDITOR EXTENSIONS FEED* FILES_* FORCE_CRAWLER_PROCESS GCS_* HTTPERROR_*
    IMAGES_* ITEM_PIPELINES LOG* MAIL_* MEMDEBUG_* MEMUSAGE_* NEWSPIDER_MODULE REACTOR_* REDIS_PARAMS REDIS_URL
    REDIS_START_URLS_AS_SET REDIS_START_URLS_KEY RETRY_ENABLED RETRY_TIMES SCRAPER_* SPIDER_CONTRACTS* SPIDER_LOADER_*
    SPIDER_MIDDLEWARES SPIDER_MODULES STATS_CLASS STATS_DUMP TEMPLATES_DIR TWISTED_REACTOR* USER_AGENT WARN_ON_*
"""


def checked(**given):
    settings = Settings(given)
    apply_project_settings(settings)
    check_settings(settings)


def test_every_setting_is_known_to_work_or_has_a_refusal():
    sources = "".join(file.read_text() for file in Path(scrapy_redis.__file__).parent.glob("*.py"))
    names = {*filter(str.isupper, dir(default_settings)), *re.findall(r'"([A-Z]+_[A-Z_]+)"', sources)}
    works = {name for name in names if any(fnmatchcase(name, pattern) for pattern in WORKING.split())}
    assert {name for name in names if (name in works) == bool(row_for(name))} == set()


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("HTTPCACHE_ENABLED", "1", "unpickles"),
        ("JOBDIR", "crawls/1", "collection=NAME"),
        ("ROBOTSTXT_OBEY", False, "always obeyed"),
        ("DEPTH_LIMIT", "2", "max_depth"),
        ("AUTOTHROTTLE_ENABLED", True, "-a delay"),
        ("DOWNLOAD_DELAY_JITTER", 0.5, "-a delay"),
        ("SCHEDULER", "scrapy_redis.scheduler.Scheduler", "REDIS_URL"),
        ("DUPEFILTER_CLASS", "scrapy_redis.dupefilter.RFPDupeFilter", "REDIS_URL"),
        ("REDIS_PORT", 6380, "REDIS_URL"),
        (
            "DOWNLOAD_HANDLERS",
            {"file": "scrapy.core.downloader.handlers.file.FileDownloadHandler"},
            "address guard",
        ),
        ("RETRY_HTTP_CODES", [403], "enable RetryMiddleware"),
        ("TELNETCONSOLE_ENABLED", True, "runs code"),
        ("ITEM_PIPELINES", {"searchcrawler.pipelines.IndexPipeline": None}, "needs in its place"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_with_the_name_of_ours(name, value, words):
    with pytest.raises(SearchcrawlerError, match=f"{name}.*{words}"):
        checked(**{name: value})


def test_scrapys_cookies_middleware_is_refused():
    with pytest.raises(SearchcrawlerError, match="credentials=FILE"):
        checked(DOWNLOADER_MIDDLEWARES={"scrapy.downloadermiddlewares.cookies.CookiesMiddleware": 700})


def test_a_setting_that_asks_for_what_happens_anyway_is_accepted():
    checked(
        ROBOTSTXT_OBEY="True", HTTPCACHE_ENABLED=False, SCHEDULER_PERSIST=True, DOWNLOAD_HANDLERS={"s3": None}
    )
    checked(DEPTH_LIMIT=2, SPIDER_MIDDLEWARES={"scrapy.spidermiddlewares.depth.DepthMiddleware": 900})


def test_a_refusal_comes_before_anything_is_stored(user, tmp_path):
    assert user.crawl("example.invalid", settings={"HTTPCACHE_ENABLED": 1}, status=2).count("\n") == 1
    assert not (tmp_path / "home").exists()


def test_the_usual_settings_for_requests_work(user, serve):
    site = serve(
        {"/": Reply(links("/a", "/b"), headers={"Set-Cookie": "a=1"}), "*": Reply(status=500)}, wait=0.3
    )
    settings = {
        "USER_AGENT": "Ours/2",
        "COOKIES_ENABLED": 0,
        "RETRY_TIMES": 1,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    }
    user.crawl(site.url, settings=settings)
    assert {(seen.headers["User-Agent"], seen.headers["Cookie"]) for seen in site.seen} == {("Ours/2", None)}
    assert (site.count("/a"), site.most_in_flight) == (2, 1)


def test_closespider_stops_a_crawl_or_a_refresh_and_the_stats_say_so(user, serve):
    site = serve({path: Reply(body, headers={"ETag": '"1"'}) for path, body in tree(60).items()})
    log = user.crawl(site.url, delay=0.1, settings={"CLOSESPIDER_ITEMCOUNT": 5, "LOG_LEVEL": "INFO"})
    assert "'finish_reason': 'closespider_itemcount'" in log
    assert 5 <= len(user.indexed()) < 30
    assert f"'item_scraped_count': {len(user.indexed())}," in log
    user.crawl(site.url)
    assert sorted(site.paths) == sorted(site.pages)
    assert "remain queued" in user.crawl(site.url, delay=0.1, settings={"CLOSESPIDER_PAGECOUNT": 5})


def test_closespider_does_not_wait_for_a_download_that_hangs(user, serve):
    site = serve({"/hangs": Reply("<p>late</p>", wait=200)})
    assert "Stopped" in user.crawl(site.url, settings={"CLOSESPIDER_TIMEOUT": 3, "DOWNLOAD_TIMEOUT": 600})


def test_seeds_can_be_pushed_to_a_set_under_a_key_of_ones_own(user, redis_url, serve):
    site, key = serve(tree(2)), f"{user.env['SEARCHQ_COLLECTION']}:%(name)s"
    Redis.from_url(redis_url).sadd(key % {"name": "web"}, site.url)
    settings = {"REDIS_URL": redis_url, "REDIS_START_URLS_KEY": key, "REDIS_START_URLS_AS_SET": True}
    assert "2 new" in user.crawl(settings=settings)
