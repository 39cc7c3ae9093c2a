import click

from search_cli.common import collection_option
from searchcrawler.config.collection import Collection
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.utils.terminal import Console, counted


@click.command()
@collection_option
def reindex(collection: str | None) -> None:
    """Rebuild the index from the stored pages.

    Nothing is fetched, and searches go on meanwhile. Duplicates and link signals are computed again.
    """
    from searchcrawler.admin.link_pass import update_link_graph
    from searchcrawler.config.stores import open_stores

    console = Console()
    with open_stores(Collection.named(collection)) as stores:
        if not stores.index:
            raise SearchcrawlerError(
                f"The collection '{stores.collection.name}' has no stored pages. Run the crawl again, or import a backup."
            )
        console.say(f"Rebuilding the index at {stores.index.location}")
        stores.index.rebuild()
        try:
            update_link_graph(stores, console.stage)
        finally:
            console.clear()
        click.echo(f"{counted(stores.index.counts().searchable, 'page')} can be searched.")
