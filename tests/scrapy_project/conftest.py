import json
from textwrap import dedent

import pytest

PRELUDE = """
import asyncio, dataclasses
from scrapy import FormRequest, Request
from scrapy.exceptions import CloseSpider, DropItem, IgnoreRequest
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import Rule
from searchcrawler.items import PageItem
from searchcrawler.spiders.web import WebSpider
"""


class Developer:
    """A user who keeps code of their own in mine.py."""

    def __init__(self, user):
        self.user = user
        user.env |= {"PYTHONPATH": str(user.folder)}

    def write(self, source):
        (self.user.folder / "mine.py").write_text(PRELUDE + dedent(source))
        for cached in self.user.folder.glob("__pycache__/mine.*"):  # it may be rewritten within the second
            cached.unlink()

    def start(self, site, *flags, **options):
        arguments = [part for name, value in options.items() for part in ("-a", f"{name}={value}")]
        seed = ["-a", f"seed={site.url}"] if site else []
        return self.user.start("scrapy", "runspider", "mine.py", *seed, *arguments, *flags)

    def runspider(self, site, *flags, status=0, **options):
        return self.start(site, *flags, **options).ends(status)

    def exported(self):
        lines = map(json.loads, self.user.run("searchcrawler", "export").splitlines())
        return {line["url"][line["url"].index("/", 8) :]: line for line in lines}

    def hits(self, query):
        return json.loads(self.user.run("searchq", "--json", query))["hits"]


@pytest.fixture
def developer(user):
    return Developer(user)


def enabled(table, *classes, order=500):
    return {table: json.dumps({name if "." in name else f"mine.{name}": order for name in classes})}
