"""A worker: all that a crawl does, apart from Scrapy's part."""
