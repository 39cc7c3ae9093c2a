"""Crawl a site and search it."""
