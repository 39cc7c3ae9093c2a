"""What the collection as a whole says about each page: its copies, and the links to it."""

from searchcrawler.signals.update import update_signals

__all__ = ["update_signals"]
