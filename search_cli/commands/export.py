import sys
from contextlib import closing
from pathlib import Path

import click

from search_cli.common import collection_option
from searchcrawler.config.collection import Collection
from searchcrawler.utils.terminal import Console, counted


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False, allow_dash=True), default="-")
@click.option("--gzip", "compress", is_flag=True, help="Compress, as for a FILE that ends in .gz.")
@collection_option
def export(file: str, compress: bool, collection: str | None) -> None:
    """Write every page as a line of JSON, to FILE or standard output.

    The lines hold all that search needs, and `searchcrawler import` reads them into any collection.
    """
    from searchcrawler.admin.exporting import export_file, export_lines

    target = None if file == "-" else Path(file)
    console, written = Console(), 0
    with (
        closing(Collection.named(collection).open_index()) as index,
        export_file(target, sys.stdout.buffer, compress=compress or file.lower().endswith(".gz")) as stream,
    ):
        total = index.counts().stored
        for written, line in enumerate(export_lines(index), 1):
            stream.write(line)
            if target:
                console.stage("exporting", written, total)
    if target:
        console.say(f"Exported {counted(written, 'page')} to {target}.")
