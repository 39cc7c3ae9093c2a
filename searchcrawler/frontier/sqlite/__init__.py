"""The frontier in a SQLite file, which the processes of one machine may share."""

from searchcrawler.frontier.sqlite.frontier import SqliteFrontier

__all__ = ["SqliteFrontier"]
