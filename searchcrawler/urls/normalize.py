"""URL identity: one spelling for each resource, and that spelling is safe to fetch."""

import re
import string

import ada_url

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


def normalize(url: str, base: str = "") -> str | None:
    """Resolve a link as a browser does. None unless it is a well-formed http or https URL.

    The fragment, credentials, and tracking and session parameters go. The rest of the query
    keeps its order and form, because servers may care.
    """
    try:
        absolute: str = ada_url.join_url(base, url) if base else ada_url.normalize_url(url)
    except ValueError:
        return None
    if not absolute.startswith(("http://", "https://")):
        return None
    address, _, query = absolute.partition("#")[0].partition("?")
    scheme, _, authority, path = address.split("/", 3)
    path = _respell(path)
    if ";" in path:
        bare = _PATH_SESSION.sub("", path)
        if bare != path:  # what is left may be a dot segment
            return normalize(f"{scheme}//{authority}/{bare}?{query}")
    if query:
        query = "&".join(part for part in _respell(query).split("&") if not _NOISE_PARAMETER.match(part))
    return f"{scheme}//{authority.rpartition('@')[2]}/{path}{'?' if query else ''}{query}"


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
    return url[url.index("/", 8) :].partition("?")[0]
