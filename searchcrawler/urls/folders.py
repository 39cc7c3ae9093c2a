"""The folders of a site, each named as `site:` takes it: `example.com/docs/`."""

import re
from urllib.parse import unquote

_MAX_DEPTH = 8
_MAX_LENGTH = 200  # `site:` reads no further


def folders_of(url: str) -> list[str]:
    """Those that hold the page, outermost first, without the site's root."""
    host, *names = re.split("[?#]", url)[0].split("/")[2:-1]
    folders = ("/".join([host, *names[: depth + 1], ""]) for depth in range(min(len(names), _MAX_DEPTH)))
    return [folder for folder in folders if len(folder) <= _MAX_LENGTH]


def parent_of(folder: str) -> str:
    return folder[:-1].rpartition("/")[0] + "/"


def name_of(folder: str) -> str:
    return unquote(folder.rstrip("/").rpartition("/")[2])


def readable(name: str) -> str:
    """`getting-started` as `Getting started`. A name with capitals, and a number such as `2024-05`, stay."""
    if not name.islower():
        return name.replace("_", " ")
    return re.sub(r"[_+]+|(?<!\d)-+|-+(?!\d)", " ", name).strip().capitalize() or name
