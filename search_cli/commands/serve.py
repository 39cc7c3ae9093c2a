from contextlib import suppress

import click

from search_cli.common import collection_option
from searchcrawler.config.collection import Collection


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="0.0.0.0 lets other machines in.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    help="8000 by default; 0 picks a free one.",
)
@click.option("--title", default="Search", metavar="TEXT", help="The name at the top of the page.")
@click.option("--public-url", metavar="URL", help="Where readers reach the page through a proxy.")
@click.option(
    "--allow-origin", "origins", multiple=True, metavar="ORIGIN",
    help="Let scripts on this origin call the API. Repeat for more; * means any.",
)  # fmt: skip
@click.option(
    "--crawl-view/--no-crawl-view", default=None,
    help="Show /crawl. By default only on loopback, and without --public-url.",
)  # fmt: skip
@collection_option
def serve(
    host: str,
    port: int,
    title: str,
    public_url: str | None,
    origins: tuple[str, ...],
    crawl_view: bool | None,
    collection: str | None,
) -> None:
    """Serve a search page, a JSON API and a view of the crawl.

    It only reads, and new pages appear without a restart.
    """
    from search_cli.site import server
    from search_cli.site.config import Config, parse_origin, parse_public_url

    with server.listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        config = Config(
            collection=Collection.named(collection).name,
            address=address,
            title=title,
            public_url=parse_public_url(public_url) if public_url else "",
            origins=tuple(map(parse_origin, origins)),
            wants_crawl_view=crawl_view,
        )
        click.echo(f"Serving the collection '{config.collection}' at http://{config.host}:{port}/")
        if not config.is_private:
            click.echo("Anyone who reaches it can search every page of the collection.")
        with suppress(KeyboardInterrupt):
            server.run(config, listener)
