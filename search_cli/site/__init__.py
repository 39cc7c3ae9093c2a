"""What `searchcrawler serve` serves: the search page, the JSON API and the crawl view."""
