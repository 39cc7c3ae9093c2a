"""What the search page's address asks for, and the links that change it."""

from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import urlencode

from starlette.datastructures import QueryParams

from searchcrawler.api import FacetValue

BY_DATE = "sort:date"


@dataclass(frozen=True)
class Parameters:
    q: str = ""
    site: str = ""
    filters: tuple[str, ...] = ()
    sort: str = ""
    lang: str = ""
    exact: bool = False
    page: int = 1

    @classmethod
    def of(cls, query: QueryParams) -> Self:
        """Its texts, which need no checking."""
        filters = dict.fromkeys(one for one in query.getlist("filter") if one.strip())
        orders = {one for one in filters if one.strip().lower() == BY_DATE}
        return cls(
            q=query.get("q", ""),
            site=query.get("site", "").strip(),
            filters=tuple(one for one in filters if one not in orders),
            sort="date" if orders else query.get("sort", ""),
            lang=query.get("lang", ""),
        )

    @property
    def lasting(self) -> list[tuple[str, str]]:
        """Those that carry over to the next query."""
        filters = (("filter", one) for one in self.filters)
        pairs = [("site", self.site), *filters, ("sort", self.sort), ("lang", self.lang)]
        return [(name, value) for name, value in pairs if value]

    def link(self, *, page: int = 1, **changes: Any) -> str:
        new = replace(self, **changes)
        pairs = [("q", new.q), *new.lasting, ("exact", int(new.exact)), ("page", page > 1 and page)]
        return "?" + urlencode([(name, value) for name, value in pairs if value])

    def toggled(self, value: FacetValue) -> str:
        """The link that chooses this value, or takes it out."""
        others = tuple(one for one in self.filters if one not in (value.filter, *value.replaces))
        return self.link(filters=others if value.is_selected else (*others, value.filter))
