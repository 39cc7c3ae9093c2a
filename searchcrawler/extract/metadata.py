"""Validates what a user's code or file says of a page. A ValueError names the cause and the fix."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime
from numbers import Number

from searchcrawler.extract.characters import one_line
from searchcrawler.extract.limits import MAX_TEXT, MAX_TITLE

MAX_DESCRIPTION = 1_000  # characters; a longer one is cut
MAX_FIELDS = 100
MAX_VALUES = 1_000  # of all of a page's fields together
MAX_VALUE = 1_000  # characters

FIELD_NAME = r"[^\W\d][\w.-]{0,63}"
# The query operators, and a page's own attributes.
RESERVED_NAMES = frozenset(
    {"site", "title", "lang", "type", "filetype", "after", "before", "sort", "url", "text", "description", "date"}
)  # fmt: skip
_TYPE = re.compile(r"[a-z0-9][a-z0-9_+-]{0,31}")


def clean_title(value: object) -> str:
    return one_line(_string("title", value), MAX_TITLE)


def clean_text(value: object) -> str:
    text = _string("text", value)
    if len(text) > MAX_TEXT:
        raise ValueError(f"the text has over {MAX_TEXT:,} characters. Shorten it")
    return "\n".join(filter(None, map(one_line, text.splitlines())))


def clean_lang(value: object) -> str:
    from searchcrawler.extract.head import primary_language  # a search has no need of the HTML parser

    return primary_language(_string("lang", value))


def clean_description(value: object) -> str:
    return one_line(_string("description", value), MAX_DESCRIPTION)


def _string(name: str, value: object) -> str:
    if not isinstance(value, str | None):
        raise ValueError(f"the {name} is {_shown(value)}. Make it a string")
    return value or ""


def clean_date(value: object) -> str:
    """A day as `2024-05-17`, a moment as `2024-05-17T09:30:00Z`, or "". A time with no zone is UTC."""
    try:
        parsed = _parse_date(value.strip()) if isinstance(value, str) else value
        if isinstance(parsed, datetime):
            moment = parsed.astimezone(UTC) if parsed.tzinfo else parsed
            return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
        if isinstance(parsed, date):
            return parsed.isoformat()
        if parsed is None:
            return ""
    except (ValueError, OverflowError):
        pass
    raise ValueError(
        f"the date {_shown(value)} is not ISO 8601. Write it as 2024-05-17 or 2024-05-17T09:30:00Z"
    )


def _parse_date(text: str) -> date | None:
    if not text:
        return None
    try:
        return date.fromisoformat(text)
    except ValueError:
        return datetime.fromisoformat(text)


def clean_type(value: object) -> str:
    if isinstance(value, str) and _TYPE.fullmatch(name := value.strip().removeprefix(".").lower()):
        return name
    raise ValueError(
        f"the type {_shown(value)} is not one word of up to 32 letters and digits. Use one such as html or pdf"
    )


def clean_fields(value: object) -> dict[str, tuple[str, ...]]:
    """Sorted by name, so that the order in which they were set does not change the page's digest."""
    if not isinstance(value, Mapping | None):
        raise ValueError(f"fields is {_shown(value)}. Make it a mapping from names to values")
    named = ((_field_name(name), _field_values(name, values)) for name, values in (value or {}).items())
    fields = {name: values for name, values in sorted(named) if values}
    if len(fields) > MAX_FIELDS or sum(map(len, fields.values())) > MAX_VALUES:
        raise ValueError(
            f"a page may have {MAX_FIELDS} fields, with {MAX_VALUES:,} values in all. Leave some out"
        )
    return fields


def _field_name(name: object) -> str:
    if not isinstance(name, str) or not re.fullmatch(FIELD_NAME, name):
        raise ValueError(
            f"{_shown(name)} cannot name a field. Start with a letter, and use up to 64 letters, digits, _ - and ."
        )
    if name.casefold() in RESERVED_NAMES:
        raise ValueError(f"the field name {name!r} is reserved. Choose another, such as 'my_{name}'")
    return name


def _field_values(name: str, given: object) -> tuple[str, ...]:
    if isinstance(given, set | frozenset):
        given = sorted(given, key=str)
    values = []
    for value in given if isinstance(given, list | tuple) else [given]:
        if not isinstance(value, str | Number | None):
            raise ValueError(
                f"the field {name!r} holds {_shown(value)}. Give a string, a number or a list of those"
            )
        values.append("" if value is None else one_line(str(value)))
        if len(values[-1]) > MAX_VALUE:
            raise ValueError(f"the field {name!r} has a value of over {MAX_VALUE:,} characters. Shorten it")
    return tuple(dict.fromkeys(filter(None, values)))


def _shown(value: object) -> str:
    return repr(value)[:80]
