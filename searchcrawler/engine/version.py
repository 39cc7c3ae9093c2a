"""The version of all that makes a page of a response. A page stored by another version is downloaded again."""

import inspect
from contextlib import suppress
from pathlib import Path

from msgspec import json
from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.misc import load_object
from xxhash import xxh3_64

from searchcrawler import extract
from searchcrawler import settings as project_settings
from searchcrawler.spiders.web import WebSpider

_COMPONENTS = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES")
_NOT_THE_USERS = ("REDIS_", "ELASTICSEARCH_", "SETTINGS_MODULE")


def extractor_version(spider: WebSpider, settings: BaseSettings) -> str:
    """It covers the source files of the user's spider and components, and their own arguments and settings."""
    classes = [
        load_object(path)
        for name in _COMPONENTS
        for path, order in sorted(settings.getdict(name).items(), key=lambda pair: pair[1] or 0)
        if order is not None
    ]
    own = [
        base
        for kind in (type(spider), *classes)
        for base in getattr(kind, "__mro__", ())
        if base.__module__.partition(".")[0] not in ("scrapy", "searchcrawler", "builtins")
    ]
    if not own and not classes:
        return str(extract.VERSION)
    own_settings = {
        name: settings[name]
        for name in settings
        if not (
            hasattr(default_settings, name)
            or hasattr(project_settings, name)
            or name.startswith(_NOT_THE_USERS)
        )
    }
    names = [f"{kind.__module__}.{kind.__qualname__}" for kind in (*classes, *own)]
    digest = xxh3_64(
        json.encode([names, spider.own_arguments, own_settings], enc_hook=_type_name, order="sorted")
    )
    for kind in own:
        with suppress(OSError, TypeError):  # a class that was typed at a prompt has no file
            digest.update(Path(inspect.getfile(kind)).read_bytes())
    return f"{extract.VERSION}-{digest.hexdigest()}"


def _type_name(value: object) -> str:
    return str(value) if isinstance(value, Path) else type(value).__name__
