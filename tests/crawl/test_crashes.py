"""Wherever an exception ends a crawl, the exit status says so and the same command resumes."""

import pytest

from tests.support.site import tree

# Loaded as a Scrapy extension, it makes one function raise once it has spared some calls.
FAULT = """
import os, pkgutil

class Panic(BaseException):
    "As Rust libraries raise."

class Fault:
    def __init__(self):
        place, error, spared = os.environ["FAULT"].split()
        path, _, name = place.rpartition(".")
        owner, calls = pkgutil.resolve_name(path), []
        real = getattr(owner, name)

        def faulty(*args, **options):
            calls.append(1)
            if len(calls) > int(spared):
                raise eval(error)
            return real(*args, **options)

        setattr(owner, name, faulty)
"""
SPIDER = """
from searchcrawler.spiders.web import WebSpider

class Mine(WebSpider):
    pass
"""
SPIDER_WITH_TASK = """
import asyncio
from searchcrawler.fetch.credentials import parse_logins
from searchcrawler.spiders.web import WebSpider

async def fail():
    parse_logins("", "empty.toml")

class Mine(WebSpider):
    def parse_page(self, response):
        asyncio.create_task(fail())
        return super().parse_page(response)
"""
INDEX = "searchcrawler.index.embedded.index:EmbeddedIndex"
SIZE = 40


def crash(user, command, fault):
    (user.folder / "fault.py").write_text(FAULT)
    env = {"PYTHONPATH": str(user.folder), "FAULT": fault}
    return user.run(*command, "-s", 'EXTENSIONS={"fault.Fault": 0}', env=env, status=1)


@pytest.mark.parametrize(
    "fault",
    [
        "searchcrawler.crawl.coordinator.start_run KeyError('boom') 0",
        "searchcrawler.crawl.dispatcher:Dispatcher._take KeyError('boom') 8",
        "searchcrawler.crawl.responses:ResponseHandler.finish KeyError('boom') 5",
        "searchcrawler.crawl.responses:ResponseHandler.finish Panic('boom') 5",
        "searchcrawler.crawl.responses:ResponseHandler.finish SystemExit() 5",
        "searchcrawler.extensions.is_closing KeyError('boom') 0",
        f"{INDEX}.put Panic('boom') 0",
        f"{INDEX}.put SystemExit() 0",
        "searchcrawler.index.embedded.indexer:Indexer._with_lock Panic('boom') 0",
        "searchcrawler.crawl.finish.run_link_pass Panic('boom') 0",
        f"{INDEX}.close KeyError('boom') 0",
        "searchcrawler.pipelines:CleanPipeline.process_item SystemExit() 5",
        "searchcrawler.pipelines:CleanPipeline.process_item Panic('boom') 5",
        "searchcrawler.engine.callbacks._iterate Panic('boom') 5",
        "searchcrawler.middlewares.result_of Panic('boom') 5",
        "searchcrawler.middlewares.parse_seed Panic('boom') 0",
        "searchcrawler.engine.item_processor:PageItemProcessor.close_spider_async Panic('boom') 0",
    ],
)
def test_a_crash_exits_1_returns_its_leases_and_loses_nothing(user, serve, fault):
    site = serve(tree(SIZE), wait=0.2 if "is_closing" in fault else 0)  # first called after half a second
    output = crash(user, ["scrapy", "crawl", "web", "-a", f"seed={site.url}"], fault)
    assert output.count("The crawl broke off") == 1
    assert fault.split()[1].partition("(")[0] in output
    with user.stores() as stores:
        assert stores.frontier.workers() == []
        assert {row.status for row in stores.frontier.tally() if row.reason != "no_sitemap"} <= {
            "queued",
            "indexed",
        }
    user.crawl(site.url)
    assert len(user.finds("about")) == SIZE


@pytest.mark.parametrize("command", ["scrapy runspider mine.py -a seed={}", "searchcrawler crawl {}"])
def test_every_command_exits_1(user, serve, command):
    (user.folder / "mine.py").write_text(SPIDER)
    output = crash(user, command.format(serve(tree(3)).url).split(), f"{INDEX}.put ValueError('boom') 0")
    assert "ValueError: boom" in output


@pytest.mark.parametrize("level", ["INFO", "DEBUG"])
@pytest.mark.parametrize("error", ["SystemExit()", "ValueError()", "BaseException()"])
def test_a_spider_that_cannot_start_is_a_failure(user, level, error):
    spider = SPIDER.replace("pass", f"def __init__(self, **options):\n        raise {error}")
    (user.folder / "mine.py").write_text(spider)
    run = user.start("scrapy", "runspider", "mine.py", "-L", level)
    assert run.process.wait(60) == 2
    assert "Cannot start" in run.output
    assert ("Traceback" in run.output) == (level == "DEBUG")


def test_a_failed_task_of_the_users_own_is_only_logged(user, serve):
    (user.folder / "mine.py").write_text(SPIDER_WITH_TASK)
    output = user.run("scrapy", "runspider", "mine.py", "-a", f"seed={serve(tree(3)).url}")
    assert "never retrieved" in output
    assert len(user.indexed()) == 3


@pytest.mark.parametrize("error", ["KeyError()", "Panic()"])
def test_a_worker_that_crashes_leaves_a_redis_frontier(user, serve, redis_url, error):
    user.env["SEARCHQ_REDIS_URL"] = redis_url
    crash(user, ["searchcrawler", "crawl", serve(tree(SIZE)).url], f"{INDEX}.put {error} 0")
    with user.stores() as stores:
        assert stores.frontier.workers() == []
        assert "fetching" not in {row.status for row in stores.frontier.tally()}
