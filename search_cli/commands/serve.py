from contextlib import suppress
from typing import Any

import click
from click.core import ParameterSource

from search_cli.common import collection_option
from searchcrawler.config.collection import Collection
from searchcrawler.config.settings_file import SettingsFile, load_settings, located
from searchcrawler.errors import SearchcrawlerError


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
@click.option(
    "--workers", type=click.IntRange(1, 256), default=1, metavar="N",
    help="Processes that answer requests; 1 by default. Use up to one for each core.",
)  # fmt: skip
@click.option("--title", default="Search", metavar="TEXT", help="The name at the top of the page.")
@click.option("--public-url", metavar="URL", help="Where readers reach the page through a proxy.")
@click.option(
    "--allow-origin", multiple=True, metavar="ORIGIN",
    help="Let scripts on this origin call the API. Repeat for more; * means any.",
)  # fmt: skip
@click.option(
    "--crawl-view/--no-crawl-view", default=None,
    help="Show /crawl. By default only on loopback, and without --public-url.",
)  # fmt: skip
@click.option(
    "--log-queries/--no-log-queries", help="Record queries and opened hits, for searchcrawler insights."
)
@click.option(
    "--log-days", type=click.IntRange(1, 36_500), metavar="N", help="How long they are kept; 30 at first."
)
@click.option(
    "--log-megabytes", type=click.IntRange(1), metavar="N", help="The log's largest size; 20 at first."
)
@collection_option
def serve(collection: str | None, **given: Any) -> None:
    """Serve a search page, a JSON API and a view of the crawl.

    It changes no page, and new pages appear without a restart.
    Each option is also a key of [serve] in the settings file.
    """
    from search_cli.site import server
    from search_cli.site.config import Config, parse_origin, parse_public_url
    from search_cli.site.log_writer import start_query_log

    settings = load_settings()
    options = given | _from_file(settings)
    with server.listen(options["host"], options["port"]) as listener:
        address, port = listener.getsockname()[:2]
        config = Config(
            collection=Collection.named(collection, settings=settings).name,
            address=address,
            title=options["title"],
            public_url=parse_public_url(options["public_url"]) if options["public_url"] else "",
            origins=tuple(map(parse_origin, options["allow_origin"])),
            wants_crawl_view=options["crawl_view"],
            log_queries=options["log_queries"],
            log_days=options["log_days"],
            log_megabytes=options["log_megabytes"],
            settings=settings,
        )
        click.echo(f"Serving the collection '{config.collection}' at http://{config.host}:{port}/")
        if not config.is_private:
            click.echo("Anyone who reaches it can search every page of the collection.")
        start_query_log(config)
        with suppress(KeyboardInterrupt):
            server.run(config, listener, options["workers"])


def _from_file(settings: SettingsFile) -> dict[str, Any]:
    """The options that the file has and the command line lacks."""
    ctx, options = click.get_current_context(), {}
    for option in ctx.command.params:
        if option.name in settings.serve and ctx.get_parameter_source(option.name) == ParameterSource.DEFAULT:
            value = settings.serve[option.name]
            with located(settings.path, "[serve]"):
                try:
                    listed = [value] if option.multiple and isinstance(value, str) else value
                    options[option.name] = option.type_cast_value(ctx, listed)
                except click.BadParameter as error:
                    raise SearchcrawlerError(f"{option.name} is not valid: {error.message}") from None
    return options
