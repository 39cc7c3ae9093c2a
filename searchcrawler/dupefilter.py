"""Hands requests to the frontier, whose seen set is in Redis for a fleet and in SQLite otherwise."""

from typing import Self

from msgspec.structs import replace
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter

from searchcrawler.crawl.links import LinkFilter
from searchcrawler.engine.context import PARENTS
from searchcrawler.engine.requests import StoredRequest, encode_request, stored_form
from searchcrawler.extensions import parts_of
from searchcrawler.spiders.web import WebSpider
from searchcrawler.urls.normalize import normalize


class FrontierDupeFilter(BaseDupeFilter):
    def __init__(self, links: LinkFilter, spider: WebSpider) -> None:
        self._links, self._spider = links, spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert isinstance(crawler.spider, WebSpider)
        return cls(parts_of(crawler).worker.links, crawler.spider)

    def request_seen(self, request: Request) -> bool:
        """Record the request, and say whether this worker has seen it before.

        A page's requests reach the frontier together, which marks them seen and queues them in one atomic step.
        """
        parent = PARENTS.get(request)
        if not (url := normalize(request.url, keeps_route=bool(parent and parent.rules.render))):
            return True
        encoded = self._encoded(request, url)
        if not parent:
            return not self._links.admit_unlinked(url, encoded)
        is_seen = url in parent.links or self._links.has_seen(parent, url, encoded)
        parent.links[url] = parent.links.get(url) or encoded
        return is_seen

    def _encoded(self, request: Request, url: str) -> str:
        self._spider.rule_set.mark_if_rewritten(request, url)
        stored = stored_form(request, self._spider)
        as_made = StoredRequest("parse_link", meta={"rule": 0, "link_text": request.meta.get("link_text")})
        if self._spider.rules is WebSpider.rules and stored == as_made:
            return ""  # the same link as without a spider middleware
        return encode_request(replace(stored, callback=stored.callback or "parse_seed"))
