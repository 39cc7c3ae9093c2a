"""The kinds of a URL: the patterns that it shares with URLs which the same code on its site answers."""

import re

from searchcrawler.urls.normalize import host_of, path_of

_NUMBER = re.compile(r"\d+")
_PREFIX_END = re.compile(r"[/:]|%3A|%2F")
_MOST_PREFIXES = 4
_MOST_PARAMETERS = 8


def kinds_of(url: str) -> list[str]:
    """Such as `host/index.php?action=edit&title=*`, `host/wiki/Special:*` and `host/*/edit`."""
    host, path = host_of(url), _NUMBER.sub("0", path_of(url).replace("%3A", ":"))
    query = url.partition("#")[0].partition("?")[2]
    parameters = dict(sorted(part.partition("=")[::2] for part in query.split("&") if part))

    def kind(path: str, name: str = "", value: str = "") -> str:
        pairs = "&".join(f"{one}={value if one == name else '*'}" for one in parameters)
        return f"{host}{path}{'?' if pairs else ''}{pairs}"[:300]

    kinds = [kind(f"/{prefix}*") for prefix in _prefixes(path[1:])]
    if "/" in path.strip("/"):
        kinds.append(kind(f"/*/{path.rstrip('/').rpartition('/')[2]}"))
    if parameters:
        kinds.append(kind("/*"))
    kinds.append(kind(path))
    for name, value in list(parameters.items())[:_MOST_PARAMETERS]:
        kinds += [kind("/*", name, f"{prefix}*") for prefix in _prefixes(value)]
        kinds.append(kind("/*", name, value))
    return kinds


def _prefixes(text: str) -> list[str]:
    """Each folder and namespace that the text starts with."""
    return [text[: end.end()] for end in _PREFIX_END.finditer(text)][:_MOST_PREFIXES]
