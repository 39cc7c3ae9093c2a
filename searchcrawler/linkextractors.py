"""The links of a page, from the one parse that also cleaned it."""

from scrapy.http import Response
from scrapy.link import Link

from searchcrawler.extract.document import Document


class PageLinkExtractor:
    def extract_links(self, response: Response) -> list[Link]:
        """Resolved as a browser does, without those marked nofollow. CleanPipeline must have run."""
        document: Document = response.meta["document"]
        return [Link(link.url, link.text) for link in document.page.links]
