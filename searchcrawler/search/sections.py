"""A site's names for its sections: a page's own trail, or the titles of its folders' front pages."""

import re
from collections.abc import Iterable, Sequence

from searchcrawler.analysis.language import codes_for
from searchcrawler.extract.alternates import language_tag
from searchcrawler.extract.page import Page
from searchcrawler.index.groups import INDEX_FILE
from searchcrawler.index.interface import Index
from searchcrawler.index.schema import MAX_LABEL
from searchcrawler.urls.folders import folders_of, name_of, readable

_FRONT_PAGES = ("/", "/index.html", "", ".html", "/index.htm", "/index.php")  # after the folder's name
_DATE = re.compile(r"/(\d{4})(?:[/-]\d\d){0,2}/$")


def section_names(
    index: Index, folders: Iterable[str], schemes: Iterable[str] = ("http", "https")
) -> dict[str, str]:
    """The title of each folder's front page, or else the folder's own name."""
    fronts = {
        f"{scheme}://{folder.removesuffix('/')}{ending}": folder
        for folder in folders
        for ending in reversed(_FRONT_PAGES)
        for scheme in schemes
    }
    titles = index.stored(list(fronts), "stored_title") if fronts else {}
    return {folder: readable(name_of(folder)) for folder in fronts.values()} | {
        folder: titles[url] for url, folder in fronts.items() if _is_a_name(titles.get(url, ""), folder)
    }


def breadcrumbs_of(index: Index, pages: Sequence[Page]) -> dict[str, tuple[str, ...]]:
    """By URL. The pages are as results may show them, and have their languages."""
    trails = {page.url: page.breadcrumbs for page in pages if page.breadcrumbs}
    folders = {page.url: _folders_above(page) for page in pages if page.url not in trails}
    schemes = {url.partition(":")[0] for url in folders}
    names = section_names(index, {folder for its in folders.values() for folder in its}, schemes)
    return trails | {
        url: tuple(dict.fromkeys(filter(None, map(names.__getitem__, its)))) for url, its in folders.items()
    }


def language_named_by(folder: str) -> str | None:
    """As `de/` and `pt-BR/` name one."""
    return codes_for(tag)[0] if (tag := language_tag(name_of(folder))) else None


def year_named_by(folder: str) -> str | None:
    """As `2024/` and `2024/05/17/` name one."""
    return found[1] if (found := _DATE.search(folder)) else None


def _is_a_name(title: str, folder: str) -> bool:
    """A web server's listing has the folder's path in its title."""
    return 0 < len(title) <= MAX_LABEL and f"/{name_of(folder)}" not in title


def _folders_above(page: Page) -> list[str]:
    """Neither the one whose front page it is, nor one that only names its language or its date."""
    own = INDEX_FILE.sub("/", page.url).partition("://")[2]
    return [
        one
        for one in folders_of(page.url)
        if one != own and language_named_by(one) != page.lang and year_named_by(one) != page.date[:4]
    ]
