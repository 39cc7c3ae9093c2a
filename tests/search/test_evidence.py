"""Which pages a query lists when they lack some of its words, and in what order."""

from itertools import product

import pytest

from tests.index.backends import SITE
from tests.search.corpus import FILLER


def names(results):
    return [hit.url.removeprefix(f"{SITE}/") for hit in results.hits]


def lacking(results):
    return dict(zip(names(results), (hit.missing for hit in results.hits), strict=True))


def test_a_short_query_lists_its_full_matches_or_else_says_what_each_hit_lacks(searcher):
    assert lacking(searcher.search("red kite")) == {"kite": (), "toys": ()}
    assert lacking(searcher.search("Soaring sparrowhawks")) == {
        "kite": ("sparrowhawks",),
        "birds/hawk": ("Soaring",),
    }


def test_a_question_lists_the_page_on_its_subject_beside_a_full_match(searcher_of):
    searcher = searcher_of(
        perl="<title>Perl</title><h1>Perl</h1><p>Perl is a language by Larry Wall.</p>",
        both=f"<title>Radio</title><p>Marconi invented it.</p>{FILLER}<p>We log with perl.</p>",
        other="<title>Wheels</title><p>Nobody knows who invented them.</p>",
    )
    assert lacking(searcher.search("Who invented Perl?")) == {
        "perl": ("invented",),
        "both": (),
        "other": ("Perl",),
    }
    assert names(searcher.search("Who invented Perl?"))[0] == "perl"
    assert names(searcher.search("invented perl")) == ["both"]


def test_one_rare_word_outweighs_several_common_ones(searcher_of):
    common = {f"common{n}": f"<p>Change the default value, number {n}.</p>" for n in range(20)}
    searcher = searcher_of(rare="<p>Autovacuum runs at night.</p>", **common)
    assert names(searcher.search("change the default value of autovacuum"))[0] == "rare"


def test_quotes_exclusions_and_filters_stay_strict(searcher):
    assert lacking(searcher.search('"red kite" sparrowhawk')) == {"kite": ("sparrowhawk",)}
    assert names(searcher.search('"soaring sparrowhawk" kite')) == []
    assert names(searcher.search("ball sparrowhawk -hunts")) == ["toys"]
    assert names(searcher.search("ball sparrowhawk site:example.com/birds")) == ["birds/hawk"]
    assert names(searcher.search("title:toys sparrowhawk")) == ["toys"]


def test_the_parts_of_one_typed_word_are_all_required_and_nonsense_finds_nothing(searcher):
    for query in ("kite-sparrowhawk", "kite.sparrowhawk", "kite/sparrowhawk", "where is the zzyzx of qwfpg"):
        assert searcher.search(query).total == 0, query
    assert lacking(searcher.search("kite-sparrowhawk ball")) == {"toys": ("kite-sparrowhawk",)}


def test_listing_every_match_stays_strict(searcher):
    for query in (
        "ball sparrowhawk",
        "who hunts a ball",
        "does the sparrowhawk eat a ball or a kite",
        "sparrowh",
    ):
        assert searcher.search(query).total
        assert list(searcher.matching_urls(query)) == [], query
    assert list(searcher.matching_urls("restore a database from a broken dump")) == [f"{SITE}/backups"]


def test_a_question_in_the_order_of_dates_lists_no_weak_match(searcher):
    question = "how do I restore a database from a dump"
    assert searcher.search(question).total > 1
    assert names(searcher.search(f"{question} sort:date")) == ["backups"]


def test_words_in_one_passage_beat_the_same_words_apart(searcher_of):
    apart = "Some words stand between each two here."
    searcher = searcher_of(
        apart=f"{FILLER}<p>Heron. {apart}</p>{FILLER}<p>Estuary. {apart}</p>{FILLER}",
        passage=f"{FILLER}{FILLER}<h2>Notes</h2><p>Heron. {apart} Estuary. {apart}</p>{FILLER}",
        near=f"{FILLER}{FILLER}<h2>Notes</h2><p>Heron of the estuary. {apart} {apart}</p>{FILLER}",
    )
    hits = searcher.search("estuaries herons", explain=True).hits
    assert [hit.url.removeprefix(f"{SITE}/") for hit in hits] == ["near", "passage", "apart"]
    assert ["proximity" in hit.explanation for hit in hits] == [True, False, False]


def test_the_opening_counts_from_a_heading_in_the_header(searcher_of):
    searcher = searcher_of(
        late=f"<main><h1>Notes</h1>{FILLER}<p>A heron.</p></main>",
        early=f"<main><h1>Notes</h1><p>A heron.</p>{FILLER}</main>",
        header=f"<header><h1>Notes</h1><p>One heron.</p></header><main>{FILLER}</main>",
    )
    hits = {hit.url.removeprefix(f"{SITE}/"): hit for hit in searcher.search("heron", explain=True).hits}
    assert {name for name, hit in hits.items() if "opening" in hit.explanation} == {"early", "header"}
    assert hits["early"].score > hits["late"].score


def test_a_word_weighs_the_same_in_a_language_that_has_few_pages(searcher_of):
    english = {f"en{n}": f'<html lang="en"><p>Testing takes {n} days.</p>' for n in range(8)}
    searcher = searcher_of(
        de='<html lang="de"><p>Testing dauert 9 Tage.</p>', other="<p>Other</p>", **english
    )
    shares = [hit.explanation["text"] for hit in searcher.search("testing", explain=True).hits]
    assert shares == pytest.approx([shares[0]] * 9, abs=0.01)


def test_a_questions_stop_words_count_for_no_page_of_another_language(searcher_of):
    searcher = searcher_of(
        de='<html lang="de"><p>Den Drucker richten Sie so ein.</p>',
        half='<html lang="en"><p>Not translated. Wie ich eine Sache sehe.</p>',
    )
    assert lacking(searcher.search("Wie richte ich einen Drucker ein?")) == {"de": ()}


def test_a_page_that_is_translated_in_part_wins_a_question_in_that_language(searcher_of):
    searcher = searcher_of(
        de='<html lang="de"><p>Nichts.</p>',
        en='<html lang="en"><p>A router and another router.</p>',
        half='<html lang="en"><p>Not translated. Wie ein Router arbeitet.</p>',
    )
    assert names(searcher.search("Wie starte ich ein Router")) == ["half", "en"]


def test_a_name_finds_its_page_before_a_list_of_links_to_it(searcher_of):
    searcher = searcher_of(
        index="<title>Commands</title><dl><dt><a href='/run'>tool-run(1)</a><dd>Runs it.</dl>",
        run="<title>tool-run(1)</title><p>Starts a program.</p>",
    )
    assert names(searcher.search("tool run"))[0] == "run"
    hits = searcher.search("tool run", explain=True).hits
    assert not any("defined term" in hit.explanation for hit in hits)


def test_the_last_word_of_a_long_question_counts(searcher):
    padding = " ".join(map("".join, product("qxy", "aeiou", "bcdfgkqpvx")))
    results = searcher.search(f"{padding} sparrowhawk")
    assert (names(results), results.ignored) == (["birds/hawk"], None)
    assert results.hits[0].missing == tuple(padding.split())


def test_what_is_past_a_limit_is_named(searcher):
    assert searcher.search("kite " + "x" * 990 + " sparrowhawk hunts").ignored == "sparrowhawk hunts"
    assert searcher.search(" ".join(f"w{n}" for n in range(202))).ignored == "w200 w201"
    sites = " ".join(f"-site:{n}.example" for n in range(17))
    assert searcher.search(f"kite {sites}").ignored == "-site:16.example"
