"""What the collection as a whole says about each page: its copies, and the links to it."""

from searchcrawler.linkgraph.link_pass import run_link_pass

__all__ = ["run_link_pass"]
