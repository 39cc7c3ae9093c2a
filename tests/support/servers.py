"""A real Redis that a test can stop and start, and a relay that stands between a crawl and any server."""

import shutil
import socket
import subprocess
import threading
from contextlib import suppress

import pytest

from tests.support.user import wait_until


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class RedisServer:
    def __init__(self, folder, *options, port_option="--port"):
        if not shutil.which("redis-server"):
            pytest.skip("needs Redis: put redis-server on PATH")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self._command = ["redis-server", "--bind", "127.0.0.1", "--dir", str(folder), "--save", ""]
        self._command += [*map(str, options), port_option, str(self.port)]
        self.start()

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port))

    def kill(self):
        self._process.kill()
        self._process.wait()


class Relay:
    """Forwards a loopback port. While it is down, a client sees what it would see of a stopped server."""

    def __init__(self, address):
        self._address, self.port = address, free_port()
        self.start()

    def start(self):
        self._sockets = [socket.create_server(("127.0.0.1", self.port))]
        threading.Thread(target=self._accept, args=(self._sockets,), daemon=True).start()

    def _accept(self, sockets):
        with suppress(OSError):
            while True:
                near, far = sockets[0].accept()[0], socket.create_connection(self._address)
                sockets += [near, far]
                for pair in ((near, far), (far, near)):
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._copy, args=pair, daemon=True).start()

    def _copy(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def stop(self):
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()
