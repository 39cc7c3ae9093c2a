"""One HTTP request, guarded and capped. It follows no redirect and retries nothing."""

import asyncio
import os
import socket
import ssl
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from types import SimpleNamespace
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from searchcrawler.fetch.cookies import Cookies
from searchcrawler.fetch.credentials import Logins
from searchcrawler.fetch.guard import Guard, literal_address
from searchcrawler.fetch.result import FetchError, FetchResult
from searchcrawler.urls.normalize import host_of, hostname_of, normalize, origin_of, port_of

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_WORTH_DRAINING = 64 * 1024  # reading a short error page to its end keeps the connection open


@dataclass(frozen=True, slots=True)
class FetchOptions:
    """What a caller wants of a response."""

    size_limit: Callable[[str], int]  # bytes after decompression, by Content-Type; 0 refuses the type
    on_sent: Callable[[], None]
    truncate: bool = False  # keep the start of a body that is too large


class Fetcher:
    def __init__(
        self,
        guard: Guard,
        logins: Logins,
        tls: ssl.SSLContext,
        time_limit: float,
        resolver: AbstractResolver | None = None,
    ) -> None:
        self.user_agent = ""
        self.cookies = Cookies()
        self._guard, self._logins, self._time_limit = guard, logins, time_limit
        self._resolver = _GuardedResolver(guard, resolver or aiohttp.ThreadedResolver())
        self._proxies = {
            scheme: _proxy_url(value) for scheme, value in getproxies().items() if scheme != "no"
        }
        self._bypasses_proxy = lru_cache(maxsize=4096)(proxy_bypass)
        for proxy in filter(None, map(normalize, self._proxies.values())):
            guard.name(proxy)
        self._deadlines: set[asyncio.Timeout] = set()
        tracing = aiohttp.TraceConfig()
        tracing.on_request_headers_sent.append(_note_sent)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=self._resolver, ssl=tls, limit=0, ttl_dns_cache=300),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=time_limit / 6, sock_read=time_limit / 3),
            trace_configs=[tracing],
            max_field_size=64 * 1024,
        )

    async def fetch(self, url: str, headers: Mapping[str, str], wish: FetchOptions) -> FetchResult:
        """Raises FetchError. Only the body of a 2xx answer is kept."""
        silence = f"{self._time_limit / 3:g}"
        answering = False
        try:
            async with asyncio.timeout(self._time_limit) as deadline:
                self._deadlines.add(deadline)
                async with await self._request(url, headers, wish) as response:
                    answering = True
                    answer = FetchResult.of(response.status, response.raw_headers)
                    if "set-cookie" in answer.headers:
                        self.cookies.keep(url, answer.headers["set-cookie"])
                    return FetchResult(
                        answer.status, answer.headers, await _read_body(response, answer, wish)
                    )
        except aiohttp.ClientConnectorCertificateError as error:
            cause = error.certificate_error
            raise FetchError("tls", getattr(cause, "verify_message", "") or str(cause)) from None
        except aiohttp.ClientProxyConnectionError:
            raise FetchError("unreachable", "the proxy does not answer") from None
        except aiohttp.ClientHttpProxyError as error:  # its own text would show the proxy's password
            raise FetchError("unreachable", f"the proxy answered {error.status}") from None
        except (aiohttp.ClientConnectorDNSError, socket.gaierror, UnicodeError):
            raise FetchError("unreachable", f"the name {hostname_of(url)} does not resolve") from None
        except aiohttp.ClientConnectorError as error:
            raise FetchError("unreachable", _plain(error.os_error)) from None
        except aiohttp.ConnectionTimeoutError:
            raise FetchError("unreachable", "connecting took too long") from None
        except aiohttp.SocketTimeoutError:
            raise FetchError("timeout", silence) from None
        except TimeoutError:
            raise (
                FetchError("too_slow", f"{self._time_limit:g}")
                if answering
                else FetchError("timeout", silence)
            ) from None
        except (aiohttp.ClientPayloadError, zlib.error):
            raise FetchError("interrupted", "the body is cut short or badly compressed") from None
        except (aiohttp.ClientResponseError, aiohttp.http.HttpProcessingError):
            raise FetchError("interrupted", "the answer is not valid HTTP") from None
        except (aiohttp.ClientConnectionError, OSError):
            raise FetchError("interrupted", "the server closed the connection") from None
        except (aiohttp.ClientError, ValueError):
            raise FetchError("unreachable", "the URL or the proxy's URL cannot be used") from None
        finally:
            self._deadlines.discard(deadline)

    async def _request(
        self, url: str, headers: Mapping[str, str], wish: FetchOptions
    ) -> aiohttp.ClientResponse:
        hostname, port = hostname_of(url), port_of(url)
        proxy = self._proxies.get(url.partition(":")[0]) or self._proxies.get("all")
        if proxy and self._bypasses_proxy(host_of(url)):
            proxy = None
        # aiohttp resolves neither a bare address nor a host behind a proxy.
        if (proxy or literal_address(hostname)) and not self._guard.is_named(hostname, port):
            await self._resolver.refuse_any_private(hostname, port)
        sent = {
            "User-Agent": self.user_agent,
            "Accept": _ACCEPT,
            **headers,
            **self._logins.get(origin_of(url), {}),
        }
        if cookie := self.cookies.header(url, sent.get("Cookie", "")):
            sent["Cookie"] = cookie
        return await self._session.get(
            URL(url, encoded=True), headers=sent, allow_redirects=False, proxy=proxy, trace_request_ctx=wish
        )

    def cut_short(self) -> None:
        """Make every request under way time out now."""
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)

    async def close(self) -> None:
        await self._session.close()


