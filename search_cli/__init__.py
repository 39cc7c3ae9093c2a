"""The commands and the results page."""
