"""Score the ranking beside plain BM25, on queries taken from a documentation site's own index.

    python -m benchmarks.relevance /usr/share/doc/sqlite3 keyword_index.html --deny crossref

The index page is left out of the collection. Set SEARCHQ_ELASTICSEARCH_URL to score a server.
"""

import re
from pathlib import Path

import click

from benchmarks.relevance_queries import judged_queries
from benchmarks.scoring import report
from benchmarks.sites import ORIGIN, linked_pages


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("index_page")
@click.option(
    "--deny", default=r"$^", metavar="REGEX", help="Leave out further pages, such as other indexes."
)
@click.option("--queries", default=300, help="How many entries of the index to ask.")
def main(folder: Path, index_page: str, deny: str, queries: int) -> None:
    if not (folder / index_page).is_file():
        raise click.BadParameter(f"{folder} has no file {index_page}.", param_hint="INDEX_PAGE")
    pages = list(linked_pages(folder, re.compile(f"{deny}|/{re.escape(index_page)}$")))
    html = (folder / index_page).read_bytes()
    if not (judged := judged_queries(html, ORIGIN + index_page, {page.url for page in pages}, queries)):
        raise click.ClickException(f"{index_page} lists no page that can be reached from index.html.")
    click.echo(report(pages, judged))


if __name__ == "__main__":
    main()
