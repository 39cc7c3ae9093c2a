"""A file of seeds: a list, or a spreadsheet's table with a column of URLs."""

import csv
import io
import re
from collections.abc import Iterable
from contextlib import suppress

from searchcrawler.config.seeds import NAMES_A_SITE, parse_seed
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.fetch.credentials import Logins

_HEADING = re.compile(
    r"(?:(?:start|seed|site|base|web)[ _-]?)?(?:url|seed|site|link|address|home ?page|domain|host)(?:e?s)?",
    re.IGNORECASE,
)
_BETWEEN_SEEDS = re.compile(r'\s+|"?[,;]+"?(?=https?://)', re.IGNORECASE)
_FULL_URL = re.compile(r"https?://\S", re.IGNORECASE)
_HOST = re.compile(r"(?:(?:[\w-]+\.)+[^\W\d][\w-]+|localhost|\d+(?:\.\d+){3})(?::\d+)?(?:/\S*)?")
_EMAIL = re.compile(r"[^\s/:@]+@[^\s/]+")

_Rows = dict[int, list[str]]  # by line number


def parse_seeds_file(text: str, file: str, logins: Logins) -> list[str]:
    delimiter, rows = max(
        ((one, _rows(text, one)) for one in "\t;,|"),
        key=lambda table: (_split(table[1]), sum(len(row) > 1 for row in table[1].values())),
    )
    # A URL may hold a comma, so the file is a list unless something shows that it is a table.
    is_saved_as_table = delimiter == "\t" or file.lower().endswith((".csv", ".tsv"))
    is_table = (is_saved_as_table and 2 * _split(rows) > sum(map(_has_url, rows.values()))) or any(
        _has_url(row) and any(map(_EMAIL.fullmatch, row)) for row in rows.values()
    )
    try:
        seeds = [] if is_table else _seeds(enumerate(text.splitlines(), 1), file, logins)
    except SearchcrawlerError:
        if not (is_table := _split(rows) > 0):
            raise
    if is_table:
        seeds = _seeds(_url_cells(rows, file), file, logins)
    if not seeds:
        raise SearchcrawlerError(f"{file} holds no seed. Write one URL a line.")
    return seeds


def _seeds(lines: Iterable[tuple[int, str]], file: str, logins: Logins) -> list[str]:
    seeds: list[str] = []
    for number, line in lines:
        line = re.sub(r"(^|\s)#.*", "", line).strip(' \t,;"')
        if not seeds and _HEADING.fullmatch(line):
            continue
        try:
            for word in filter(None, (word.strip(',;"') for word in _BETWEEN_SEEDS.split(line))):
                seeds.append(parse_seed(word, logins, keeps_route=True))
                # A stray word must not become a host that the user named.
                if not NAMES_A_SITE.match(word) or _EMAIL.fullmatch(word):
                    raise SearchcrawlerError(
                        f"{word[:60]!r} is not a URL. Keep only URLs, with %20 for a space."
                    )
        except SearchcrawlerError as error:
            raise SearchcrawlerError(f"{file}, line {number}: {error}") from None
    return seeds


def _rows(text: str, delimiter: str) -> _Rows:
    """Without comments and empty rows. A lone # heads a column of numbers."""
    # Strict, or a quote that is never closed would hide the rows below it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = {}
    with suppress(csv.Error):
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not re.match(r"#\D", cells[0]):
                rows[reader.line_num] = cells
        return rows
    return {}


def _is_url(cell: str) -> bool:
    return bool(_FULL_URL.match(cell) or _HOST.fullmatch(cell))


def _has_url(row: list[str]) -> bool:
    return any(map(_is_url, row))


def _split(rows: _Rows) -> int:
    """How many rows have a URL as one of several cells."""
    return sum(len(row) > 1 and _has_url(row) for row in rows.values())


def _url_cells(rows: _Rows, file: str) -> list[tuple[int, str]]:
    first = next(number for number, row in rows.items() if len(row) > 1 and _has_url(row))
    above = [number for number, row in rows.items() if number < first and not _has_url(row)]
    headed = [number for number in above if any(map(_HEADING.fullmatch, rows[number]))]
    header_at = max(headed or above, default=0)
    header = rows.get(header_at, [])
    body = {number: row for number, row in rows.items() if number > header_at and row != header}
    columns: dict[int, list[tuple[int, str]]] = {}
    for number, row in body.items():
        for column, cell in enumerate(row):
            if cell:
                columns.setdefault(column, []).append((number, cell))

    def rank(column: int) -> tuple[bool, bool, bool, bool]:
        cells = [cell for _, cell in columns[column]]
        urls, full = sum(map(_is_url, cells)), sum(bool(_FULL_URL.match(cell)) for cell in cells)
        is_headed = column < len(header) and bool(_HEADING.fullmatch(header[column]))
        return is_headed and 2 * urls >= len(cells), 2 * urls > len(body), 2 * full > len(cells), urls > 0

    best = max(map(rank, columns))
    chosen = sorted(column for column in columns if rank(column) == best)
    is_only_urls = not header[1:] and all(_is_url(cell) for cells in columns.values() for _, cell in cells)
    if chosen[1:] and not is_only_urls:
        raise SearchcrawlerError(
            f"{file}: columns {chosen[0] + 1} and {chosen[1] + 1} both hold addresses. "
            "Give the heading URL to the one that has the seeds, and to no other."
        )
    return sorted(cell for column in chosen for cell in columns[column])
