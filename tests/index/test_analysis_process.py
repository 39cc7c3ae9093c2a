"""Many pages at once are analyzed in a child process."""

import os
import signal
from contextlib import closing
from pathlib import Path

import pytest

from searchcrawler.errors import StoreError
from searchcrawler.extract.page import Page
from searchcrawler.index import codec
from searchcrawler.index.embedded.analysis_process import AnalysisProcess
from searchcrawler.index.interface import Signals
from searchcrawler.index.schema import page_values
from tests.support.site import word

PAGES = [
    Page(url=f"https://a.test/{n}", text=f"Käuze hunting {word(n)} " * 500, lang="de") for n in range(60)
]
PACKED = [(codec.pack_page(page), Signals()) for page in PAGES]


def children():
    files = Path("/proc/self/task").glob("*/children")
    return {int(pid) for file in files for pid in file.read_text().split()}


def test_it_gives_the_same_values_and_none_for_a_damaged_page_and_ends_when_closed():
    before = children()
    with closing(AnalysisProcess()) as analysis:
        *values, damaged = analysis.analyze([*PACKED, (b"damaged", Signals())])
        assert [one.parts for one in values] == [page_values(page, Signals()).parts for page in PAGES]
        assert damaged is None
        assert analysis.analyze([]) == []
        assert len(children() - before) == 1
    assert children() <= before


def test_its_death_is_a_plain_error_and_the_next_call_starts_another():
    before = children()
    with closing(AnalysisProcess()) as analysis:
        analysis.analyze(PACKED)
        os.kill((children() - before).pop(), signal.SIGKILL)
        with pytest.raises(StoreError, match="status -9"):
            analysis.analyze(PACKED)
        assert len(analysis.analyze(PACKED)) == len(PAGES)
