"""`scrapy crawl web` from any folder, with an honest exit status. Other projects get Scrapy's own command."""

import argparse
import gc
import logging
import os
import signal
import sys
from typing import Any, cast

from scrapy.cmdline import execute
from scrapy.commands import crawl
from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from scrapy.utils.project import inside_project

from searchcrawler.errors import SearchcrawlerError, StoreError
from searchcrawler.utils.terminal import printable

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run_crawl(arguments: list[str]) -> None:
    """Run `scrapy crawl web` with our settings, even in another project's folder, and exit."""
    settings = Settings()
    settings.setmodule("searchcrawler.settings", priority="project")
    execute(["scrapy", "crawl", "web", *arguments], settings)


class CrawlCommand(crawl.Command):
    requires_project = False

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        if not inside_project():
            self.settings.setmodule("searchcrawler.settings", priority="project")
        super().process_options(args, opts)
        level = self.settings["LOG_LEVEL"]
        if isinstance(level, str) and level not in logging.getLevelNamesMapping():
            raise UsageError(
                f"LOG_LEVEL={level!r} is not valid. Give DEBUG, INFO, WARNING or ERROR.", print_help=False
            )

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None and self.crawler_process is not None
        if "searchcrawler.spiders" not in self.settings.getlist("SPIDER_MODULES"):
            return super().run(args, opts)
        if args != ["web"]:
            if args and args[0] != "web" and args[0] in self.crawler_process.spider_loader.list():
                return super().run(args, opts)
            raise UsageError("Write it as: scrapy crawl web -a seed=URL [-a NAME=VALUE...]", print_help=False)
        try:
            self.exitcode = self._crawl_web(opts.spargs)
        except SearchcrawlerError as error:
            print(f"Error: {printable(str(error))}", file=sys.stderr)
            self.exitcode = 1 if isinstance(error, StoreError) else 2
        return None

    def _crawl_web(self, arguments: dict[str, str]) -> int:
        from searchcrawler.config.options import parse_options
        from searchcrawler.configuration import check_components

        assert self.settings is not None and self.crawler_process is not None
        options = parse_options(arguments)
        check_components(self.settings)
        crawler = self._create_crawler("web")
        crawling: Any = self.crawler_process.crawl(crawler, options=options)

        def stop(*_: object) -> None:
            for number in _SIGNALS:
                signal.signal(number, signal.SIG_DFL)  # a second one ends the process, which loses nothing
            if worker := getattr(crawler.spider, "worker", None):
                worker.stop()
            else:
                os._exit(1)  # nothing has begun

        for number in _SIGNALS:
            signal.signal(number, stop)
        gc.set_threshold(50_000)  # by default the collector walks the word caches again and again
        self.crawler_process.start(install_signal_handlers=False)
        crawling.result()
        return int(cast(Any, crawler.spider).worker.exit_status)
