from urllib.parse import quote

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts

from search_cli.site.app import create_app
from search_cli.site.config import Config
from tests.site.conftest import Server
from tests.site.test_events import log_of


def routes():
    """Each path of the application, with the names of its parameters."""
    app = create_app(Config("default"))
    while not isinstance(app, FastAPI):
        app = getattr(app, "app", None) or app._app
    for route in iter_route_contexts(app.routes):
        dependant = getattr(route, "dependant", None)
        yield route.path, [one.alias for one in dependant.query_params] if dependant else []


def test_no_address_redirects_to_a_url_that_the_request_names(crawled):
    server, target = Server(crawled.user, "--log-queries"), f"{crawled.birds}kestrel"
    known = dict(routes())
    assert {"/", "/api/events", "/insights", "/static"} <= set(known)
    try:
        for path, names in known.items():
            queries = [f"q=owl&{name}={quote(target)}" for name in (*names, "next", "redirect")]
            addresses = [f"{path}?{query}" for query in queries]
            addresses += [f"{path}/", f"{path}/{target}", f"/{target[6:]}{path}", f"{path}/..//{target[7:]}/"]
            for address in addresses:
                for method in ("GET", "HEAD", "POST"):
                    answer = server.get(address, {"Referer": target, "X-Forwarded-Host": target[7:]}, method)
                    assert answer.status // 100 in (2, 4), address
                    assert not {"location", "refresh"} & {name.lower() for name in answer.headers}, address
                    assert "http-equiv" not in answer.text, address
    finally:
        server.run.kill()
        log_of(crawled.user).destroy()
