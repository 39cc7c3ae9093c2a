"""What a page withholds from results."""

import time

import pytest
from msgspec.structs import replace

from searchcrawler.extract import read
from searchcrawler.extract.options import ReadOptions
from searchcrawler.extract.withheld import shown_fields
from tests.index.backends import page


def test_nosnippet_text_is_found_and_never_shown(searcher_of):
    searcher = searcher_of(
        part="<title>Fares</title><p>Prices: <span data-nosnippet>dingo</span> each.</p>"
        "<section data-nosnippet><h2>Dingo club</h2><p>The dingo pays half.</p></section>",
        whole='<meta name=robots content="max-snippet:0"><title>Zoo</title><h1>Numbat</h1><p>The numbat sleeps.</p>',
    )
    for query, secret in (("dingo", "dingo"), ("prices", "dingo"), ("pays", "dingo"), ("numbat", "numbat")):
        (hit,) = searcher.search(query).hits
        assert secret not in f"{hit.fragments} {hit.section} {hit.description}".lower()
    assert searcher.suggest("din") == []


def test_a_page_is_not_listed_once_it_is_unavailable(searcher_of):
    searcher = searcher_of()
    times = {"/past": time.time() - 5, "/future": time.time() + 3600, "/always": 0.0}
    searcher.index.put(
        [replace(page(path, f"<p>Offer {path}</p>"), unavailable_after=at) for path, at in times.items()]
    )
    searcher.index.publish()
    assert sorted(hit.url.rpartition("/")[2] for hit in searcher.search("offer").hits) == ["always", "future"]


def test_nosnippet_text_is_in_no_answer_of_the_api(searcher_of):
    searcher = searcher_of()
    part = (
        "<title>Fares {0}</title><p>Prices {0}: <span data-nosnippet>dingoes</span> each.</p>"
        '<h2 id="dingoes-club" data-nosnippet>Dingoes club</h2><p>Members pay half.</p>'
        '<div data-nosnippet id="dingoes"><p>Written by Ann Dingoes in May.</p><pre>  dingoes()</pre></div>'
    )
    whole = (
        '<meta name=robots content="nosnippet"><title>Zoo</title><h1 id="dingoes">Dingoes</h1><p>Prices.</p>'
    )
    fields = {"author": ("Ann Dingoes",), "topic": ("Prices",)}
    searcher.index.put(
        [
            *(
                page(f"/{n}", part.format(n), fields=fields, description="Written by Ann Dingoes in May.")
                for n in "ab"
            ),
            page("/whole", whole, fields={"author": ("Dingoes",)}),
            page("/open", "<title>Open</title><p>Prices for all.</p>"),
        ]
    )
    searcher.index.publish()
    queries = ("prices", "members", "ann", "club", "dingose", "ding", "ding*", "written by", "sort:date")
    answers = [
        searcher.search(one, count_facets=True, typing=typing) for one in queries for typing in (False, True)
    ]
    answers += [searcher.suggest(typed) for typed in ("din", "ann di")]
    answers += [searcher.read_page(f"https://example.com/{path}") for path in ("a", "whole")]
    assert [answer for answer in answers if "dingoes" in str(answer).lower()] == []
    assert (answers[0].total, answers[-1].text) == (4, "")
    assert answers[-2].text == "Prices a: […] each.\n[…]\nMembers pay half.\n[…]"
    assert answers[-2].fields == {"topic": ["Prices"]}
    assert searcher.search('author:"Ann Dingoes"').total == 2


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        ("<p class=by>Tel<span data-nosnippet>5550199</span></p>", []),
        ("<p data-nosnippet><b class=by>Ann Lee</b><i>5 May</i></p>", []),
        ("<p class=by hidden data-nosnippet>Ann Lee</p>", []),
        ("<p class=by>Ann Lee</p><p hidden data-nosnippet>Ann Lee</p>", ["Ann Lee"]),
        ("<meta class=by content=art><p data-nosnippet>Start here.</p>", ["art"]),
        ("<meta class=by content=garden><p>Gardens</p><p data-nosnippet>Cookies</p>", ["garden"]),
    ],
)
def test_a_fields_value_is_shown_unless_any_of_it_is_withheld(html, shown):
    options = ReadOptions(fields=(("by", ".by"),))
    stored = read("https://example.com/", "text/html", f"<p>Open.</p>{html}".encode(), options).page
    assert list(shown_fields(stored).get("by", ())) == shown
