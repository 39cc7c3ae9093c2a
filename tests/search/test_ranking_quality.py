"""A quick check of the ranking on a real site, Git's documentation as Debian 12 packages it, in the embedded index."""

import re
from pathlib import Path

import pytest

from benchmarks.questions import read_questions
from benchmarks.scoring import our_ranker, plain_bm25, score
from benchmarks.sites import linked_pages

SITE = Path("/usr/share/doc/git-doc")
QUESTIONS = Path(__file__).parents[2] / "benchmarks/data/git-questions.tsv"
NAME_LINE = re.compile(r"^NAME\ngit-(\S+) - (.+)", re.MULTILINE)

# MRR@10, a little under what was measured.
FLOORS = {"questions": 0.5, "summaries": 0.89, "commands": 0.97, "bare commands": 0.93}

pytestmark = pytest.mark.skipif(not (SITE / "git.html").is_file(), reason="needs Debian's package git-doc")


@pytest.fixture(scope="module")
def pages():
    return list(linked_pages(SITE, re.compile(r"$^")))


@pytest.fixture(scope="module")
def baseline(pages):
    return plain_bm25(pages)


@pytest.fixture(scope="module")
def search(pages):
    with our_ranker(pages) as search:
        yield search


@pytest.fixture(scope="module")
def queries(pages):
    """The questions are model-labelled. The rest come from the NAME line of every third manual."""
    named = sorted((*found.groups(), page.url) for page in pages if (found := NAME_LINE.search(page.text)))[
        ::3
    ]
    assert len(named) > 40
    return {
        "questions": read_questions(QUESTIONS),
        "commands": {f"git {command}": {url} for command, _, url in named},
        "bare commands": {command.replace("-", " "): {url} for command, _, url in named},
        "summaries": {summary: {url} for _, summary, url in named},
    }


@pytest.mark.parametrize("kind", FLOORS)
def test_the_embedded_ranking_beats_plain_bm25_and_keeps_its_score(search, baseline, queries, kind):
    ours, plain = score(search, queries[kind]), score(baseline, queries[kind])
    print(f"{len(queries[kind])} {kind}: {ours}; plain BM25: {plain}")
    assert ours.mrr > plain.mrr
    assert ours.mrr >= FLOORS[kind]


def test_the_site_has_each_page_that_a_question_names(pages, queries):
    urls = {page.url for page in pages}
    assert [question for question, right in queries["questions"].items() if not right <= urls] == []
