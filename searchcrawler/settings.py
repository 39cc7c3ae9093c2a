"""Scrapy settings. The frontier owns retries, redirects, robots.txt and delays, so Scrapy's own are off.

A subclass of WebSpider gets these in any project. The `_BASE` tables leave the plain ones to the user.
"""

from importlib.util import find_spec

BOT_NAME = "searchcrawler"
SPIDER_MODULES = ["searchcrawler.spiders"]

TWISTED_REACTOR_ENABLED = False
ASYNCIO_EVENT_LOOP = "uvloop.Loop" if find_spec("uvloop") else None

SCHEDULER = "searchcrawler.scheduler.FrontierScheduler"
DUPEFILTER_CLASS = "searchcrawler.dupefilter.FrontierDupeFilter"
DOWNLOADER = "searchcrawler.engine.downloader.LeaseDownloader"
ITEM_PROCESSOR = "searchcrawler.engine.item_processor.PageItemProcessor"
LOG_FORMATTER = "searchcrawler.engine.logs.PageLogFormatter"
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(("http", "https"), "searchcrawler.engine.handler.GuardedDownloadHandler"),
    **dict.fromkeys(("data", "file", "ftp", "s3"), None),
}

# Ours stand outside the usual numbers, so that a user's component lies between them whatever its own.
DOWNLOADER_MIDDLEWARES_BASE = {
    "searchcrawler.middlewares.OutcomeMiddleware": -1_000_001,
    "searchcrawler.middlewares.UnleasedMiddleware": -1_000_000,
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": 50,
    "scrapy.downloadermiddlewares.stats.DownloaderStats": 850,
    "searchcrawler.middlewares.RenderMiddleware": 1_000_000,
}
SPIDER_MIDDLEWARES_BASE = {
    "searchcrawler.middlewares.JobSpiderMiddleware": -1_000_000,
    "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": 50,
}
ITEM_PIPELINES_BASE = {
    "searchcrawler.pipelines.ExclusionPipeline": -1_000_000,
    "searchcrawler.pipelines.CleanPipeline": 1_000_000,
    "searchcrawler.pipelines.IndexPipeline": 1_000_001,
}
EXTENSIONS_BASE = {
    "searchcrawler.extensions.CrawlExtension": -1_000_000,
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.logcount.LogCount": 0,
    "scrapy.extensions.logstats.LogStats": 0,
    "scrapy.extensions.memusage.MemoryUsage": 0,
    "scrapy.extensions.memdebug.MemoryDebugger": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
}
# Both run code for whoever connects.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

CONCURRENT_REQUESTS = 128  # URLs that one worker has leased, over all hosts
CONCURRENT_ITEMS = 1
SCRAPER_SLOT_MAX_ACTIVE_SIZE = 32 * 1024 * 1024  # also the bytes that may wait for a parser
WARN_ON_GENERATOR_RETURN_VALUE = False

RETRY_TIMES = 3
DOWNLOAD_DELAY_JITTER = 0  # a delay is a least time
DOWNLOAD_MAXSIZE = 16 * 1024 * 1024  # a page, after decompression
DOWNLOAD_MAXSIZE_FILES = 50 * 1024 * 1024  # a PDF or a sitemap
DOWNLOAD_TIMEOUT = 60  # a whole download; a third of it for silence, a sixth for connecting
READ_TIMEOUT = 30  # parsing one file
RENDER_TIMEOUT = 30  # one page in the browser
COMPONENT_TIMEOUT = 30  # a user's callback, middleware or pipeline, while nothing else moves
STORE_PATIENCE = 60  # waiting for a server that went away

LOG_LEVEL = "WARNING"
LOG_VERSIONS: list[str] = []
DEFAULT_DROPITEM_LOG_LEVEL = "DEBUG"
