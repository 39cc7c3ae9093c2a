"""The script that puts a search dialog into another site. Any page may load it, so it holds nothing of the index."""

import json
from hashlib import sha256
from importlib.resources import files

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from search_cli.site.config import Config

_PUBLIC = {"Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin"}


def routes(config: Config) -> APIRouter:
    router = APIRouter()
    script = _script()
    etag = f'"{sha256(script.encode()).hexdigest()[:16]}"'

    @router.api_route("/widget.js", methods=["GET", "HEAD"])
    async def widget(request: Request) -> Response:
        headers = {**_PUBLIC, "ETag": etag}
        if etag in request.headers.get("If-None-Match", ""):
            return Response(status_code=304, headers=headers)
        return Response(script, media_type="text/javascript", headers=headers)

    @router.get("/widget.json")
    async def access(request: Request) -> Response:
        """To a script, a refusal by CORS looks like a server that is down. This answer tells them apart."""
        origin = request.headers.get("Origin")  # a browser sends none to the page's own server
        allowed = origin is None or config.allows(origin)
        answer = {"allowed": allowed, "log_queries": allowed and config.log_queries}
        return JSONResponse(answer, headers={**_PUBLIC, "Vary": "Origin"})

    return router


def _script() -> str:
    """The styles travel inside the script, because a site's content policy may forbid our style sheets."""
    script, styles = (
        files(__name__).joinpath(name).read_text("utf-8") for name in ("widget.js", "widget.css")
    )
    return script.replace('"{widget.css}"', json.dumps(styles))
