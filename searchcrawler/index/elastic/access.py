"""How to reach a search server: its port, our credentials, and a private CA."""

import os
import ssl
from typing import Any
from urllib.parse import unquote, urlsplit

from searchcrawler.errors import SearchcrawlerError
from searchcrawler.fetch.credentials import basic_auth

URL = "SEARCHQ_ELASTICSEARCH_URL"
API_KEY = "SEARCHQ_ELASTICSEARCH_API_KEY"
PRIVATE_CA = "SEARCHQ_ELASTICSEARCH_CA"


def authorization(url: str) -> dict[str, str]:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise SearchcrawlerError(
            f"{URL} must look like https://user:password@host:9200, "
            "with any / # ? or @ in the password percent-encoded."
        )
    if key := os.environ.get(API_KEY, "").strip():
        if not (key.isascii() and key.isprintable()):
            raise SearchcrawlerError(
                f"{API_KEY} must be one line: the value that the server calls `encoded`."
            )
        return {"authorization": f"ApiKey {key}"}
    if parts.username:
        return basic_auth(unquote(parts.username), unquote(parts.password or ""))
    return {}


def private_ca() -> dict[str, Any]:
    if not (file := os.environ.get(PRIVATE_CA)):
        return {}
    try:
        ssl.create_default_context(cafile=file)
    except OSError as error:
        problem = "holds no certificate" if isinstance(error, ssl.SSLError) else "is not a readable file"
        raise SearchcrawlerError(
            f"{PRIVATE_CA} names {file}, which {problem}. Give the CA's PEM certificate."
        ) from None
    return {"ca_certs": file}


def with_port(url: str) -> str:
    """The clients disagree on what no port means."""
    parts = urlsplit(url)
    port = "" if parts.port else ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc}{port}{parts.path}"
