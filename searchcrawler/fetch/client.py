"""One HTTP request, guarded and capped. It follows no redirect and retries nothing."""

import asyncio
import os
import socket
import ssl
import traceback
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.metadata import version
from types import SimpleNamespace
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from searchcrawler.fetch.codings import ACCEPT_ENCODING, CODING_BLOCK, decode_body, decode_start, too_large
from searchcrawler.fetch.cookies import Cookies
from searchcrawler.fetch.credentials import Logins
from searchcrawler.fetch.framing import MAX_HEAD_BYTES, LenientConnector
from searchcrawler.fetch.guard import Guard, literal_address
from searchcrawler.fetch.result import FetchError, FetchResult
from searchcrawler.fetch.robots import PRODUCT
from searchcrawler.urls.normalize import host_of, hostname_of, normalize, origin_of, port_of

_PRODUCT = f"{PRODUCT}/{version('searchcrawler')}"
_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_ERROR_BODY_BYTES = 64 * 1024  # reading a short error page to its end also keeps the connection open
_ERROR_BODY_SECONDS = 2
_START_BYTES = 1445  # what MIME sniffing looks at
_PROXY_LOGIN = "Proxy-Authorization"


@dataclass(frozen=True, slots=True)
class FetchOptions:
    size_limit: Callable[[str], int]  # bytes after decompression, by Content-Type; 0 refuses the type
    on_sent: Callable[[], None]
    truncate: bool = False  # keep the start of a body that is too large
    time_limit: float = 0  # in place of the fetcher's
    proxy: str | None = None  # in place of the environment's; "" for none
    method: str = "GET"
    body: bytes = b""
    anonymous: bool = False  # send no credentials or cookies, and keep none
    # Is shown the headers and the body's first bytes, and gives the limit that then holds; 0 refuses the file.
    limit_by_start: Callable[[FetchResult], int] | None = None


Download = Callable[[str, Mapping[str, str], FetchOptions], Awaitable[FetchResult]]


class Fetcher:
    def __init__(
        self,
        guard: Guard,
        logins: Logins,
        tls: ssl.SSLContext,
        time_limit: float,
        resolver: AbstractResolver | None = None,
    ) -> None:
        self.contact = ""  # for the user agent
        self.headers = {"Accept": _ACCEPT}  # a request's own go before these
        self.cookies = Cookies()
        self.guard, self.logins = guard, logins
        self._tls, self._time_limit = tls, time_limit
        self._resolver = _GuardedResolver(guard, resolver)
        self._proxies = {scheme: value for scheme, value in getproxies().items() if scheme != "no"}
        self._bypasses_proxy = lru_cache(maxsize=4096)(proxy_bypass)
        self._deadlines: set[asyncio.Timeout] = set()

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        """Made on first use, as it needs a running event loop."""
        tracing = aiohttp.TraceConfig()
        tracing.on_request_headers_sent.append(_note_sent)
        return aiohttp.ClientSession(
            connector=LenientConnector(resolver=self._resolver, ssl=self._tls, limit=0, ttl_dns_cache=300),
            cookie_jar=aiohttp.DummyCookieJar(),
            trace_configs=[tracing],
            auto_decompress=False,  # it reads one coding only, and does not notice a cut
            max_field_size=MAX_HEAD_BYTES,
            max_headers=MAX_HEAD_BYTES,
            # Never pause reading: uvloop drops what a paused TLS connection holds when the server closes it.
            # A body is read as it arrives, up to its limit.
            read_bufsize=1 << 29,
        )

    @property
    def is_busy(self) -> bool:
        return bool(self._deadlines)

    async def fetch(self, url: str, headers: Mapping[str, str], options: FetchOptions) -> FetchResult:
        """Raises FetchError. Header names are in title case."""
        time_limit = options.time_limit or self._time_limit
        silence = f"{time_limit / 3:g}"
        responding = False
        try:
            async with asyncio.timeout(time_limit) as deadline:
                self._deadlines.add(deadline)
                async with await self._request(url, headers, options, time_limit) as response:
                    responding = True
                    result = FetchResult.of(response.status, response.raw_headers)
                    result.headers.pop("transfer-encoding", None)  # it may be the connector's own
                    if "set-cookie" in result.headers and not options.anonymous:
                        self.cookies.keep(url, result.headers["set-cookie"])
                    read = _read_body if 200 <= result.status < 300 else _read_error_body
                    return FetchResult(result.status, result.headers, await read(response, result, options))
        except FetchError as error:
            traceback.clear_frames(error.__traceback__)  # or the error would keep a large body alive
            raise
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
                FetchError("too_slow", f"{time_limit:g}") if responding else FetchError("timeout", silence)
            ) from None
        except aiohttp.ClientPayloadError:
            raise FetchError("interrupted", "the body is cut short or its chunks are malformed") from None
        except (aiohttp.ClientResponseError, aiohttp.http.HttpProcessingError):
            raise FetchError("interrupted", "the response is not valid HTTP") from None
        except (aiohttp.ClientConnectionError, OSError):
            raise FetchError("interrupted", "the server closed the connection") from None
        except (aiohttp.ClientError, ValueError):
            raise FetchError("unreachable", "the URL or the proxy's URL cannot be used") from None
        finally:
            self._deadlines.discard(deadline)

    async def _request(
        self, url: str, headers: Mapping[str, str], options: FetchOptions, time_limit: float
    ) -> aiohttp.ClientResponse:
        hostname, port = hostname_of(url), port_of(url)
        proxy = self._proxy_for(url, options.proxy)
        # The connector checks neither a bare address, nor a host behind a proxy, nor a proxy.
        is_unchecked = proxy or literal_address(hostname) or (hostname, port) in self._resolver.proxies
        if is_unchecked and not self.guard.is_named(hostname, port):
            await self._resolver.refuse_any_private(hostname, port)
        agent = f"{_PRODUCT} (+{self.contact})" if self.contact else _PRODUCT
        sent = {"User-Agent": agent, "Accept-Encoding": ACCEPT_ENCODING, **self.headers, **headers}
        if options.anonymous:
            sent = {name: value for name, value in sent.items() if name not in ("Authorization", "Cookie")}
        else:
            sent |= self.logins.get(origin_of(url), {})
            if cookie := self.cookies.header(url, sent.get("Cookie", "")):
                sent["Cookie"] = cookie
        # Inside a tunnel, or with no proxy, this header would reach the site.
        is_for_site = not proxy or url.startswith("https:")
        proxy_login = sent.pop(_PROXY_LOGIN, None) if is_for_site else None
        return await self._session.request(
            options.method,
            URL(url, encoded=True),
            headers=sent,
            data=options.body or None,
            allow_redirects=False,
            proxy=proxy,
            proxy_headers={_PROXY_LOGIN: proxy_login} if proxy and proxy_login else None,
            timeout=aiohttp.ClientTimeout(sock_connect=time_limit / 6, sock_read=time_limit / 3),
            trace_request_ctx=options,
        )

    def _proxy_for(self, url: str, proxy: str | None) -> str | None:
        if proxy is None:
            proxy = self._proxies.get(url.partition(":")[0]) or self._proxies.get("all")
            if proxy and self._bypasses_proxy(host_of(url)):
                return None
        if not proxy:
            return None
        proxy = proxy if "://" in proxy else f"http://{proxy}"
        if not (address := normalize(proxy)):
            raise FetchError("unreachable", "the proxy is not an http or https URL")
        self._resolver.proxies.add((hostname_of(address), port_of(address)))
        return proxy

    def cut_short(self) -> None:
        """Make every request under way time out now."""
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)

    async def close(self) -> None:
        if "_session" in vars(self):
            await self._session.close()


