"""The crawl at a glance, and why a URL is or is not indexed."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from search_cli.site.chart import chart_of
from search_cli.site.rendering import Renderer
from search_cli.site.searcher_cache import SearcherCache
from searchcrawler.admin.status import status_of
from searchcrawler.admin.why import explain
from searchcrawler.errors import NothingCrawled
from searchcrawler.urls.normalize import MAX_URL_LENGTH


def routes(searchers: SearcherCache, render: Renderer) -> APIRouter:
    router = APIRouter()

    @router.get("/crawl")
    def crawl(request: Request, url: Annotated[str, Query(max_length=MAX_URL_LENGTH)] = "") -> Response:
        try:
            with searchers.stores() as stores:
                status = status_of(stores)
                why = explain(stores, url) if url.strip() else None
        except NothingCrawled:
            return render(request, "home.html", size=0)
        return render(request, "crawl.html", status=status, chart=chart_of(status.history), url=url, why=why)

    return router
