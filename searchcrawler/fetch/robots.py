"""What a site allows: robots.txt by RFC 9309."""

import math
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import quote

from searchcrawler.urls.routes import without_route

PRODUCT = "searchcrawler"
MAX_ROBOTS_BYTES = 512 * 1024  # the RFC asks for at least 500 KiB

_LINE_END = re.compile(r"[\r\n]+")
_RECORD = re.compile(
    r"(?:(?P<agent>user[-_ ]?agent)|(?P<allow>allow)|(?P<disallow>diss?all?ow)"
    r"|(?P<delay>crawl[-_ ]?delay)|(?P<sitemap>site-?maps?))(?:\s*:|\s|$)",
    re.IGNORECASE,
)
_PRODUCT_TOKEN = re.compile(r"\*(?!\S)|[a-z0-9_-]*")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_DELIMITERS = "/?&"  # and so not the same as their escapes


class _Rule(NamedTuple):
    length: int  # the longest rule that matches decides, and Allow wins a tie
    allows: bool
    prefix: str  # up to the first wildcard
    glob: str  # empty if the prefix is the whole rule
    line: str

    def matches(self, path: str) -> bool:
        return path.startswith(self.prefix) and (not self.glob or fnmatchcase(path, self.glob))


def decode_robots(body: bytes) -> str:
    """The text up to the size limit. A rule that the limit cuts would be another rule, so it goes."""
    from w3lib.encoding import html_to_unicode

    _, text = html_to_unicode(None, body[:MAX_ROBOTS_BYTES])
    return text if len(body) < MAX_ROBOTS_BYTES else text[: max(text.rfind("\n"), text.rfind("\r")) + 1]


class Robots:
    """The rules for us: those of every group that names us, or else of every group for `*`."""

    def __init__(self, text: str) -> None:
        self.sitemaps: list[str] = []
        self.crawl_delay = 0.0
        self._rules: list[_Rule] = []
        groups = self._read_groups(text)
        for field, value in groups.get(PRODUCT, groups.get("*", [])):
            if field == "delay":
                with suppress(ValueError):
                    if math.isfinite(delay := float(value.replace(",", "."))):
                        self.crawl_delay = max(self.crawl_delay, delay)
            elif value:
                line = f"{field.capitalize()}: {''.join(filter(str.isprintable, value))}"
                self._rules.append(_rule(value, field == "allow", line))
        self._rules.sort(key=lambda rule: (rule.length, rule.allows), reverse=True)
        self._beginnings = tuple(rule.prefix for rule in self._rules if not rule.allows)

    def _read_groups(self, text: str) -> dict[str, list[tuple[str, str]]]:
        groups: dict[str, list[tuple[str, str]]] = {}
        agents: set[str] = set()
        has_rules = False
        for written in _LINE_END.split(text.removeprefix("\ufeff")):
            line = written.partition("#")[0].strip()
            if not (record := _RECORD.match(line)):
                continue  # an unknown record does not end a group
            field, value = record.lastgroup or "", line[record.end() :].strip()
            if field == "sitemap":
                self.sitemaps += [value] if value else []
            elif field == "agent":
                if has_rules:
                    agents, has_rules = set(), False
                token = _PRODUCT_TOKEN.match(value.lower())
                if token and token[0] in (PRODUCT, "*"):
                    agents.add(token[0])
                    groups.setdefault(token[0], [])
            else:
                has_rules = True
                for agent in agents:
                    groups[agent].append((field, value))
        return groups

    def refusal(self, url: str) -> str | None:
        """The line that forbids a normalized URL, or None if it may be fetched."""
        if not self._beginnings:
            return None
        path = _comparable(without_route(url)[url.index("/", 8) :]).replace("*", "%2A").replace("$", "%24")
        if path == "/robots.txt" or not path.startswith(self._beginnings):
            return None
        rule = next((rule for rule in self._rules if rule.matches(path)), None)
        return None if rule is None or rule.allows else rule.line


def _rule(value: str, allows: bool, line: str) -> _Rule:
    is_anchored = value.endswith("$")
    pattern = _comparable(value.removesuffix("$")).replace("$", "%24")
    glob = pattern.replace("?", "[?]") + ("" if is_anchored else "*") if is_anchored or "*" in pattern else ""
    return _Rule(len(pattern) + is_anchored, allows, pattern.partition("*")[0], glob, line)


def _comparable(path: str) -> str:
    """One spelling for each octet."""
    escaped = quote(path, safe=f"{_DELIMITERS}%*$=:;,@+", errors="replace")
    return _ESCAPE.sub(_respelled, escaped) if "%" in escaped else escaped


def _respelled(escape: re.Match[str]) -> str:
    return quote(bytes.fromhex(escape[0][1:]), safe="=:;,@+")
