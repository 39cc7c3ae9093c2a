import re
from pathlib import Path

import pytest

from searchcrawler import Fragment, Hit, Results
from searchcrawler.search.weights import WEIGHTS

DOCS = Path(__file__).parents[2] / "docs"


def doc(name):
    return (DOCS / name).read_text(encoding="utf-8")


def test_every_ranking_signal_is_documented():
    rows = re.findall(r"^\| ([a-z, ]+) \|", doc("ranking.md"), re.MULTILINE)
    assert {name for row in rows for name in row.split(", ")} == {*WEIGHTS, "meaning"}


def test_every_field_of_a_result_is_documented():
    fields = [field for kind in (Results, Hit, Fragment) for field in kind.__struct_fields__]
    assert [field for field in fields if f"`{field}`" not in doc("api.md")] == []


@pytest.mark.parametrize("collection", ["embedded"], indirect=True)
def test_the_api_example_runs(collection, monkeypatch, capsys):
    monkeypatch.setenv("SEARCHQ_HOME", str(collection.folder.parent))
    monkeypatch.setenv("SEARCHQ_COLLECTION", collection.name)
    monkeypatch.delenv("SEARCHQ_ELASTICSEARCH_URL", raising=False)
    exec(re.search(r"```python\n(.*?)```", doc("api.md"), re.DOTALL)[1], {})
    assert "The *red* *kite* soars over hills." in capsys.readouterr().out
