"""Reads a plain text file."""

from searchcrawler.extract.characters import paragraphs
from searchcrawler.extract.files import File, first_line
from searchcrawler.extract.page import Page


def read(file: File) -> Page:
    source = file.decoded()
    return file.page(Page(url=file.url, title=first_line(source), text=paragraphs(source)))
