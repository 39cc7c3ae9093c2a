"""A collection: a named crawl and its index, and the servers that hold them."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from searchcrawler.config.settings_file import SettingsFile, load_settings
from searchcrawler.errors import SearchcrawlerError, StoreError, check_format
from searchcrawler.utils.redaction import without_secrets

if TYPE_CHECKING:
    from searchcrawler.frontier.interface import Frontier
    from searchcrawler.index.interface import Index

FORMAT = 1
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")  # safe as a folder, a Redis key and an index name
_PLAIN_REDIS_PARAMS = ("db", "username", "ssl_ca_certs", "ssl_certfile", "ssl_keyfile")


def home() -> Path:
    if folder := os.environ.get("SEARCHQ_HOME"):
        return Path(folder).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("searchcrawler", appauthor=False)


def collection_names() -> list[str]:
    """The collections that this machine has crawled or imported into."""
    return sorted(file.parent.name for file in home().glob("*/collection.json"))


@dataclass(frozen=True)
class Collection:
    name: str
    folder: Path
    redis_url: str = field(default="", repr=False)
    redis_params: Mapping[str, Any] = field(default_factory=dict, repr=False)
    elasticsearch_url: str = field(default="", repr=False)

    @classmethod
    def named(
        cls,
        name: str | None = None,
        *,
        redis_url: str | None = None,
        redis_params: Mapping[str, Any] | None = None,
        elasticsearch_url: str | None = None,
        settings: SettingsFile | None = None,
    ) -> Self:
        """Servers come from the arguments, else the environment, the settings file, or the collection's memory.

        An empty argument means no server.
        """
        in_file = (settings or load_settings()).top
        name = name or os.environ.get("SEARCHQ_COLLECTION") or in_file.get("collection") or "default"
        if not _NAME.fullmatch(name):
            raise SearchcrawlerError(
                f"{name!r} cannot name a collection. Use up to 64 lower-case letters, digits, - and _."
            )
        folder = home() / name
        saved = _read_saved(folder / "collection.json")
        servers = {"redis_url": "", "elasticsearch_url": "", **saved, **in_file}
        if redis_url is None:
            redis_url = os.environ.get("SEARCHQ_REDIS_URL") or servers["redis_url"]
        if elasticsearch_url is None:
            elasticsearch_url = os.environ.get("SEARCHQ_ELASTICSEARCH_URL") or servers["elasticsearch_url"]
        if not redis_params and without_secrets(redis_url) == saved.get("redis_url"):
            redis_params = saved.get("redis_params")
        return cls(name, folder, redis_url, redis_params or {}, elasticsearch_url)

    @property
    def was_crawled(self) -> bool:
        """Tells an emptied frontier from an import. If this machine did neither, Redis was named for a crawl."""
        known = _read_saved(self.folder / "collection.json").get("was_crawled")
        return bool(self.redis_url if known is None else known)

    def remember(self, *, was_crawled: bool | None = None) -> None:
        """Record the servers, without secrets, for later commands on this machine. A crawl is never forgotten."""
        earlier = _read_saved(self.folder / "collection.json").get("was_crawled")
        saved = {
            "format": FORMAT,
            "was_crawled": earlier if was_crawled is None else earlier or was_crawled,
            "redis_url": without_secrets(self.redis_url),
            "redis_params": {k: v for k, v in self.redis_params.items() if k in _PLAIN_REDIS_PARAMS},
            "elasticsearch_url": without_secrets(self.elasticsearch_url),
        }
        self.make_folder()
        draft = self.folder / f"collection.{os.getpid()}.tmp"
        with self.writing():
            draft.write_text(json.dumps(saved, indent=2), encoding="utf-8")
            draft.replace(self.folder / "collection.json")

    def make_folder(self) -> None:
        with self.writing():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # an intranet's pages are private

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Puts a failure to write in the collection's folder in plain words."""
        try:
            yield
        except OSError as error:
            raise StoreError(
                f"Cannot write in {self.folder}: {error.strerror}. Free some space, or set SEARCHQ_HOME to another folder."
            ) from None

    def open_index(self, *, create: bool = False) -> "Index":
        """Raises NothingCrawled if there is none and `create` is false."""
        if create:
            self.make_folder()
        if self.elasticsearch_url:
            from searchcrawler.index.elastic import ElasticIndex

            return ElasticIndex(self.elasticsearch_url, self.name, create=create)
        from searchcrawler.index.embedded import EmbeddedIndex

        return EmbeddedIndex(self.folder, self.name, create=create)

    def open_frontier(
        self, *, create: bool = False, start_urls_key: str = "web:start_urls", start_urls_as_set: bool = False
    ) -> "Frontier":
        """Raises NothingCrawled if there is none and `create` is false."""
        if create:
            self.make_folder()
        if self.redis_url:
            from searchcrawler.frontier.redis import RedisFrontier

            return RedisFrontier(
                self.redis_url,
                self.redis_params,
                self.name,
                create=create,
                start_urls_key=start_urls_key,
                start_urls_as_set=start_urls_as_set,
            )
        from searchcrawler.frontier.sqlite import SqliteFrontier

        return SqliteFrontier(self.folder, self.name, create=create)


def _read_saved(file: Path) -> dict[str, Any]:
    try:
        saved: dict[str, Any] = json.loads(file.read_bytes())
        version = int(saved["format"])
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise StoreError(f"Cannot read {file} ({error}). Mend or delete that file.") from None
    check_format(str(file), version, FORMAT)
    return saved
