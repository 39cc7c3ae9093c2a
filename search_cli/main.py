"""The `searchcrawler` command."""

import io
import sys
from typing import Any

import click

from search_cli.commands.crawl import crawl
from search_cli.commands.delete import delete
from search_cli.commands.export import export
from search_cli.commands.import_ import import_
from search_cli.commands.insights import insights
from search_cli.commands.mcp import mcp
from search_cli.commands.model import model
from search_cli.commands.preview import preview
from search_cli.commands.reindex import reindex
from search_cli.commands.serve import serve
from search_cli.commands.status import status
from search_cli.commands.stop import stop
from search_cli.commands.watch import watch
from search_cli.commands.why import why
from search_cli.common import config_option, exit_with_error, hide_rust_backtraces
from searchcrawler.errors import SearchcrawlerError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        hide_rust_backtraces()
        try:
            return super().invoke(ctx)
        except SearchcrawlerError as error:
            exit_with_error(f"Error: {error}")


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="searchcrawler")
@config_option
def main() -> None:
    """Crawl sites and look after the index. To search it, use searchq."""


for command in (
    crawl,
    preview,
    status,
    why,
    stop,
    serve,
    mcp,
    insights,
    watch,
    export,
    import_,
    reindex,
    model,
    delete,
):
    main.add_command(command)
