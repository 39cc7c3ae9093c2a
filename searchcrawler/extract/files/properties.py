"""A file's title, description and date, without what its program or template filled in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from searchcrawler.extract.characters import one_line
from searchcrawler.extract.limits import MAX_TITLE
from searchcrawler.extract.metadata import clean_date, clean_description

_PLACEHOLDER = re.compile(
    r"\(?(?:untitled\b.{0,12}|unknown|unspecified|anonymous|no (?:slide )?title|about:blank)\)?"
    r"|(?:word |new )?document ?\d*|(?:powerpoint )?presentation ?\d*|(?:slide|book|sheet) ?1"
    r"|(?:generated|created|powered) (?:by|using|with) \S+",
    re.IGNORECASE,
)
_SOURCE_FILE = re.compile(
    r"microsoft (?:word|powerpoint) - .*|.*\.(?:docx?|dvi|indd|od[pst]|pdf|pptx?|rtf|tex|xlsx?)",
    re.IGNORECASE,
)
# Clocks that were never set count from 1601, 1900, 1904, 1970 or 1980.
_EPOCH = re.compile(r"0|1[0-8]|1899|190[04]-01-01|1969-12-31|1970-01-01|1979-12-31|1980-01-01")
# Every file that is made from one of these templates has its date, until a program sets another.
_TEMPLATE_DATES = frozenset(
    {
        "2013-12-23T23:15:00Z",  # python-docx
        "2013-01-27T09:14:16Z",  # python-pptx
        "2013-01-27T09:15:58Z",
        "2006-08-16T00:00:00Z",  # PowerPoint
        "2006-09-16T00:00:00Z",  # Excel
        "2000-01-01T00:00:00Z",  # reproducible builds
    }
)


@dataclass(frozen=True)
class Properties:
    title: str = ""
    description: str = ""
    date: str = ""


NO_PROPERTIES = Properties()


def properties_of(title: str, descriptions: Iterable[str], dates: Iterable[object]) -> Properties:
    """The first real description and date count."""
    title = one_line(title, MAX_TITLE)
    described = (text for text in map(clean_description, descriptions) if not _PLACEHOLDER.fullmatch(text))
    return Properties(
        "" if _PLACEHOLDER.fullmatch(title) or _SOURCE_FILE.fullmatch(title) else title,
        next(filter(None, described), ""),
        next(filter(None, map(real_date, dates)), ""),
    )


def real_date(value: object) -> str:
    try:
        date = clean_date(value)
    except ValueError:
        return ""
    is_future = date[:10] > (datetime.now(UTC) + timedelta(days=1)).date().isoformat()
    return "" if is_future or _EPOCH.match(date) or date in _TEMPLATE_DATES else date
