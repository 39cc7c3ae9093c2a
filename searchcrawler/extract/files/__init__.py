"""What the readers of all formats but HTML share: their input, and how their text becomes a page."""

from dataclasses import dataclass

from msgspec.structs import replace
from w3lib.encoding import html_to_unicode

from searchcrawler.extract.characters import one_line
from searchcrawler.extract.digests import with_digests
from searchcrawler.extract.files.properties import NO_PROPERTIES, Properties
from searchcrawler.extract.formats import BY_EXTENSION, PLAIN, Format
from searchcrawler.extract.limits import MAX_TITLE, check_text_size
from searchcrawler.extract.page import Page
from searchcrawler.extract.withheld import shown_description

_LONGEST_FIRST_LINE = 120


@dataclass(frozen=True)
class File:
    url: str
    name: str
    format: Format
    content_type: str
    body: bytes

    def decoded(self) -> str:
        # A meta tag in such a file is an example, and says nothing of its encoding.
        encoding, source = html_to_unicode(self.content_type, self.body.replace(b"<", b" "), url=self.url)
        if b"<" in self.body:
            _, source = html_to_unicode(f"{PLAIN}; charset={encoding}", self.body)
        check_text_size(len(source))
        return source

    def page(self, content: Page, properties: Properties = NO_PROPERTIES) -> Page:
        """Complete what a reader found. The content's title serves if the properties have none."""
        is_empty_text = self.format.is_text and not content.text  # unlike a scan, it holds nothing at all
        page = replace(
            content,
            title=properties.title or content.title or ("" if is_empty_text else self._title()),
            description=properties.description,
            date=properties.date,
            type=self.format.type,
            media_type=self.format.media_type,
            file_name=one_line(self.name, MAX_TITLE),
            main=content.main or (((0, len(content.text)),) if content.text else ()),
        )
        return with_digests(replace(page, description=shown_description(page)))

    def _title(self) -> str:
        stem, _, extension = self.name.rpartition(".")
        name = stem if extension.lower() in BY_EXTENSION else self.name
        return one_line(name.replace("_", " "), MAX_TITLE) or self.url[:MAX_TITLE]


def first_line(source: str) -> str:
    """The first line with a word in it, as the title of a file that has none."""
    line = next((line for line in source[:2000].splitlines() if any(map(str.isalnum, line))), "")
    return one_line(one_line(line).strip("#=*"), _LONGEST_FIRST_LINE)
