"""The reader's languages, from the Accept-Language header."""

import re

_MOST = 10
_ITEM = re.compile(r"\s*([a-z]{2,3}(?:-[a-z\d]{1,8})*)\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?", re.ASCII)


def accepted_languages(header: str) -> tuple[str, ...]:
    """Tags in lower case, such as `pt-br`, best first. What is malformed or refused is left out."""
    items = filter(None, map(_ITEM.fullmatch, header.lower().replace("_", "-").split(",")))
    weights = {item[1]: float(item[2] or 1) for item in items}
    return tuple(sorted(filter(weights.get, weights), key=lambda tag: -weights[tag])[:_MOST])
