"""Logins, by origin. They stay in the memory of the worker that was given them."""

import re
import tomllib
from base64 import b64encode
from urllib.parse import unquote

import ada_url
from msgspec import Struct, ValidationError, convert

from searchcrawler.errors import SearchcrawlerError
from searchcrawler.urls.normalize import normalize, origin_of, with_scheme

Logins = dict[str, dict[str, str]]  # origin: request headers

_HEADER_NAME = re.compile(r"[A-Za-z0-9_-]+")
_EXAMPLE = (
    'Each origin is a table such as ["https://wiki.example.com"] with username, password, cookies or headers.'
)


class _Login(Struct, forbid_unknown_fields=True):
    username: str = ""
    password: str = ""
    cookies: str = ""
    headers: dict[str, str] = {}


def basic_auth(username: str, password: str) -> dict[str, str]:
    return {"Authorization": "Basic " + b64encode(f"{username}:{password}".encode()).decode()}


def login_in(seed: str) -> dict[str, str]:
    """The headers for a well-formed `https://user:password@host/`, if it has that part."""
    parsed = ada_url.URL(seed)
    if not parsed.username and not parsed.password:
        return {}
    return basic_auth(unquote(parsed.username), unquote(parsed.password))


def parse_logins(text: str, file: str) -> Logins:
    try:
        tables = convert(tomllib.loads(text), dict[str, _Login])
    except (tomllib.TOMLDecodeError, ValidationError) as error:
        raise SearchcrawlerError(f"Cannot read the credentials in {file}: {error}. {_EXAMPLE}") from None
    if not tables:
        raise SearchcrawlerError(f"{file} holds no credentials. {_EXAMPLE}")
    logins: Logins = {}
    for site, login in tables.items():
        url = normalize(with_scheme(site))
        if not url:
            raise SearchcrawlerError(f"{file} names a site that is not an http or https origin. {_EXAMPLE}")
        headers = {name.title(): value.strip() for name, value in login.headers.items()}
        if login.username or login.password:
            headers |= basic_auth(login.username, login.password)
        if login.cookies:
            headers["Cookie"] = login.cookies.strip()
        if not all(_HEADER_NAME.fullmatch(name) and value.isprintable() for name, value in headers.items()):
            raise SearchcrawlerError(
                f'A header for {origin_of(url)} in {file} is not valid. Write each as Name = "value", on one line.'
            )
        logins[origin_of(url)] = headers
    return logins
