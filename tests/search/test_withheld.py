"""What a page withholds from results."""

import time

from msgspec.structs import replace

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
