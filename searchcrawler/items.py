"""The item that carries a page through the pipelines."""

from dataclasses import InitVar, dataclass, field
from typing import TYPE_CHECKING

from scrapy.http import Response


@dataclass
class PageItem:
    """What the pipelines leave in it is what is stored. Only `url`, the page's key, must stay as it is."""

    url: str
    title: str = ""
    text: str = ""  # one paragraph a line
    lang: str = ""
    description: str = ""
    date: str = ""  # ISO 8601
    type: str = "html"
    fields: dict[str, str | list[str]] = field(default_factory=dict)
    if TYPE_CHECKING:
        response: Response | None = None
    else:
        response: InitVar[Response | None] = None  # not a field, so feed exports leave it out

        def __post_init__(self, response: Response | None) -> None:
            self.response = response
