"""Answers about a crawl, for people: its status, and why a URL is or is not indexed."""
