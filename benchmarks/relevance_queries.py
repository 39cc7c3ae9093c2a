"""Judged queries from the alphabetical index that a documentation site's authors wrote."""

import random
import re
from collections import defaultdict

import lxml.html

from benchmarks.scoring import Judged
from searchcrawler.urls.normalize import normalize

_OWNER = re.compile(
    r"\((?:in module |class in )?(?:\w+\.)*(\w+)(?: (?:\w+ )?(?:method|attribute|property))?\)"
)


def judged_queries(html: bytes, url: str, pages: set[str], count: int) -> Judged:
    """A fixed sample of the index's entries, each with the pages that it and its sub-entries lead to."""
    judged: Judged = defaultdict(set)
    for entry in lxml.html.fromstring(html).xpath("//li[not(ancestor::li)] | //dt[not(ancestor::dd)]"):
        links = entry.xpath(".//a/@href | self::dt/following-sibling::*[1][self::dd]//a/@href")
        right = {normalize(link, url) or "" for link in links} & pages
        if right and re.search(r"\w\w", query := _query_for(entry)):
            judged[query] |= right
    sample = random.Random(0).sample(sorted(judged), min(count, len(judged)))
    return {query: judged[query] for query in sample}


def _query_for(entry: lxml.html.HtmlElement) -> str:
    """`glob() (pathlib.Path method)` is asked as "Path glob"."""
    words = (entry.text or "").strip() or entry.xpath("string(.//a)")
    name = " ".join(re.split(r"[(,]", words)[0].split())
    owner = _OWNER.search(words)
    return f"{owner[1]} {name}" if owner and " " in owner[0] and not entry.xpath(".//li") else name
