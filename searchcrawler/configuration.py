"""What a worker takes from Scrapy's settings, checked."""

import math

from scrapy.settings import BaseSettings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

from searchcrawler.config.collection import Collection
from searchcrawler.crawl.worker import Limits
from searchcrawler.errors import SearchcrawlerError


def limits_from(settings: BaseSettings) -> Limits:
    def number(name: str, unit: str, least: float = 1) -> float:
        try:
            value = settings.getfloat(name)
        except (ValueError, TypeError):
            value = math.nan
        if not least <= value < math.inf:
            raise SearchcrawlerError(
                f"{name}={settings[name]!r} is not valid. Give a number of {unit}, {least} or more."
            )
        return value

    return Limits(
        capacity=int(number("CONCURRENT_REQUESTS", "URLs")),
        page_bytes=int(number("DOWNLOAD_MAXSIZE", "bytes")),
        file_bytes=int(number("DOWNLOAD_MAXSIZE_FILES", "bytes")),
        download_seconds=number("DOWNLOAD_TIMEOUT", "seconds"),
        read_seconds=number("READ_TIMEOUT", "seconds"),
        store_patience=number("STORE_PATIENCE", "seconds", least=0),
    )


def check_components(settings: BaseSettings) -> None:
    """Scrapy would end in a traceback, and only after the stores were opened."""
    for name in ("ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS"):
        try:
            for path in build_component_list(settings.getdict(name)):
                load_object(path)
        except (ImportError, NameError, ValueError) as error:
            raise SearchcrawlerError(
                f"""Cannot load {name}: {error}. Write it as {{"module.Class": 500}}, """
                "with the module installed or its folder in PYTHONPATH."
            ) from None


def collection_from(settings: BaseSettings, name: str) -> Collection:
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
        elasticsearch_url=settings.get("ELASTICSEARCH_URL"),
    )
    if not collection.redis_url and (redis_params or settings.get("REDIS_HOST")):
        raise SearchcrawlerError("Redis is set up without its URL. Add -s REDIS_URL=redis://host:6379/0")
    return collection
