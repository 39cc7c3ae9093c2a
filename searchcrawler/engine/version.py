"""The version of all that makes a page of a response. A page stored by another version is downloaded again."""

import inspect
import re
from collections.abc import Mapping, Set
from contextlib import suppress
from pathlib import Path

from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.misc import load_object
from xxhash import xxh3_64

from searchcrawler import extract
from searchcrawler import settings as project_settings
from searchcrawler.spiders.web import WebSpider

_COMPONENTS = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES")
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")
_NOT_THE_USERS = ("REDIS_", "ELASTICSEARCH_", "SETTINGS_MODULE")


def extractor_version(spider: WebSpider, settings: BaseSettings) -> str:
    """It covers the source files of the user's spider, middlewares and pipelines, and their own arguments and settings."""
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
    digest = xxh3_64(_described([names, spider.own_arguments, own_settings]).encode(errors="replace"))
    for kind in own:
        with suppress(OSError, TypeError):  # a class that was typed at a prompt has no file
            digest.update(Path(inspect.getfile(kind)).read_bytes())
    return f"{extract.VERSION}-{digest.hexdigest()}"


def _described(value: object) -> str:
    """Like `repr`, but whole, and the same in every process."""
    if isinstance(value, Mapping):
        value = set(map(_described, value.items()))
    if isinstance(value, Set):
        return str(sorted(map(_described, value)))
    if isinstance(value, list | tuple):
        return str(list(map(_described, value)))
    if isinstance(value, re.Pattern):
        return repr((value.pattern, value.flags))
    return repr(value) if isinstance(value, str) else _ADDRESS.sub("", repr(value))
