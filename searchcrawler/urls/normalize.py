"""URL identity: one spelling for each resource, and that spelling is safe to fetch."""

import re
import string

import ada_url

from searchcrawler.urls.routes import is_route, route_of, without_route

MAX_URL_LENGTH = 4096

_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_STRAY_PERCENT = re.compile(r"%(?![0-9a-fA-F]{2})")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*", re.IGNORECASE)
# Parameters that name the visitor or the campaign, never the page.
_NOISE_PARAMETER = re.compile(
    r"(?:utm_\w+|[gfd]b?clid|[gw]braid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|mkt_tok"
    r"|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken)=",
    re.IGNORECASE,
)


def normalize(url: str, base: str = "", *, keeps_route: bool = False) -> str | None:
    """Resolve a link as a browser does. None unless it is a well-formed http or https URL.

    The fragment, credentials, and tracking and session parameters go. The rest of the query
    keeps its order and form, because servers may care.
    With `keeps_route`, a fragment such as `#/guide` or `#!/guide` stays: to a browser it names a page.
    """
    try:
        absolute: str = ada_url.join_url(base, url) if base else ada_url.normalize_url(url)
    except ValueError:
        return None
    if not absolute.startswith(("http://", "https://")):
        return None
    absolute, _, fragment = absolute.partition("#")
    return _normalize_resource(absolute) + (_normalize_route(fragment) if keeps_route else "")


def _normalize_resource(absolute: str) -> str:
    address, _, query = absolute.partition("?")
    scheme, _, authority, path = address.split("/", 3)
    path = _respell(path)
    if ";" in path:
        bare = _PATH_SESSION.sub("", path)
        if bare != path:  # what is left may be a dot segment
            return _normalize_resource(ada_url.normalize_url(f"{scheme}//{authority}/{bare}?{query}"))
    return f"{scheme}//{authority.rpartition('@')[2]}/{path}{query and _normalize_query(query)}"


def _normalize_query(query: str) -> str:
    kept = "&".join(part for part in _respell(query).split("&") if not _NOISE_PARAMETER.match(part))
    return kept and f"?{kept}"


def _normalize_route(fragment: str) -> str:
    """A route may have a fragment of its own. The root route is the page itself."""
    if not is_route(fragment):
        return ""
    path, _, query = fragment.partition("#")[0].partition("?")
    route = _respell(path) + _normalize_query(query)
    return "" if route in ("/", "!/") else f"#{route}"


def _respell(part: str) -> str:
    """Give each percent-escape one spelling. Beside a stray % that could forge a new escape."""
    if "%" not in part or _STRAY_PERCENT.search(part):
        return part
    return _ESCAPE.sub(_plain_or_upper, part)


def _plain_or_upper(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character in _UNRESERVED else escape[0].upper()


def with_scheme(typed: str) -> str:
    """`example.com` means `https://example.com/`."""
    typed = typed.strip()
    return typed if "://" in typed.partition("?")[0] else f"https://{typed}"


# The rest take normalized URLs.


def host_of(url: str) -> str:
    """The host with its port, if that is not the scheme's own: the unit of politeness."""
    return url.split("/", 3)[2]


def hostname_of(url: str) -> str:
    host = host_of(url)
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0]


def port_of(url: str) -> int:
    port = host_of(url).rpartition("]")[2].partition(":")[2]
    return int(port) if port else 443 if url.startswith("https") else 80


def origin_of(url: str) -> str:
    return url[: url.index("/", 8)]


def path_of(url: str) -> str:
    return without_route(url)[url.index("/", 8) :].partition("?")[0]


def redirect_target(location: str, url: str, *, keeps_route: bool) -> str | None:
    """As in a browser, a location with no fragment inherits the route."""
    if "#" not in location and "#" in url:
        location = f"{location}#{route_of(url)}"
    return normalize(location, url, keeps_route=keeps_route)
