"""The progress display, in a terminal and in a pipe."""

import io
import itertools
from types import SimpleNamespace

import pytest

from searchcrawler.utils import terminal


@pytest.fixture
def console(monkeypatch):
    """Each look at the clock takes a second, and the terminal has 60 columns."""
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=itertools.count().__next__))
    monkeypatch.setenv("COLUMNS", "60")

    def console(*, live):
        stderr = io.StringIO()
        stderr.isatty = lambda: live
        monkeypatch.setattr("sys.stderr", stderr)
        return terminal.Console(), stderr

    return console


def screen(stderr):
    """The lines that a terminal shows, where a carriage return starts to overwrite."""
    lines = []
    for written in stderr.getvalue().split("\n"):
        line = ""
        for part in written.split("\r"):
            line = part + line[len(part) :]
        lines.append(line.rstrip())
    return lines


def test_a_terminal_has_one_live_line_that_fits_and_is_erased_for_messages(console):
    console, stderr = console(live=True)
    console.progress("long " * 50)
    assert screen(stderr) == [("long " * 50)[:59]]
    console.progress("5 pages {x}\x1b[2J")
    assert screen(stderr) == ["5 pages {x} [2J"]
    console.say("Note")
    for done in (1000, 1500):
        console.stage("ranking", done, 2000)
    note, bar = screen(stderr)
    assert note == "Note"
    assert bar.startswith("ranking: 1,500 of 2,000 |")
    console.clear()
    assert screen(stderr) == ["Note", ""]


def test_a_pipe_gets_a_plain_line_now_and_then(console):
    console, stderr = console(live=False)
    for done in range(1, 26):
        console.stage("reading", done, 0)
    console.clear()
    assert stderr.getvalue() == "reading: 10\nreading: 20\n"
