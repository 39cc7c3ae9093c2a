"""The limits of one worker. Each has a Scrapy setting."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    capacity: int  # URLs leased at once
    page_bytes: int
    file_bytes: int
    max_tries: int
    download_seconds: float
    parse_seconds: float
    render_seconds: float
    component_seconds: float
    store_seconds: float
