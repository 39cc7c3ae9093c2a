"""Removes passwords from URLs, so that they are safe to print and to store."""

import re

_CREDENTIALS = re.compile(r"(?<=://).*@")
_SECRET_PARAMETER = re.compile(r"(?<=[?&])\w*password=[^&]*&?")


def without_secrets(url: str) -> str:
    return _SECRET_PARAMETER.sub("", _CREDENTIALS.sub("", url)).rstrip("?&")
