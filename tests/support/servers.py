"""A real Redis and nginx that a test can stop and start, and a relay in front of any server."""

import shutil
import socket
import subprocess
import threading
from contextlib import suppress
from urllib.parse import urlsplit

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

    def send_signal(self, number):
        self._process.send_signal(number)


class Nginx:
    """A reverse proxy for `upstream`, with nginx's default limit of 1 MB a request."""

    def __init__(self, folder, upstream):
        if not shutil.which("nginx"):
            pytest.skip("needs nginx: put it on PATH")
        self._folder, self._process, self.port = folder, None, free_port()
        parts = urlsplit(upstream)
        login, at, address = parts.netloc.rpartition("@")
        self._upstream = f"{parts.scheme}://{address}"
        self.address = f"{login}{at}127.0.0.1:{self.port}"

    def start(self, directives="", certificate=None):
        """Replaces the one that is running. `certificate` is a PEM file that holds its key too."""
        self.kill()
        if certificate:
            directives += f"ssl_certificate {certificate}; ssl_certificate_key {certificate};"
        temporary = "".join(
            f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (self._folder / "nginx.conf").write_text(f"""
            daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
                access_log off; {temporary}
                server {{
                    listen 127.0.0.1:{self.port} {"ssl" if certificate else ""}; {directives}
                    location / {{ proxy_pass {self._upstream}; proxy_http_version 1.1; }}
                }}
            }}""")
        self._process = subprocess.Popen(["nginx", "-p", self._folder, "-c", "nginx.conf", "-e", "stderr"])
        wait_until(lambda: is_listening(self.port))

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()


class Relay:
    """Forwards a loopback port. While it is down, a client sees what it would see of a stopped server."""

    def __init__(self, address):
        self.address, self.port = address, free_port()
        self.start()

    def start(self):
        self._sockets = [socket.create_server(("127.0.0.1", self.port))]
        threading.Thread(target=self._accept, args=(self._sockets,), daemon=True).start()

    def _accept(self, sockets):
        with suppress(OSError):
            while True:
                near, far = sockets[0].accept()[0], socket.create_connection(self.address)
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
