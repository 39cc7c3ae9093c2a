import io

import click

from search_cli.common import collection_option
from searchcrawler.config.collection import Collection
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.utils.terminal import Console, counted, printable


@click.command("import")
@click.argument("file", type=click.File("rb"))
@collection_option
def import_(file: io.BufferedReader, collection: str | None) -> None:
    """Add the pages of an export, gzipped or not. FILE may be "-".

    The newer copy of a page wins, so importing twice changes nothing. If a line is bad, no page is added.
    """
    from searchcrawler.admin.export_reader import read_export
    from searchcrawler.admin.importing import import_pages

    console = Console()
    try:
        done = import_pages(
            Collection.named(collection), read_export(file, file.name), console.stage, console.say
        )
    finally:
        console.clear()
    if not done:
        raise SearchcrawlerError(f"{file.name} holds no pages. Check the export that made it.")
    click.echo(
        f"{counted(done.new + done.replaced + done.unchanged + done.older, 'page')}: {done.new:,} new, "
        f"{done.replaced:,} replaced, {done.unchanged:,} unchanged, {done.older:,} older than the stored copy."
    )
    if done.undated:
        click.echo(
            f"{done.undated:,} had no fetched_at (Unix seconds), or one in the future. Any dated copy beats those."
        )
    click.echo(f"{counted(done.searchable, 'page')} can be searched.")
    for url, reason in done.refused.items():
        click.echo(printable(f"{url}: {reason}"), err=True)
    if done.refused:
        raise SearchcrawlerError(f"The index refused the {counted(len(done.refused), 'page')} above.")
