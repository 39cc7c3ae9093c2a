import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from search_cli.main import main
from searchcrawler.api import Searcher


class Shell:
    """Runs `searchcrawler` in this process, which is quicker than starting one."""

    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch

    def share_collection_with(self, user):
        for name in ("HOME", "COLLECTION", "REDIS_URL", "ELASTICSEARCH_URL"):
            self._monkeypatch.setenv(f"SEARCHQ_{name}", user.env.get(f"SEARCHQ_{name}", ""))

    def __call__(self, *arguments, status=0, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    def add(self, *records, status=0):
        Path("pages.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        return self("import", "pages.jsonl", status=status)

    def exported(self, *options):
        return {line["url"]: line for line in map(json.loads, self("export", *options).splitlines())}

    def finds(self, query, collection=None):
        with Searcher.open(collection) as searcher:
            return [hit.url for hit in searcher.search(query, exact=True).hits]


@pytest.fixture
def shell(user, monkeypatch):
    shell = Shell(monkeypatch)
    shell.share_collection_with(user)
    monkeypatch.chdir(user.folder)
    return shell
