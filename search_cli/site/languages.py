"""The reader's languages, from the Accept-Language header, and a hit's translations in that order."""

import re
from collections import Counter
from collections.abc import Sequence

from searchcrawler.analysis.language import codes_for
from searchcrawler.analysis.language_names import language_name
from searchcrawler.api import Hit, Translation

_MOST = 10
_ITEM = re.compile(r"\s*([a-z]{2,3}(?:-[a-z\d]{1,8})*)\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?", re.ASCII)


def accepted_languages(header: str) -> tuple[str, ...]:
    """Tags in lower case, such as `pt-br`, best first. What is malformed or refused is left out."""
    items = filter(None, map(_ITEM.fullmatch, header.lower().replace("_", "-").split(",")))
    weights = {item[1]: float(item[2] or 1) for item in items}
    return tuple(sorted(filter(weights.get, weights), key=lambda tag: -weights[tag])[:_MOST])


def named_translations(hit: Hit, languages: Sequence[str]) -> list[tuple[Translation, str]]:
    """The reader's first, each under its language's own name. Variants of one language show their tags too."""
    wanted = [codes_for(tag)[0] for tag in languages]
    codes = {one: codes_for(one.lang)[0] for one in hit.translations}
    variants = Counter([hit.lang, *codes.values()])

    def name(one: Translation) -> str:
        return language_name(codes[one]) + (f" ({one.lang})" if variants[codes[one]] > 1 else "")

    def place(one: Translation) -> tuple[int, bool]:
        return [*wanted, codes[one]].index(codes[one]), one.lang.lower() not in languages

    return [(one, name(one)) for one in sorted(codes, key=place)]
