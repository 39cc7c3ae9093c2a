"""Reads the text files that options name."""

import os
import re

from searchcrawler.errors import SearchcrawlerError
from searchcrawler.utils.redaction import without_secrets


def read_text(option: str, file: str) -> str:
    from w3lib.encoding import html_to_unicode  # slow to load, for a search

    try:
        with open(os.path.expanduser(file), "rb") as opened:  # noqa: PTH111, PTH123
            return re.sub(r"\r\n?", "\n", html_to_unicode("text/plain", opened.read())[1])
    except OSError as error:
        fix = "For a URL, use seed= instead." if "://" in file else "Give the path of a file."
        raise SearchcrawlerError(
            f"Cannot read {option}={without_secrets(file)}: {error.strerror}. {fix}"
        ) from None
