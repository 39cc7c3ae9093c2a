"""Builds the application: routes, error pages and security headers."""

import logging
from functools import lru_cache
from pathlib import Path
from time import monotonic

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from search_cli.site import api, crawl_view, events, insights_view, metrics, search_page, widget
from search_cli.site.admission import Admission, ClientGone, Overloaded
from search_cli.site.config import Config
from search_cli.site.rendering import Renderer
from search_cli.site.searcher_cache import SearcherCache
from searchcrawler.api import MAX_QUERY_LENGTH
from searchcrawler.errors import BadFilter, SearchcrawlerError
from searchcrawler.utils.terminal import printable

_log = logging.getLogger("uvicorn.error")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",  # a result's site need not learn the query
    "Cache-Control": "no-cache",
}
_PARAMETERS = {"q": "The query", "url": "The address", "page": "The page number"}
_VALIDATION_ERRORS = {
    "missing": ("is missing", "Give it as {name}=."),
    "string_too_long": ("is too long", "Use at most {max_length:,} characters."),
    "less_than_equal": ("is too high", "The highest is {le:,}."),
    "greater_than_equal": ("is too low", "The lowest is {ge:,}."),
    "int_parsing": ("is not valid", "Use a whole number."),
    "bool_parsing": ("is not valid", "Use 1 or 0."),
}


def create_app(config: Config) -> ASGIApp:
    searchers, render = SearcherCache(config.collection, config.settings), Renderer(config)
    # FastAPI's own documentation pages load scripts from elsewhere, and its redirects lose a proxy's path.
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    admitted = [Depends(Admission(lambda: searchers.has_search_server), scope="function")]
    app.include_router(search_page.routes(searchers, render), include_in_schema=False, dependencies=admitted)
    app.include_router(api.routes(searchers, config), dependencies=admitted)
    app.include_router(events.routes(searchers, config), include_in_schema=False, dependencies=admitted)
    app.include_router(widget.routes(config), include_in_schema=False)
    if config.crawl_view:
        owners = APIRouter(dependencies=[] if config.wants_crawl_view else [Depends(_refuse_if_proxied)])
        owners.include_router(insights_view.routes(searchers, render, config))
        owners.include_router(crawl_view.routes(searchers, render, config))
        owners.include_router(metrics.routes(searchers))
        app.include_router(owners, include_in_schema=False)
        app.add_middleware(metrics.RequestMetrics)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    _handle_errors(app, render)
    app.add_middleware(GZipMiddleware, compresslevel=4)
    if config.origins:
        app.add_middleware(_ApiCors, origins=config.origins)
    return _WithHeaders(TrustedHostMiddleware(app, config.allowed_hosts, www_redirect=False))


async def _refuse_if_proxied(request: Request) -> None:
    """For an owner who forgot --public-url. Most proxies name themselves or their client."""
    if any(name in request.headers for name in ("forwarded", "x-forwarded-for", "x-real-ip", "via")):
        raise HTTPException(404)


def _handle_errors(app: FastAPI, render: Renderer) -> None:
    def error_response(request: Request, status: int, heading: str, advice: str) -> Response:
        if request.url.path.startswith(("/api/", "/health")):
            return JSONResponse({"error": f"{heading}. {advice}"}, status)
        typed = request.query_params.get("q", "")[:MAX_QUERY_LENGTH]
        return render(request, "problem.html", status, heading=heading, advice=advice, q=typed)

    @app.exception_handler(RequestValidationError)
    async def bad_request(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        name = _PARAMETERS.get(first["loc"][-1], f"The parameter '{first['loc'][-1]}'")
        problem, advice = _VALIDATION_ERRORS.get(first["type"], ("is not valid", "Check the address."))
        return error_response(
            request, 400, f"{name} {problem}", advice.format(name=first["loc"][-1], **first.get("ctx", {}))
        )

    @app.exception_handler(HTTPException)
    async def http_error(request: Request, error: HTTPException) -> Response:
        heading, advice = {
            404: ("There is no such page", "Check the address, or search."),
            405: ("That method is not allowed here", f"Use {(error.headers or {}).get('Allow', 'GET')}."),
        }.get(error.status_code, ("That cannot be shown", error.detail))
        response = error_response(request, error.status_code, heading, advice)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(BadFilter)
    async def bad_filter(request: Request, error: BadFilter) -> Response:
        return error_response(request, 400, "That filter cannot be used", str(error))

    @app.exception_handler(Overloaded)
    async def overloaded(request: Request, error: Overloaded) -> Response:
        advice = "Add --workers, or check the search server."
        _log_once(f"Some searches are refused, as too many are waiting. {advice}", int(monotonic() // 60))
        response = error_response(request, 503, "Search is busy just now", "Please try again in a moment.")
        response.headers["Retry-After"] = "1"
        return response

    @app.exception_handler(ClientGone)
    async def client_gone(request: Request, error: ClientGone) -> Response:
        return Response(status_code=499)  # nginx's code for it; only the metrics see it

    @app.exception_handler(SearchcrawlerError)
    async def unavailable(request: Request, error: SearchcrawlerError) -> Response:
        _log_once(str(error), int(monotonic() // 60))  # it names paths and servers, so readers never see it
        return error_response(
            request, 503, "Search is not available just now", "Please try again in a moment."
        )


@lru_cache(maxsize=32)
def _log_once(message: str, minute: int) -> None:
    _log.error(printable(message))


class _ApiCors:
    """Named origins may read the API, and never the crawl view."""

    def __init__(self, app: ASGIApp, origins: tuple[str, ...]) -> None:
        self._plain, self._shared = (
            app,
            CORSMiddleware(app, allow_origins=origins, allow_methods=("GET", "POST")),
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_api = scope.get("path", "").startswith("/api/")
        await (self._shared if is_api else self._plain)(scope, receive, send)


class _WithHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await self._app(scope, receive, send_with_headers)
