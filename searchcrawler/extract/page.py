"""A page as it is stored and searched. Offsets count characters of `Page.text`."""

from msgspec import Struct


class Link(Struct, frozen=True, array_like=True, gc=False):
    url: str  # normalized, so without its fragment
    text: str = ""


class Section(Struct, frozen=True, array_like=True, gc=False):
    """A heading, or a page of a PDF. It runs until the next section starts."""

    start: int
    heading: str
    anchor: str = ""  # the URL fragment that leads here, not percent-encoded
    level: int = 0  # 1 to 6 for a heading


class Mark(Struct, frozen=True, array_like=True, gc=False):
    """A name that the page's author gave to a place in the text."""

    start: int
    name: str


class Code(Struct, frozen=True, array_like=True, gc=False):
    """A run of preformatted lines."""

    start: int
    end: int
    # The spaces that the text lacks, as for indentation: an offset from `start`, and how many stood there.
    spaces: tuple[tuple[int, int], ...] = ()


class Alternate(Struct, frozen=True, array_like=True, gc=False):
    """The page's address in one language."""

    lang: str  # a whole tag in lower case, such as `pt-br`, or `x-default`
    url: str


class Page(Struct, frozen=True, kw_only=True, omit_defaults=True):
    url: str
    title: str = ""
    lang: str = ""  # the primary subtag in lower case, or "" if the page does not say
    description: str = ""
    date: str = ""  # ISO 8601: a day, or a moment in UTC
    type: str = "html"  # the kind of file, as `type:` names it
    fields: dict[str, tuple[str, ...]] = {}  # the owner's own
    media_type: str = "text/html"
    text: str = ""  # all that a reader can see, one paragraph, cell or list item a line
    main: tuple[tuple[int, int], ...] = ()  # spans of whole lines that are not menus or footers
    sections: tuple[Section, ...] = ()
    terms: tuple[Mark, ...] = ()  # what the page defines: `dt` and `dfn`
    ids: tuple[Mark, ...] = ()  # element ids and named anchors
    code: tuple[Code, ...] = ()
    links: tuple[Link, ...] = ()  # followable links to other pages, each (url, text) once
    canonical: str = ""
    alternates: tuple[Alternate, ...] = ()  # by `hreflang`, which may name the page itself too
    breadcrumbs: tuple[str, ...] = ()  # the sections that its own trail names, outermost first
    nosnippet: tuple[tuple[int, int], ...] = ()  # spans that can be found, but may not be shown
    unavailable_after: float = 0.0  # the Unix time from which it may not be listed, if it names one
    site_name: str = ""  # as the page's metadata gives it
    file_name: str = ""  # of a file that is not HTML
    digest: str = ""  # of everything above but `url`: equal when a revisit finds no change
    text_digest: str = ""  # of the title, text and metadata: equal for exact duplicates
    etag: str = ""
    last_modified: str = ""
    fetched_at: float = 0.0  # Unix time
    extractor_version: str = ""  # of the extractor, spider and pipelines that made it
    authenticated: bool = False  # the request carried credentials
    login_form: bool = False  # the page is little more than one
    # What a spider with its own rules or callbacks queued, as (URL, encoded request). None means `links`.
    followed: tuple[tuple[str, str], ...] | None = None

    @property
    def main_text(self) -> str:
        return "\n".join(self.text[start:end] for start, end in self.main)

    @property
    def metadata_text(self) -> str:
        """The description, each value of `fields` and the file's name, one a line. All are searched."""
        values = (value for values in self.fields.values() for value in values)
        return "\n".join(filter(None, (self.description, *values, self.file_name)))
