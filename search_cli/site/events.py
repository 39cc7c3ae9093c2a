"""Which requests the query log records, and `/api/events`, by which a browser reports what it alone sees."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Annotated
from urllib.parse import parse_qs, urlsplit

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request, Response
from msgspec.structs import replace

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
    is_page = not request.url.path.startswith("/api/")
    if not config.log_queries or not asked.get("q", "").strip() or asked.get("page", "1") != "1":
        return
    if request.method != "GET" or any(name in request.headers for name in _PREFETCH_HEADERS):
        return
    if _is_new_on_the_page(request) if is_page else _is_new_in_the_api(request, config):
        filters = sorted({" ".join(one.split()) for one in asked.getlist("filter")} - {""})
        search = _search(asked["q"], asked.get("site", ""), results, reports_opens=is_page)
        request.state.log_writer.add(
            replace(search, filters="\n".join(filters)[:MAX_QUERY_LENGTH], exact=_is_on(request, "exact"))
        )


def _search(query: str, site: str, results: Results | None, reports_opens: bool) -> Search:
    corrected = normalized(results.corrected or results.completed or "") if results else ""
    return Search(normalized(query), site.strip(), corrected, bool(results and results.total), reports_opens)


def _is_on(request: Request, flag: str) -> bool:
    return request.query_params.get(flag, "").lower() in ("1", "true", "t", "yes", "y", "on")


def _is_new_in_the_api(request: Request, config: Config) -> bool:
    return not _is_on(request, "typing") and not _is_filtered(request) and _is_trusted(request, config)


def _is_new_on_the_page(request: Request) -> bool:
    # Any site may link to the page, but none may fill the log by loading it as an image or a frame.
    if request.headers.get("sec-fetch-dest", "document") != "document":
        return False
    if request.headers.get("cache-control") == "max-age=0":  # a reload
        return False
    if not (url := normalize(request.headers.get("referer", ""))):
        return not _is_filtered(request)
    # Filters carry over to the next query, so only the referrer tells a new query from a link within one.
    referrer = urlsplit(url)
    earlier = parse_qs(referrer.query).get("q", [""])[-1]
    return earlier != request.query_params["q"] and not referrer.path.endswith("/insights")


def _is_filtered(request: Request) -> bool:
    return any(request.query_params.getlist("filter")) or bool(request.query_params.get("sort"))


def _is_trusted(request: Request, config: Config) -> bool:
    """Whether it comes from our own pages, from an allowed origin, or from no web page at all."""
    origin, relation = request.headers.get("origin"), request.headers.get("sec-fetch-site")
    if config.allows(origin):
        return True
    if relation:  # browsers send it only over https and to loopback
        return relation in ("same-origin", "none")
    return origin in (None, origin_of(config.public_url or str(request.base_url)))
