"""Errors that a user can act on. Each message names the cause and the fix, and holds no secret."""


class SearchcrawlerError(Exception):
    """Commands print it as one line, with no traceback."""


class StoreError(SearchcrawlerError):
    """A frontier or an index refuses, and asking again will not help."""


class StoreUnavailable(StoreError):
    """A store's server is away or busy. Asking again may help."""


class BadFilter(SearchcrawlerError):
    """A search was given a filter that it cannot apply."""


class NothingCrawled(SearchcrawlerError):
    """The collection has no such store yet."""

    def __init__(self, collection: str) -> None:
        option = "" if collection == "default" else f" -a collection={collection}"
        super().__init__(
            f"Nothing has been crawled into the collection '{collection}' yet. "
            f"Start with: scrapy crawl web -a seed=https://example.com/{option}"
        )


def check_format(store: str, found: int, known: int) -> None:
    if found > known:
        raise StoreError(
            f"{store} has format {found}, and this searchcrawler reads up to {known}. Upgrade searchcrawler."
        )
