"""The examples of docs/scrapy.md, run as they are written."""

import json
import re
from pathlib import Path

import pytest

from tests.support.site import links

MANUAL = (Path(__file__).parents[2] / "docs" / "scrapy.md").read_text(encoding="utf-8")
SECTIONS = {part.partition("\n")[0]: part for part in MANUAL.split("\n## ") if "```" in part}
PAGES = {
    "/": f"<title>Shop</title>{links('/post', '/draft', '/product/1', '/basket')}",
    "/post": '<p>Kites soar. Write to noor@example.com</p><p class="byline">Noor</p>',
    "/draft": "<p>Kites, unfinished</p>",
    "/product/1": '<title>Box kite</title><p class="price">12</p>',
}


@pytest.fixture
def run(user):
    def run(heading, url, **env):
        for name, source in re.findall(r"```python\n# (\S+)\n(.*?)```", SECTIONS[heading], re.DOTALL):
            (user.folder / name).write_text(source)
        [commands] = re.findall(r"```sh\n(.*?)```", SECTIONS[heading], re.DOTALL)
        return user.run("sh", "-ec", commands.replace("https://example.com/", url), env=env)

    return run


def test_every_example_has_a_test():
    assert list(SECTIONS) == ["A pipeline", "A spider of your own", "Middlewares", "Debugging"]


def test_the_pipeline(run, user, serve):
    site = serve(PAGES)
    assert "Kites soar. Write to [address]" in run("A pipeline", site.url)
    assert user.finds("kites -box") == ["/post"]
    assert {"author": "Noor"} in [json.loads(line)["fields"] for line in (user.folder / "pages.jsonl").open()]


def test_the_spider(run, serve):
    site = serve(PAGES)
    assert f"{site.origin}/product/1" in run("A spider of your own", site.url)
    assert "/basket" not in site.paths


def test_the_proxy(run, user, serve):
    proxy = serve({"http://wiki.invalid/": "<p>proxied</p>"})
    run("Middlewares", "http://wiki.invalid/", OFFICE_PROXY=proxy.origin)
    assert user.finds("proxied") == ["/"]


def test_debugging(run, serve):
    output = run("Debugging", serve(PAGES).url, SCRAPY_SETTINGS_MODULE="searchcrawler.settings")
    assert f"{PAGES['/']}\nShop\n" in output
    assert "'title': 'Shop'" in output
