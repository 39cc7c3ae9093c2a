"""Scrapy settings. The frontier owns retries, redirects, robots.txt and delays, so Scrapy's own are off."""

from importlib.util import find_spec

BOT_NAME = "searchcrawler"
SPIDER_MODULES = ["searchcrawler.spiders"]

TWISTED_REACTOR_ENABLED = False
ASYNCIO_EVENT_LOOP = "uvloop.Loop" if find_spec("uvloop") else None

SCHEDULER = "searchcrawler.scheduler.FrontierScheduler"
DUPEFILTER_CLASS = "searchcrawler.dupefilter.FrontierDupeFilter"
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(("http", "https"), "searchcrawler.downloads.GuardedDownloadHandler"),
    **dict.fromkeys(("data", "file", "ftp", "s3"), None),
}
DOWNLOADER_MIDDLEWARES_BASE = {"searchcrawler.middlewares.GateMiddleware": 100}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
ITEM_PIPELINES_BASE = {
    "searchcrawler.pipelines.CleanPipeline": 100,
    "searchcrawler.pipelines.FollowPipeline": 200,
    "searchcrawler.pipelines.IndexPipeline": 1000,
}
# No telnet console and no remote control: both run code for whoever connects.
EXTENSIONS_BASE = {"scrapy.extensions.feedexport.FeedExporter": 0}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

CONCURRENT_REQUESTS = 128  # URLs that one worker has in hand, over all hosts
CONCURRENT_REQUESTS_PER_DOMAIN = 100_000  # the frontier limits each host, over all workers
CONCURRENT_ITEMS = 1
SCRAPER_SLOT_MAX_ACTIVE_SIZE = 32 * 1024 * 1024
WARN_ON_GENERATOR_RETURN_VALUE = False

DOWNLOAD_MAXSIZE = 16 * 1024 * 1024  # a page, after decompression
DOWNLOAD_MAXSIZE_FILES = 50 * 1024 * 1024  # a PDF or a sitemap
DOWNLOAD_TIMEOUT = 60  # a whole download; a third of it for silence, a sixth for connecting
READ_TIMEOUT = 30  # parsing one file
STORE_PATIENCE = 60  # waiting for a server that went away

LOG_LEVEL = "WARNING"
LOG_VERSIONS: list[str] = []
DEFAULT_DROPITEM_LOG_LEVEL = "DEBUG"
