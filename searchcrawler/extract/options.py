"""What a reader is told besides the body: the owner's rules for the site, and what the headers say."""

from msgspec import Struct


class ReadOptions(Struct, frozen=True, omit_defaults=True):
    # The seed's rules
    remove: str = ""  # a CSS selector list
    main: str = ""
    fields: tuple[tuple[str, str], ...] = ()  # each name with its selector
    ignore_robots_meta: bool = False
    keeps_routes: bool = False  # `#/route` names a page, as a browser renders the site
    # The response's headers
    content_disposition: str = ""
    robots_tags: tuple[str, ...] = ()  # X-Robots-Tag
    link_headers: tuple[str, ...] = ()


DEFAULTS = ReadOptions()
