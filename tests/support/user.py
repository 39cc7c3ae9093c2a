"""A user at a shell: the installed commands, run as real processes in a home of their own."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from searchcrawler.admin.why import explain
from searchcrawler.api import Searcher
from searchcrawler.config.collection import Collection
from searchcrawler.config.stores import open_stores

_TIME_LIMIT = 150


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


class Run:
    def __init__(self, command, env, cwd, **options):
        self.output_file = Path(cwd, f"output-{secrets.token_hex(4)}")
        with self.output_file.open("wb") as output:
            self.process = subprocess.Popen(
                command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
            )

    @property
    def output(self):
        return self.output_file.read_text(encoding="utf-8")

    def ends(self, status=0):
        """Wait for the end, and return all that was printed."""
        self.process.wait(_TIME_LIMIT)
        assert "Traceback" not in self.output, self.output
        assert self.process.returncode == status, self.output
        return self.output

    def kill(self):
        self.process.kill()
        self.process.wait()


class User:
    def __init__(self, folder, **env):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.env = {
            **{
                k: v
                for k, v in os.environ.items()
                if not k.startswith("SEARCHQ_") and "proxy" not in k.lower()
            },
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONDONTWRITEBYTECODE": "",  # or each of hundreds of processes might compile Scrapy anew
            "SEARCHQ_HOME": str(folder / "home"),
            "SEARCHQ_COLLECTION": f"test{secrets.token_hex(5)}",
            **env,
        }
        self.runs = []

    def start(self, *command, env=None, **options):
        self.runs.append(
            Run([str(part) for part in command], {**self.env, **(env or {})}, self.folder, **options)
        )
        return self.runs[-1]

    def run(self, *command, status=0, env=None):
        return self.start(*command, env=env).ends(status)

    def start_crawl(self, seed=None, *, settings=None, env=None, **options):
        options = {"seed": seed, **options} if seed else options
        flags = [part for name, value in options.items() for part in ("-a", f"{name}={value}")]
        flags += [part for name, value in (settings or {}).items() for part in ("-s", f"{name}={value}")]
        return self.start("scrapy", "crawl", "web", *flags, env=env)

    def crawl(self, seed=None, *, status=0, **options):
        return self.start_crawl(seed, **options).ends(status)

    def status(self, *options):
        return json.loads(self.run("searchcrawler", "status", "--json", *options))

    # Looks at the stores from this process, which is quicker than a command.

    @contextmanager
    def stores(self):
        with mock.patch.dict(os.environ, self.env, clear=True), open_stores(Collection.named()) as stores:
            yield stores

    def finds(self, query):
        """The paths of the pages that match."""
        with self.stores() as stores:
            urls = Searcher(stores.index).matching_urls(query)
            return sorted(url[url.index("/", 8) :] for url in urls)

    def indexed(self):
        with self.stores() as stores:
            return sorted(page.url[page.url.index("/", 8) :] for page in stores.index.pages())

    def why(self, url):
        with self.stores() as stores:
            return explain(stores, url)

    def leave(self):
        for run in self.runs:
            run.kill()
