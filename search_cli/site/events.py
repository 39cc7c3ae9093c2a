"""Which requests the query log records, and `/api/events`, by which a browser reports what it alone sees."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Annotated
from urllib.parse import parse_qs, urlsplit

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request, Response

from search_cli.site.config import Config
from search_cli.site.log_writer import LogWriter
from search_cli.site.searcher_cache import SearcherCache
from searchcrawler.admin.query_log import Open, Search, normalized
from searchcrawler.api import MAX_QUERY_LENGTH, Results
from searchcrawler.errors import NothingCrawled
from searchcrawler.urls.normalize import MAX_URL_LENGTH, normalize, origin_of

_MAX_BODY = 1_000
_PREFETCH_HEADERS = ("sec-purpose", "purpose", "x-purpose", "x-moz")


def routes(searchers: SearcherCache, config: Config) -> APIRouter:
    writer = LogWriter(config.query_log())

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, object]]:
        with writer.running():  # also with logging off, as an earlier log must still expire
            yield {"log_writer": writer, "config": config}

    router = APIRouter(lifespan=lifespan)

    @router.post("/api/events", status_code=204)
    def report(
        request: Request,
        q: Annotated[str, Query(max_length=MAX_QUERY_LENGTH)],
        opened: Annotated[str, Query(max_length=MAX_URL_LENGTH)] = "",
        searched: bool = False,
        site: Annotated[str, Query(max_length=300)] = "",
    ) -> Response:
        if int(request.headers.get("content-length", 0)) > _MAX_BODY:
            raise HTTPException(413, "Put the parameters in the address.", {"Connection": "close"})
        if not _is_trusted(request, config):
            raise HTTPException(403, "Only an origin that --allow-origin names may report events.")
        if config.log_queries and q.strip():
            with suppress(NothingCrawled):
                searcher = searchers.searcher()
                if searched:
                    results = searcher.search(q, per_page=1, site=site or None, typing=True)
                    writer.add(_search(q, site, results, reports_opens=True))
                url = normalize(opened, keeps_route=True)
                if url and searcher.index.visits([url]):
                    writer.add(Open(normalized(q), url))
        return Response(status_code=204)

    return router


def record_search(request: Request, results: Results | None) -> None:
    """For the page and `/api/search`. There are no results before the first crawl."""
    config, asked = request.state.config, request.query_params
    if not config.log_queries or not _is_new_query(request):
        return
    is_page = not request.url.path.startswith("/api/")
    # Any site may link to the page, but none may fill the log by loading it as an image or a frame.
    if (
        request.headers.get("sec-fetch-dest", "document") == "document"
        if is_page
        else _is_trusted(request, config)
    ):
        request.state.log_writer.add(_search(asked["q"], asked.get("site", ""), results, is_page))


def _search(query: str, site: str, results: Results | None, reports_opens: bool) -> Search:
    corrected = normalized(results.corrected or results.completed or "") if results else ""
    return Search(normalized(query), site.strip(), corrected, bool(results and results.total), reports_opens)


def _is_new_query(request: Request) -> bool:
    asked = request.query_params
    if request.method != "GET" or any(name in request.headers for name in _PREFETCH_HEADERS):
        return False
    if not asked["q"].strip() or asked.get("page", "1") != "1" or asked.get("typing", "0") != "0":
        return False
    if asked.get("filter") or asked.get("sort"):
        return False
    # A link to the first page, or one that drops a filter, differs from a new search only by its referrer.
    referrer = urlsplit(normalize(request.headers.get("referer", "")) or "")
    earlier = parse_qs(referrer.query).get("q", [""])[-1]
    is_own_link = earlier == asked["q"] and not request.url.path.startswith("/api/")
    return not is_own_link and not referrer.path.endswith("/insights")


def _is_trusted(request: Request, config: Config) -> bool:
    """Whether it comes from our own pages, from an allowed origin, or from no web page at all."""
    origin, relation = request.headers.get("origin"), request.headers.get("sec-fetch-site")
    if "*" in config.origins or origin in config.origins:
        return True
    if relation:  # browsers send it only over https and to loopback
        return relation in ("same-origin", "none")
    return origin in (None, origin_of(config.public_url or str(request.base_url)))