class _GuardedResolver(AbstractResolver):
    """Gives the connector only addresses that the guard allows, so the one checked is the one used."""

    def __init__(self, guard: Guard, inner: AbstractResolver | None) -> None:
        self.proxies: set[tuple[str, int]] = set()  # the user named these, but only as proxies
        self._guard, self._given = guard, inner

    @cached_property
    def _inner(self) -> AbstractResolver:
        return self._given or aiohttp.ThreadedResolver()

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await self._inner.resolve(host, port, family)
        if (host, port) in self.proxies:
            return found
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


async def _read_error_body(
    response: aiohttp.ClientResponse, result: FetchResult, options: FetchOptions
) -> bytes:
    """The status stands, whatever becomes of the body."""
    is_short = 0 < (response.content_length or 0) <= _ERROR_BODY_BYTES
    if is_short or result.status >= 400:
        start = FetchOptions(lambda _: _ERROR_BODY_BYTES, options.on_sent, truncate=True)
        with suppress(aiohttp.ClientError, OSError, FetchError):
            async with asyncio.timeout(_ERROR_BODY_SECONDS):
                return await _read_body(response, result, start)
    return b""


async def _read_body(response: aiohttp.ClientResponse, result: FetchResult, options: FetchOptions) -> bytes:
    declared = response.content_length
    limit = options.size_limit(result.header("content-type"))
    if not limit:
        raise FetchError("file_type", result.header("content-type").partition(";")[0])
    if declared and declared > limit and not options.truncate:
        raise too_large(limit)
    if declared == 0 or response.status == 204 or response.method == "HEAD":
        return b""  # whatever coding it names
    chunks = []
    if options.limit_by_start:
        received, start = await _read_start(response, result)
        chunks.append(received)
        if start:
            limit = options.limit_by_start(FetchResult(result.status, result.headers, start))
        if not limit:
            declared_type = result.header("content-type").partition(";")[0]
            raise FetchError("file_type", f"{declared_type or 'no type'}, judged by its first bytes")
        if declared and declared > limit and not options.truncate:
            raise too_large(limit)
    room = limit + (CODING_BLOCK if "content-encoding" in result.headers else 0) - sum(map(len, chunks))
    while room >= 0 and (chunk := await response.content.readany()):
        chunks.append(chunk)
        room -= len(chunk)
    body = decode_body(FetchResult(result.status, result.headers, b"".join(chunks)), limit)
    if len(body) > limit and not options.truncate:
        raise too_large(limit)
    return body


async def _read_start(response: aiohttp.ClientResponse, result: FetchResult) -> tuple[bytes, bytes]:
    """What was received, and the decoded start of the body. That is empty if it cannot be decoded."""
    received, wanted = b"", _START_BYTES
    while True:
        while len(received) < wanted and (chunk := await response.content.readany()):
            received += chunk
        start = decode_start(FetchResult(result.status, result.headers, received), _START_BYTES)
        if len(start) == _START_BYTES or not wanted <= len(received) <= CODING_BLOCK:
            return received, start
        wanted = 2 * len(received)


async def _note_sent(_session: object, context: SimpleNamespace, _params: object) -> None:
    context.trace_request_ctx.on_sent()


def _plain(error: OSError) -> str:
    if isinstance(error, ssl.SSLError):
        return f"TLS failed ({error.reason}); if the site has no https, begin its URL with http://"
    return os.strerror(error.errno).lower() if error.errno else "the connection failed"
