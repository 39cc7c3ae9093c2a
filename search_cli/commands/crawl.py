import click

from search_cli.common import collection_option
from searchcrawler.config.option_help import OPTIONS

_OWN_FORM = ("seed", "collection", "config")


def crawl_option(name: str) -> click.Option:
    value, text = OPTIONS[name]
    if name == "semantic":  # remembered, so it has a way back
        return click.Option(["--semantic/--no-semantic"], default=None, help=text)
    spellings = dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"])
    return click.Option([*spellings], is_flag=not value or None, metavar=value or None, help=text)


@click.command(params=[crawl_option(name) for name in OPTIONS if name not in _OWN_FORM])
@click.argument("urls", nargs=-1)
@collection_option
@click.option("-s", "--set", "settings", multiple=True, metavar="NAME=VALUE", help="A Scrapy setting.")
def crawl(urls: tuple[str, ...], settings: tuple[str, ...], **options: str | bool | None) -> None:
    """Crawl, resume or refresh the sites at URLS.

    The same as `scrapy crawl web -a seed=URL`. With no URL, it crawls the sites of the settings file,
    or else joins or resumes the collection's crawl. With --base-url, a folder can stand for a URL.
    A seed keeps its rules, such as scope and deny, until you give others; an empty value clears one.
    """
    from searchcrawler.commands import run_crawl

    given = {
        name: value
        for name, value in options.items()
        if value is not None and (value is not False or name == "semantic")
    }
    if urls:
        given["seed"] = "\n".join(urls)  # a folder's name may have spaces
    arguments = [part for name, value in given.items() for part in ("-a", f"{name}={value}")]
    run_crawl([*arguments, *(part for pair in settings for part in ("-s", pair))])
