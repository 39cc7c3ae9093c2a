"""Reads CSV and TSV: each cell is a line, as in any other table."""

import csv
import io
import re

from searchcrawler.extract.characters import one_line
from searchcrawler.extract.files import File
from searchcrawler.extract.limits import MAX_TEXT
from searchcrawler.extract.page import Page

_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?[\r\n]')
_QUOTED = re.compile(r'"[^"]*"')
_DELIMITERS = "\t;|,"  # in a tie the first wins, as text and numbers have commas of their own
_SAMPLE = 20_000  # characters

csv.field_size_limit(MAX_TEXT)


def read(file: File) -> Page:
    source = file.decoded()
    if hint := _EXCEL_HINT.match(source):
        delimiter, source = hint[1], source[hint.end() :]
    else:
        delimiter = _delimiter(source)
    rows = csv.reader(io.StringIO(source, newline=""), delimiter=delimiter, skipinitialspace=delimiter != " ")
    cells = (one_line(cell) for row in rows for cell in row)
    return file.page(Page(url=file.url, text="\n".join(filter(None, cells))))


def _delimiter(source: str) -> str:
    """The one that the most rows have. `csv.Sniffer` fails on one column, or on a title above the header."""
    rows = _QUOTED.sub("", source[:_SAMPLE]).splitlines()
    return max(_DELIMITERS, key=lambda delimiter: sum(delimiter in row for row in rows))
