from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING

import click

from search_cli.common import collection_option, json_option
from searchcrawler.config.collection import Collection
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.utils.terminal import counted, printable

if TYPE_CHECKING:
    from searchcrawler.admin.insights import Insights


@click.command()
@click.option("--days", type=click.IntRange(1), metavar="N", help="Only the last N days; 1 is today, in UTC.")
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(1, 10_000),
    default=20,
    metavar="N",
    help="Queries in each list; 20 by default.",
)
@click.option("--clear", is_flag=True, help="Delete all that the query log holds.")
@collection_option
@json_option
def insights(days: int | None, limit: int, clear: bool, collection: str | None, as_json: bool) -> None:
    """Show what readers search for, and do not find.

    It reads the query log that searchcrawler serve --log-queries writes on this machine.
    """
    import json

    from msgspec import to_builtins

    from searchcrawler.admin.insights import insights_of
    from searchcrawler.admin.query_log import QueryLog
    from searchcrawler.api import Searcher

    if clear and (days or as_json):
        raise click.UsageError("--clear deletes every day. Give it without --days and --json.")
    named = Collection.named(collection)
    log = QueryLog(named)
    if not log.exists():
        raise SearchcrawlerError(
            f"The collection '{named.name}' has no query log on this machine. "
            f"To start one: searchcrawler serve --log-queries -c {named.name}"
        )
    if clear:
        log.clear()
        click.echo(f"Cleared the query log of '{named.name}'.")
        return
    with ExitStack() as stack:
        found = insights_of(log, cache(lambda: stack.enter_context(Searcher.open(named.name))), days, limit)
    for warning in found.warnings:
        click.echo(printable(f"Warning: {warning}"), err=True)
    click.echo(json.dumps(to_builtins(found)) if as_json else "\n".join(_lines(found)))


def _lines(found: "Insights") -> Iterator[str]:
    from search_cli.insights_parts import notes_of, summary_of, tables_of, visible

    yield summary_of(found)
    for table in tables_of(found):
        yield f"\n{table.heading}"
        if not table.rows:
            yield f"  {table.if_empty}"
            continue
        yield f"  Searches{'  Opened' * table.has_opens}  Query"
        for row in table.rows:
            opened = "-" if row.opened is None else f"{row.opened:,}"
            figures = f"{row.count:>10,}{f'{opened:>8}' * table.has_opens}"
            yield f"{figures}  {visible(row.query)}"
            notes = [
                *notes_of(row),
                *([("Most opened:", visible(row.most_opened))] if row.most_opened else []),
            ]
            yield from (f"{' ' * len(figures)}    {name} {text}" for name, text in notes)
        if table.advice:
            yield f"  {table.advice}"
            yield from (f"    {line}" for line in table.example.splitlines())
    if not found.searches:
        yield "Queries are recorded while searchcrawler serve runs with --log-queries."
    yield f"\nThe log keeps {counted(found.kept_days, 'day')}, and up to {found.kept_megabytes:,} MB."
