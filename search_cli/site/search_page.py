"""The search page, its OpenSearch description and robots.txt."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import PlainTextResponse

from search_cli.site.api import Exact, Site, Typed
from search_cli.site.events import record_search
from search_cli.site.rendering import Renderer
from search_cli.site.searcher_cache import SearcherCache
from searchcrawler.api import MAX_DEPTH
from searchcrawler.errors import NothingCrawled

_PER_PAGE = 10
_NEIGHBOURS = 2


def routes(searchers: SearcherCache, render: Renderer) -> APIRouter:
    router = APIRouter()

    @router.api_route("/", methods=["GET", "HEAD"])
    def search(
        request: Request,
        q: Typed = "",
        page: Annotated[int, Query(ge=1, le=MAX_DEPTH // _PER_PAGE)] = 1,
        site: Site = "",
        exact: Exact = False,
    ) -> Response:
        def link(**changes: object) -> str:
            wanted = {"q": q, "site": site, "exact": int(exact), **changes}
            return "?" + urlencode(
                {key: value for key, value in wanted.items() if value and (key, value) != ("page", 1)}
            )

        if not q.strip():
            return render(request, "home.html", size=searchers.size(), site=site)
        try:
            results = searchers.searcher().search(
                q, page=page, per_page=_PER_PAGE, site=site or None, exact=exact, count_sites=True
            )
        except NothingCrawled:
            record_search(request, None)
            return render(request, "home.html", size=0, q=q, site=site)
        record_search(request, results)
        numbers = page_numbers(page, results.pages)
        return render(request, "results.html", q=q, site=site, results=results, link=link, numbers=numbers)

    @router.get("/opensearch.xml")
    def describe(request: Request) -> Response:
        return render(request, "opensearch.xml", base_url=request.base_url)

    @router.get("/robots.txt")
    def robots() -> Response:
        """Pages of results are endless, and a trap for any crawler."""
        return PlainTextResponse("User-agent: *\nDisallow: /\n")

    return router


def page_numbers(current: int, last: int) -> range:
    """The page numbers to link to: equally many, wherever the current page is."""
    first = max(1, min(current - _NEIGHBOURS, last - 2 * _NEIGHBOURS))
    return range(first, min(last, first + 2 * _NEIGHBOURS) + 1)
