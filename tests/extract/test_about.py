"""A page's description, date and site name."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from searchcrawler.extract.dates import parse_date
from searchcrawler.extract.metadata import clean_date
from tests.extract.samples import PROSE, URL, page

DAY = "2021-05-03"
TIME = f'<time datetime="{DAY}">3 May</time>'
OTHER = '<time datetime="2022-01-09">9 January</time>'


def linked(*nodes):
    return f'<script type="application/ld+json">{json.dumps({"@graph": nodes})}</script>'


def post(number, box="article"):
    return f'<{box}><h2><a href="/{number}">Post {number}</a></h2><time datetime="2020-01-0{number}"></time></{box}>'


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("2021-05-03T10:00:00.000+0200", "2021-05-03T08:00:00Z"),
        ("2021-05-03 10:00:00 UTC", "2021-05-03T10:00:00Z"),
        ("Mon, 03 May 2021 10:00:00 EST", "2021-05-03T15:00:00Z"),
        *((each, DAY) for each in ("2021/5/3", "20210503", "May 3rd, 2021", "3 May 2021", "May 3, 2021 9:15 pm")),
        *((each, "") for each in ("03/05/2021", "2021", "2021-05", "3 May", "10:00", "2021-13-01", "PT5M", "")),
    ],
)  # fmt: skip
def test_only_a_date_that_means_one_day_is_read(written, stored):
    assert clean_date(parse_date(written)) == stored


@pytest.mark.parametrize(
    "markup",
    [
        f'<meta name="dc.date" content="2022-01-09"><meta property="article:published_time" content="{DAY}">',
        f'<meta name="DCTERMS.issued" content="{DAY}">',
        f'<meta name="date" content="0001-01-01"><meta name="dc.modified" content="{DAY}">',
        linked({"@type": "Comment", "datePublished": "2022-01-09"}, {"@type": ["BlogPosting"], "datePublished": DAY}),
        linked({"@type": "Article", "datePublished": "2022-01-09"}, {"@type": "Article", "url": URL, "datePublished": DAY}),
        f'<script type="application/ld+json">{{broken</script><h1>Kites</h1>{TIME}',
        f'<div itemscope><h1>Kites</h1><meta itemprop="datePublished" content="{DAY}"></div>',
        f"<h1>Kites</h1><p>Written by Noor on {TIME}.",
        f'<h1>Kites</h1><span property="dc:date dc:created" content="{DAY}">Monday</span>',
        f'<h1>Kites</h1><abbr class="published" title="{DAY}">then</abbr>',
        f'<header>{OTHER}</header><article class="has-comments"><header><h1>Kites</h1>{TIME}</header></article>',
        f'<h1>Kites</h1><article><p>Posted on <a href="/2021/05">{TIME}</a> by Noor.<p>Updated {OTHER}</article>',
        f'<h1>Kites</h1><ul class="post-meta"><li><a href="/noor">Noor</a><li>{TIME}</ul>',
        f'<h1><a href="/">Club</a></h1><div class="has-sidebar"><h2>Kites</h2>{TIME}</div><div id="sidebar">{OTHER}</div>',
        f'<main><h1>Kites</h1>{TIME}<ol class="comment-list"><li>{OTHER}</ol>{post(1)}{post(2, "div")}</main>',
        f'<meta name="date" content="{DAY}"><h1>Kites</h1><p>{PROSE}</p>{post(1)}{post(2)}',
    ],
)  # fmt: skip
def test_a_page_has_its_own_date(markup):
    assert page(f"<title>Kites - Club</title>{markup}").date == DAY


@pytest.mark.parametrize(
    "markup",
    [
        "<p>First written on 3 May 2021",
        f"<p>The fair opened on {TIME} in the park.",
        f"<p>The fair opens on {TIME} in the park",
        f"<p>{TIME} was the day when the hall burned down.",
        f"<p>The club was created on {TIME} by two farmers.",
        f"<aside>{TIME}</aside><footer>{TIME}</footer>",
        f'<div id="comments"><p>Posted {TIME}</div>',
        f"<article>Text<article>{TIME}</article></article>",
        f'<div itemscope itemtype="https://schema.org/Review"><i itemprop="datePublished">{DAY}</i></div>',
        f'<ul><li><a href="/a">Rowing</a> {TIME}</ul>',
        f"<table><tr><td>Regatta<td>{TIME}</table>",
        f"<div>{TIME}</div><div>{OTHER}</div>",
        post(1),
        f'<meta property="article:published_time" content="{DAY}">{post(1)}{post(2)}',
        linked({"@type": "CollectionPage", "datePublished": DAY}),
        linked({"@type": "Blog", "blogPost": [{"@type": "BlogPosting", "datePublished": DAY}]}),
        linked(*({"@type": "Article", "headline": name, "datePublished": DAY} for name in "ab")),
        '<meta name="date" content="9999-12-31T23:59:59-12:00"><meta name="dc.date" content="1970-01-01T00:00:00Z">',
        f'<meta http-equiv="last-modified" content="{DAY}">',
    ],
)
def test_no_date_is_guessed(markup):
    assert page(f"<title>Kites - Club</title><h1>Kites</h1>{markup}").date == ""


def test_the_time_of_the_request_is_no_date():
    now = datetime.now(UTC)
    local = (now + timedelta(hours=5.5)).replace(tzinfo=None)
    for name, moment in (("date", now), ("date", local), ("dc.modified", now.date()), ("date", now.date())):
        assert page(f'<meta name="{name}" content="{moment.isoformat()}">').date == ""
    for moment in (now - timedelta(minutes=10), now.date()):
        assert page(f'<meta name="pubdate" content="{moment.isoformat()}">').date == clean_date(moment)


@pytest.mark.parametrize(
    "markup",
    [
        '<meta property="og:description" content="Other"><meta name="Description" content=" Tea &amp;\n cake">',
        '<meta name="description" content=" "><meta property="og:description" content="<p>Tea &amp; cake</p>">',
        linked({"@type": "WebSite", "description": "Other"}, {"@type": "WebPage", "description": "Tea &amp; cake"}),
    ],
)  # fmt: skip
def test_the_description_is_the_pages_own(markup):
    assert page(markup).description == "Tea & cake"


@pytest.mark.parametrize(
    "markup",
    [
        '<meta name="application-name" content="Other"><meta property="og:site_name" content="Bird club">',
        '<meta name="application-name" content="Bird club">',
        linked({"@type": "Organization", "name": "Other"}, {"@type": "WebSite", "name": "Bird club"}),
    ],
)
def test_the_site_has_the_name_that_the_metadata_gives(markup):
    assert page(markup).site_name == "Bird club"


@pytest.mark.parametrize(
    "data", ["[" * 100_000, "null", '{"@type": 3, "@graph": 4}', '{"@type": "Article", "description": [[]]}']
)
def test_odd_linked_data_is_passed_over(data):
    found = page(f'<script type="application/ld+json">{data}</script><p>Tea')
    assert (found.text, found.description) == ("Tea", "")
