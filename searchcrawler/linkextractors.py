"""The links of a page, from the one parse that also gave its text."""

from scrapy.http import Response
from scrapy.link import Link

from searchcrawler.engine.context import parsed


class PageLinkExtractor:
    """Resolves links as a browser does. Unlike Scrapy's, it also takes frames, PDFs and the links in PDFs."""

    def extract_links(self, response: Response) -> list[Link]:
        document = parsed(response).document
        return [Link(link.url, link.text) for link in document.page.links] if document else []

    def matches(self, url: str) -> bool:
        return True
