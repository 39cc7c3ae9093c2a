"""Seeds as people type them: URLs and folders."""

# ruff: noqa: PTH100, PTH110, PTH111, PTH112
# os.path takes any typed word, where pathlib raises for a long one or an unknown ~user

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from searchcrawler.errors import SearchcrawlerError
from searchcrawler.fetch.credentials import Logins, login_in
from searchcrawler.urls.normalize import MAX_URL_LENGTH, normalize, origin_of, with_scheme
from searchcrawler.utils.redaction import without_secrets

# A space, /, ? or # in a password ends the host early, and what is left may even be a valid URL.
_BROKEN_LOGIN = re.compile(
    r"\w+://(?:[^/?#@\[]*:(?!\d*(?:[/?#]|$))[^/?#@]*(?:[/?#]|$)|[^/.:]+:\d*[/?#][^/@]+@)"
)
NAMES_A_SITE = re.compile(r"\w+://|localhost\b|[^/]+:\d|[^/]+\.[^\W\d]{2}|\d+\.\d+\.\d+\.\d+")


def parse_seed(typed: str, logins: Logins, *, keeps_route: bool = False) -> str:
    """The seed's URL. A user and password in it move to `logins`."""
    full = with_scheme(typed)
    url = None if typed.startswith(("/", ".", "~")) else normalize(full, keeps_route=keeps_route)
    if _BROKEN_LOGIN.match(full) or (not url and "@" in typed):
        raise SearchcrawlerError(
            "A seed has a bad scheme, port or password. Write it as https://user:password@host:port/, with any "
            "space, /, ? or # in the password percent-encoded, or use -a credentials=FILE."
        )
    if not url:
        raise SearchcrawlerError(
            f"{typed[:200]!r} is not an http or https URL. A seed looks like https://example.com/docs/."
        )
    if len(url) > MAX_URL_LENGTH:
        raise SearchcrawlerError(
            f"The seed {url[:60]}… is longer than {MAX_URL_LENGTH} characters. Shorten it."
        )
    if login := login_in(full):
        logins.setdefault(origin_of(url), {}).update(login)
    return url


def parse_seeds(
    typed: str | Sequence[str], base_url: str, logins: Logins, start: Path, published: Mapping[str, str]
) -> dict[str, str]:
    """Each seed's URL, even its `#/route`, with the folder that is read in place of its server, or "".

    Paths begin at `start`. `published` has the base URLs of some folders.
    """
    if isinstance(typed, str):
        lines = (line.strip() for line in typed.splitlines())
        typed = [
            word
            for line in filter(None, lines)
            for word in ([line] if _means_folder(line, base_url, start) else line.split())
        ]
    folders = [word for word in typed if _means_folder(word, base_url, start)]
    seeds = {
        parse_seed(word.replace(" ", "%20"), logins, keeps_route=True): ""
        for word in typed
        if word not in folders
    }
    if folders[1:] and base_url:
        raise SearchcrawlerError(
            f"{folders[0]} and {folders[1]} are two folders, and each needs a base_url of its own. "
            "Crawl them one after the other, or give each a [[site]] in searchcrawler.toml."
        )
    for word in folders:
        folder = _existing_folder(word, start)
        seeds[_parse_base_url(base_url or published.get(folder, ""), word)] = folder
    if base_url and not folders:
        if absent := [word for word in typed if not NAMES_A_SITE.match(word) and "://" not in word]:
            _existing_folder(absent[0], start)  # whose error names the path
        raise SearchcrawlerError(
            "base_url says where a folder is published, and no seed is an existing folder. "
            "Give one, as in -a seed=./public, or leave out base_url."
        )
    return seeds


def _path(typed: str, start: Path) -> Path:
    path = unquote(typed.removeprefix("file://")) if typed.startswith("file://") else typed
    return start / os.path.expanduser(path)


def _means_folder(typed: str, base_url: str, start: Path) -> bool:
    """Without base_url, example.com is a site even if a folder has that name."""
    if "://" in typed.removeprefix("file://"):
        return False
    if typed.startswith(("/", ".", "~", "file://")):
        return True
    return os.path.isdir(_path(typed, start)) and bool(base_url or not NAMES_A_SITE.match(typed))


def _existing_folder(typed: str, start: Path) -> str:
    path = _path(typed, start)
    if not os.path.isdir(path):
        fault = "a file" if os.path.exists(path) else f"not there (as {os.path.abspath(path)})"
        raise SearchcrawlerError(
            f"The seed {typed[:200]!r} is not an http or https URL, and is {fault}. "
            "Give a URL or a folder. For a file that lists seeds, use seeds= instead."
        )
    if not os.access(path, os.R_OK | os.X_OK):
        raise SearchcrawlerError(f"Cannot read the folder {typed}. Give this user the right to.")
    return str(path.resolve())


def _parse_base_url(typed: str, folder: str) -> str:
    if not typed:
        raise SearchcrawlerError(
            f"The seed {folder} is a folder. Say where it is published, so that hits can link there: "
            "base_url=https://example.com/docs/. For a host of that name, write its https:// too."
        )
    url = None if typed.startswith(("/", ".", "~")) else normalize(with_scheme(typed))
    if not url or "?" in url or "#" in url or len(url) >= MAX_URL_LENGTH:
        raise SearchcrawlerError(
            f"base_url={without_secrets(typed)[:200]!r} is not valid. "
            "Give an http or https URL with no query, such as https://example.com/docs/."
        )
    return url.removesuffix("/") + "/"
