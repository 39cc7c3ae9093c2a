"""Listens, and runs the application."""

import os
import socket

import uvicorn

from search_cli.site.app import create_app
from search_cli.site.config import Config
from searchcrawler.errors import SearchcrawlerError


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        code = getattr(error, "errno", None) or 0
        cause = os.strerror(code) if code > 0 else "No such address"
        raise SearchcrawlerError(
            f"Cannot listen on {host} port {port}: {cause}. Choose another --host or --port."
        ) from None


def run(config: Config, listener: socket.socket) -> None:
    settings = uvicorn.Config(
        create_app(config),
        log_level="warning",
        access_log=False,  # it would record readers' queries
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=5,
    )
    uvicorn.Server(settings).run([listener])
