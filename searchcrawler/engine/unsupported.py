"""Refuses each setting that cannot work here, and says what to use instead."""

from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct, toml
from scrapy.settings import BaseSettings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

from searchcrawler import settings as ours
from searchcrawler.engine.settings import is_given
from searchcrawler.errors import SearchcrawlerError

_COMPONENT_TABLES = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS")


class Row(Struct):
    names: list[str]  # shell patterns
    advice: str
    component: str = ""


class _Table(Struct):
    already_on: frozenset[str]
    already_off: frozenset[str]
    rows: list[Row]


_TABLE = toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=_Table)


def check_settings(settings: BaseSettings) -> None:
    """Raises SearchcrawlerError, before any store is opened."""
    if settings.getbool("TWISTED_REACTOR_ENABLED") and "asyncio" not in str(settings["TWISTED_REACTOR"]):
        raise SearchcrawlerError("searchcrawler needs asyncio. Leave out TWISTED_REACTOR.")
    classes = {
        base for table in _COMPONENT_TABLES for kind in _load(settings, table) for base in kind.__mro__
    }
    enabled = {kind.__name__ for kind in classes}
    if any(kind.__module__ == "scrapy.downloadermiddlewares.cookies" for kind in classes):
        raise SearchcrawlerError(
            "Scrapy's CookiesMiddleware downloads a list from another site, and cookies are kept without it. "
            "Leave it out, and give your own with -a credentials=FILE."
        )
    enabled.add(str(settings["STATS_CLASS"]).rpartition(".")[2])
    for name in sorted(settings):
        row = row_for(name) if is_given(settings, name) else None
        if row and row.component not in enabled and not _is_already_so(settings, name):
            way_in = f", or enable {row.component}" if row.component else ""
            raise SearchcrawlerError(
                f"The setting {name} does not work with searchcrawler. {row.advice}{way_in}."
            )


def row_for(name: str) -> Row | None:
    return next((row for row in _TABLE.rows if any(fnmatchcase(name, one) for one in row.names)), None)


def _is_already_so(settings: BaseSettings, name: str) -> bool:
    with suppress(ValueError, TypeError):
        if name in _TABLE.already_on | _TABLE.already_off:
            value = settings[name]
            is_on = bool(value) if isinstance(value, float) else settings.getbool(name)
            return is_on == (name in _TABLE.already_on)
        if name == "DOWNLOAD_HANDLERS":
            return all(
                path in (None, ours.DOWNLOAD_HANDLERS.get(key))
                for key, path in settings.getdict(name).items()
            )
    return settings[name] == getattr(ours, name, None) or settings[name] in ("", {})


def _load(settings: BaseSettings, table: str) -> list[type]:
    try:
        given = settings.getdict(table)
        kinds = [load_object(path) for path in build_component_list(given)]
        ours_changed = [path for path in given if str(path).startswith("searchcrawler.")]
    except (ImportError, NameError, ValueError, TypeError) as error:
        raise SearchcrawlerError(
            f"""Cannot load {table}: {error}. Write it as {{"module.Class": 500}}, """
            "with the module installed or its folder in PYTHONPATH."
        ) from None
    for path in ours_changed:
        raise SearchcrawlerError(
            f"{table} moves or removes {path}, which the crawl needs in its place. Leave it out."
        )
    return [kind if isinstance(kind, type) else type(kind) for kind in kinds]
