"""A site's names for its folders: the titles of their front pages."""

from collections.abc import Iterable

from searchcrawler.index.interface import Index

_FRONT_PAGES = ("/", "/index.html", "", ".html", "/index.htm", "/index.php")  # after the folder's name


def section_titles(index: Index, folders: Iterable[str]) -> dict[str, str]:
    """Of the folders that have a front page."""
    fronts = {
        f"{scheme}://{folder.rstrip('/')}{ending}": folder
        for folder in folders
        for ending in reversed(_FRONT_PAGES)
        for scheme in ("http", "https")
    }
    titles = index.stored(list(fronts), "stored_title") if fronts else {}
    return {folder: titles[url] for url, folder in fronts.items() if titles.get(url)}
