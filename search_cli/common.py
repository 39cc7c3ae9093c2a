"""Options that many commands share."""

import click

from searchcrawler.config.collection import collection_names


def _complete_collection(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    return [name for name in collection_names() if name.startswith(start)]


collection_option = click.option(
    "-c",
    "--collection",
    metavar="NAME",
    shell_complete=_complete_collection,
    help="The collection; by default SEARCHQ_COLLECTION, or 'default'.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
