"""Transports for httpx and httpx2 that pass the gate before they connect and before every write.

A request hook would be too early: DNS, TCP and TLS come after it, and the body is a later write than the headers.
So the gate sits in the network backend of httpcore's connection pool, which httpx's own transport does not expose.
"""

import functools
import importlib
import ipaddress
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx
import httpx2

from voiced.errors import BoundaryError
from voiced.gateway.actions import current_action
from voiced.gateway.addresses import Resolver, host_of, system_resolver
from voiced.gateway.proxy import Proxies, shown
from voiced.networks import is_public

NEXT_ADDRESS_S = 3
_LOOKUP_S = 3
_MAX_CONNECTIONS = 100
_MAX_IDLE_CONNECTIONS = 20
_KEEP_ALIVE_S = 5


class _GatedStream:
    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.read = stream.read
        self.aclose = stream.aclose
        self.get_extra_info = stream.get_extra_info

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if buffer:
            action = current_action()
            await action.gate()
            action.note_departure()
            # From anyio 4.17, nothing yields between here and the socket.
            await self._stream.write(buffer, timeout)

    async def start_tls(self, *args: Any, **kwargs: Any) -> "_GatedStream":
        try:
            await current_action().gate()
            return _GatedStream(await self._stream.start_tls(*args, **kwargs))
        except BaseException:
            # httpcore leaves the socket open when a handshake is cancelled.
            await self._stream.aclose()
            raise


class _GatedBackend:
    def __init__(self, httpcore: Any, resolve: Resolver | None) -> None:
        """Without `resolve`, the host is a proxy, which looks names up itself."""
        self._backend = httpcore.AnyIOBackend()
        self._failures = (TimeoutError, httpcore.ConnectError, httpcore.ConnectTimeout)
        self._resolve = resolve
        self.sleep = self._backend.sleep

    async def connect_tcp(self, host: str, *args: Any, **kwargs: Any) -> _GatedStream:
        action = current_action()
        *others, last = await self._addresses(host)
        for address in others:
            await action.gate()
            with suppress(*self._failures), action.brake.timeout(NEXT_ADDRESS_S):
                return _GatedStream(await self._backend.connect_tcp(address, *args, **kwargs))
        await action.gate()
        return _GatedStream(await self._backend.connect_tcp(last, *args, **kwargs))

    async def _addresses(self, host: str) -> list[str]:
        """Connecting to the very addresses that were checked leaves a second lookup no chance to differ."""
        action = current_action()
        if self._resolve is None or action.may_be_private:
            return [host]
        await action.gate()
        addresses = sorted(await self._resolve(host), key=lambda address: ":" in address)
        if private := [address for address in addresses if not is_public(address)]:
            raise BoundaryError(f"{host} is a public name, but leads to the private address {private[0]}.")
        return addresses


def _is_own(address: str, scheme: str) -> bool:
    """Resolvers block a public service by giving it the null or the loopback address, and then it needs the proxy."""
    parsed = ipaddress.ip_address(address)
    return not (is_public(address) or parsed.is_unspecified or (parsed.is_loopback and scheme == "https"))


@functools.cache
def _tls_context(only_p256: bool) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if only_p256:
        context.set_ecdh_curve("prime256v1")
    return context


@contextmanager
def _as_errors_of(library: Any) -> Iterator[None]:
    """httpx has an error of the same name for each of httpcore's."""
    try:
        yield
    except Exception as error:
        kind = type(error)
        if not kind.__module__.startswith("httpcore"):
            raise
        raise getattr(library, kind.__name__, library.TransportError)(str(error)) from error


class _Body(httpx.AsyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, response: Any, library: Any) -> None:
        self._response = response
        self._library = library

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with _as_errors_of(self._library):
            async for chunk in self._response.stream:
                yield chunk

    async def aclose(self) -> None:
        await self._response.aclose()


class _Gated:
    """Keeps a connection pool for each proxy. A request must be made within a `gated_action`."""

    library: Any
    httpcore_name: str

    def __init__(self, proxies: Proxies, resolve: Resolver = system_resolver) -> None:
        self._httpcore: Any = importlib.import_module(self.httpcore_name)
        self._proxies = proxies
        self._resolve = resolve
        self._pools: dict[tuple[str | None, bool], Any] = {}
        self._needs_p256: set[str] = set()
        self._is_own_by_host: dict[str, bool] = {}
        # The first pool reads certificates, which no request should spend the event loop on.
        self._pool(None, only_p256=False)

    def proxy_for(self, url: Any) -> str | None:
        if self._is_own_by_host.get(host_of(url)):
            return None
        return self._proxies.choose(
            url.scheme, url.host.rstrip("."), url.port or (443 if url.scheme == "https" else 80)
        )

    async def handle_async_request(self, request: Any) -> Any:
        action = current_action()
        if action.may_be_private and self.proxy_for(request.url):
            await self._find_out_whether_own(request.url)
        proxy = self.proxy_for(request.url)
        action.proxy = proxy and shown(proxy)
        pool = self._pool(proxy, only_p256=request.url.host in self._needs_p256)
        outgoing = self._httpcore.Request(
            request.method,
            self._url(request.url),
            headers=request.headers.raw,
            content=request.stream,
            extensions=request.extensions,
        )
        try:
            with _as_errors_of(self.library):
                response = await pool.handle_async_request(outgoing)
        except self.library.ConnectError as error:
            # Some provincial sites garble their key share on every other curve. The one retry then gets through.
            if "BAD_ECPOINT" in str(error):
                self._needs_p256.add(request.url.host)
            raise
        body = _Body(response, self.library)
        return self.library.Response(
            response.status, headers=response.headers, stream=body, extensions=response.extensions
        )

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()

    async def _find_out_whether_own(self, url: Any) -> None:
        """A server of the user's may have a public name and a private address. An unknown name is left to the proxy."""
        host = host_of(url)
        if host in self._is_own_by_host:
            return
        action = current_action()
        await action.gate()
        with suppress(OSError), action.brake.timeout(_LOOKUP_S):
            addresses = await self._resolve(host)
            self._is_own_by_host[host] = any(_is_own(address, url.scheme) for address in addresses)

    def _pool(self, proxy: str | None, *, only_p256: bool) -> Any:
        if (proxy, only_p256) not in self._pools:
            self._pools[proxy, only_p256] = self._httpcore.AsyncConnectionPool(
                ssl_context=_tls_context(only_p256),
                proxy=self._proxy(proxy) if proxy else None,
                max_connections=_MAX_CONNECTIONS,
                max_keepalive_connections=_MAX_IDLE_CONNECTIONS,
                keepalive_expiry=_KEEP_ALIVE_S,
                network_backend=_GatedBackend(self._httpcore, None if proxy else self._resolve),
            )
        return self._pools[proxy, only_p256]

    def _proxy(self, address: str) -> Any:
        proxy = self.library.Proxy(address)
        return self._httpcore.Proxy(self._url(proxy.url), auth=proxy.raw_auth)

    def _url(self, url: Any) -> Any:
        return self._httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)


class GatedTransport(_Gated, httpx.AsyncBaseTransport):
    library = httpx
    httpcore_name = "httpcore"


class GatedTransport2(_Gated, httpx2.AsyncBaseTransport):
    """For openai and mcp, which are built on httpx2."""

    library = httpx2
    httpcore_name = "httpcore2"
