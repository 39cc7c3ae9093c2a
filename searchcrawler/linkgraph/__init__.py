"""Signals that depend on the whole collection: duplicates, boilerplate, anchor texts and popularity."""

from searchcrawler.linkgraph.link_pass import run_link_pass

__all__ = ["run_link_pass"]
