"""Fragments such as `#/guide`, which name a page of a site that a browser renders."""

from urllib.parse import quote

_IN_FRAGMENT = "/?:@!$&'()*+,;="


def is_route(fragment: str) -> bool:
    return fragment.startswith(("/", "!/"))


def without_route(url: str) -> str:
    """What the server is asked for."""
    return url.partition("#")[0]


def route_of(url: str) -> str:
    return url.partition("#")[2]


def link_to(url: str, anchor: str) -> str:
    """The address of a place in a page. Under a route, only an anchor that is a route itself leads to one."""
    if is_route(anchor):
        return f"{without_route(url)}#{quote(anchor, safe=_IN_FRAGMENT + '#%')}"
    return f"{url}#{quote(anchor, safe=_IN_FRAGMENT)}" if anchor and "#" not in url else url