class _GuardedResolver(AbstractResolver):
    """Gives the connector only addresses that the guard allows, so the one judged is the one used."""

    def __init__(self, guard: Guard, inner: AbstractResolver) -> None:
        self._guard, self._inner = guard, inner

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await self._inner.resolve(host, port, family)
        allowed = [result for result in found if self._guard.allows(host, port, result["host"])]
        if not allowed:
            raise _private(host, port)
        return allowed

    async def refuse_any_private(self, host: str, port: int) -> None:
        addresses = [host]
        if not literal_address(host):
            addresses = [result["host"] for result in await self._inner.resolve(host, port, socket.AF_UNSPEC)]
        if not all(self._guard.allows(host, port, address) for address in addresses):
            raise _private(host, port)

    async def close(self) -> None:
        await self._inner.close()


def _private(host: str, port: int) -> FetchError:
    return FetchError("private", f"{host} (port {port}) is a private address that no seed names")


async def _read_body(response: aiohttp.ClientResponse, answer: FetchResult, wish: FetchOptions) -> bytes:
    declared = response.content_length
    if not 200 <= answer.status < 300:
        if declared and declared <= _WORTH_DRAINING and not answer.header("content-encoding"):
            await response.read()
        return b""
    limit = wish.size_limit(answer.header("content-type"))
    if not limit:
        raise FetchError("file_type", answer.header("content-type").partition(";")[0])
    too_large = FetchError("too_large", f"the limit is {limit:,} bytes")
    if declared and declared > limit and not wish.truncate:
        raise too_large
    chunks, size = [], 0
    # aiohttp undoes every other coding, but not gzip's old name.
    inflater = zlib.decompressobj(wbits=31) if answer.header("content-encoding").lower() == "x-gzip" else None
    async for received in response.content.iter_any():
        chunk = inflater.decompress(received, limit + 1 - size) if inflater else received
        chunks.append(chunk)
        size += len(chunk)
        if size > limit:
            if wish.truncate:
                break
            chunks.clear()  # the fault's traceback would keep them alive
            raise too_large
    return b"".join(chunks)


async def _note_sent(_session: object, context: SimpleNamespace, _params: object) -> None:
    context.trace_request_ctx.on_sent()


def _proxy_url(value: str) -> str:
    return value if "://" in value else f"http://{value}"


def _plain(error: OSError) -> str:
    if isinstance(error, ssl.SSLError):
        return f"TLS failed ({error.reason}); if the site has no https, begin its URL with http://"
    return os.strerror(error.errno).lower() if error.errno else "the connection failed"
