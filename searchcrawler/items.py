"""The item that carries a fetched page through the pipelines."""

from dataclasses import InitVar, dataclass

from scrapy.http import Response


@dataclass
class PageItem:
    """CleanPipeline fills the fields. A later pipeline may change `title` and `lang`, or drop the item."""

    source: InitVar[Response]
    url: str
    title: str = ""
    lang: str = ""
    text: str = ""

    def __post_init__(self, source: Response) -> None:
        self.response = source  # not a field, so feed exports leave it out
