"""What many commands share."""

import os
import sys
from typing import NoReturn

import click

from searchcrawler.config.collection import collection_names
from searchcrawler.utils.terminal import printable


def _complete_collection(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    return [name for name in collection_names() if name.startswith(start)]


def exit_with_error(message: str) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:
        sys.stdout = None  # or Python would try again as it exits, and change the exit status
    click.echo(printable(message), err=True)
    sys.exit(2)


def hide_rust_backtraces() -> None:
    """Tantivy may panic on a damaged file. That is reported in one line, with its fix."""
    os.environ["RUST_BACKTRACE"] = "0"


collection_option = click.option(
    "-c",
    "--collection",
    metavar="NAME",
    shell_complete=_complete_collection,
    help="The collection; by default SEARCHQ_COLLECTION, or 'default'.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
