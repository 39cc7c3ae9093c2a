"""The options of a crawl, checked before anything is stored or fetched."""

import math
import re
import ssl
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from w3lib.encoding import html_to_unicode

from searchcrawler.config.option_help import OPTIONS
from searchcrawler.config.seeds import parse_seeds, parse_seeds_file
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.fetch.credentials import Logins, parse_logins
from searchcrawler.urls.scope import SCOPES
from searchcrawler.utils.redaction import without_secrets

_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Options:
    seeds: tuple[str, ...]
    rules: Mapping[str, Any]  # the fields of Rules that were given for all seeds
    folders: Mapping[str, str]  # by seed
    run: Mapping[str, Any]  # the fields of RunOptions that were given
    logins: Logins
    tls: ssl.SSLContext
    collection: str
    wait: bool
    switch_index: bool
    semantic: bool | None  # None leaves it as the collection has it
    semantic_model: str
    spider: str = "web"
    extractor_version: str = ""

    def rules_for(self, url: str) -> dict[str, Any]:
        """The fields of Rules to set for a seed that is named. It keeps the others."""
        return {**self.rules, "folder": self.folders.get(url, ""), "spider": self.spider}


def parse_options(given: Mapping[str, object]) -> Options:
    values = {name: str(value).strip() for name, value in given.items()}
    for name in values.keys() - OPTIONS.keys():
        raise unknown_option(name)

    def parsed(**parsers: tuple[Callable[[str, str], object], object]) -> dict[str, Any]:
        return {
            name: parse(name, values[name]) if values[name] else cleared
            for name, (parse, cleared) in parsers.items()
            if name in values
        }

    logins: Logins = {}
    if file := values.get("credentials"):
        logins = parse_logins(_read_text("credentials", file), file)
    typed = given.get("seed", "")
    named = parse_seeds(
        typed if isinstance(typed, list | tuple) else str(typed), values.get("base_url", ""), logins
    )
    seeds = list(named)
    if file := values.get("seeds"):
        seeds += parse_seeds_file(_read_text("seeds", file), file, logins)
    if "seed" in values and not seeds:
        raise SearchcrawlerError("seed is empty. Give a URL: -a seed=https://example.com/")
    return Options(
        seeds=tuple(dict.fromkeys(seeds)),
        folders={url: folder for url, folder in named.items() if folder},
        rules=parsed(
            scope=(_scope, "path"),
            allow=(_pattern, ""),
            deny=(_pattern, ""),
            max_depth=(_count(0), None),
            follow_only=(_pattern, ""),
            remove=(_selectors, ""),
            main=(_selectors, ""),
            ignore_robots_meta=(_flag, False),
            render=(_render, ""),
        ),
        run=parsed(
            max_pages=(_count(1), None),
            delay=(_seconds, None),
            concurrency=(_count(1), None),
            contact=(_contact, ""),
            confirm_removal=(_flag, False),
        ),
        logins=logins,
        tls=_tls(values.get("ca_file", "")),
        collection=values.get("collection", ""),
        wait=_flag("wait", values.get("wait") or "no"),
        switch_index=_flag("switch_index", values.get("switch_index") or "no"),
        semantic=_flag("semantic", values["semantic"]) if values.get("semantic") else None,
        semantic_model=values.get("semantic_model", ""),
    )


def unknown_option(name: str) -> SearchcrawlerError:
    nearest = get_close_matches(name.lower(), OPTIONS, 1, 0.0)[0]
    return SearchcrawlerError(
        f"There is no option '{name}'. Did you mean '{nearest}'? `searchcrawler crawl --help` lists them all."
    )


def _read_text(option: str, file: str) -> str:
    try:
        return html_to_unicode("text/plain", Path(file).expanduser().read_bytes())[1]
    except OSError as error:
        fix = "For a URL, use seed= instead." if "://" in file else "Give the path of a file."
        raise SearchcrawlerError(
            f"Cannot read {option}={without_secrets(file)}: {error.strerror}. {fix}"
        ) from None


def _tls(ca_file: str) -> ssl.SSLContext:
    context = ssl.create_default_context()
    try:
        if ca_file:
            context.load_verify_locations(Path(ca_file).expanduser())
    except OSError as error:
        raise SearchcrawlerError(
            f"Cannot use ca_file={ca_file}: {error.strerror}. Give a file of PEM certificates."
        ) from None
    return context


def _wrong(name: str, value: str, wanted: str) -> SearchcrawlerError:
    return SearchcrawlerError(f"{name}={value!r} is not valid. Give {wanted}.")


def _scope(name: str, value: str) -> str:
    if value.lower() not in SCOPES:
        raise _wrong(name, value, f"one of {', '.join(SCOPES)}")
    return value.lower()


def _pattern(name: str, value: str) -> str:
    try:
        re.compile(value)
    except (re.error, OverflowError) as error:
        raise _wrong(name, value, f"a regular expression ({error})") from None
    return value


def _selectors(name: str, value: str) -> str:
    from searchcrawler.extract.selectors import check_selector

    try:
        check_selector(value)
    except ValueError as error:
        raise _wrong(name, value, f"CSS selectors ({error})") from None
    return value


def _render(name: str, value: str) -> str:
    if value.lower() != "always" and value.lower() not in _FLAGS:
        raise _wrong(name, value, "true, false or always")
    return "always" if value.lower() == "always" else "true" if _FLAGS[value.lower()] else ""


def _count(least: int) -> Callable[[str, str], int]:
    def parse(name: str, value: str) -> int:
        if not re.fullmatch(r"[0-9]{1,12}", value) or int(value) < least:
            raise _wrong(name, value, f"a whole number, {least} or more")
        return int(value)

    return parse


def _seconds(name: str, value: str) -> float:
    try:
        seconds = float(value)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= 86_400:
        raise _wrong(name, value, "seconds from 0 to 86400, such as 0.5")
    return seconds


def _contact(name: str, value: str) -> str:
    if not re.fullmatch(r"[ -~]{1,200}", value):
        raise _wrong(name, value, "a URL or an email address, in ASCII")
    return value


def _flag(name: str, value: str) -> bool:
    if value.lower() not in _FLAGS:
        raise _wrong(name, value, "true or false")
    return _FLAGS[value.lower()]
