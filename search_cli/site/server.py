"""Listens, and runs the application in one process or several."""

import gc
import os
import signal
import socket
import threading
from functools import partial
from multiprocessing import parent_process
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from search_cli.site.app import create_app
from search_cli.site.config import Config
from search_cli.site.metrics import SHARED_FOLDER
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


def run(config: Config, listener: socket.socket, workers: int) -> None:
    settings = uvicorn.Config(
        partial(_start_worker, config),
        factory=True,
        workers=workers,
        log_level="warning",
        access_log=False,  # it would record readers' queries
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=5,
        timeout_worker_healthcheck=60,  # a busy machine is no reason to restart one
    )
    if workers == 1:
        uvicorn.Server(settings).run([listener])
        return
    with TemporaryDirectory(prefix="searchcrawler-metrics-") as folder:
        os.environ[SHARED_FOLDER] = folder
        Multiprocess(settings, [listener]).run()


def _start_worker(config: Config) -> ASGIApp:
    if parent := parent_process():
        threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    app = create_app(config)
    # Else the collector would walk every loaded module, and often, while readers wait.
    gc.freeze()
    gc.set_threshold(20_000)
    return app


def _end_with(parent: BaseProcess) -> None:
    """Or the workers of a killed server would keep its port."""
    parent.join()
    signal.raise_signal(signal.SIGTERM)
