"""Transports for httpx and httpx2 that pass the gate before they connect and before every write.

A request hook would be too early: DNS, TCP and TLS come after it, and the body is a later write than the headers.
"""

import functools
import ssl
from contextlib import suppress
from typing import Any

import anyio
import httpx
import httpx2

from voiced.audit.actions import current_action
from voiced.brake import Brake
from voiced.errors import BoundaryError
from voiced.gateway.addresses import Resolver, is_public, system_resolver
from voiced.gateway.proxy import Proxies

_NEXT_ADDRESS_S = 3


class _GatedStream:
    def __init__(self, stream: Any, brake: Brake) -> None:
        self._stream = stream
        self._brake = brake
        self.read = stream.read
        self.aclose = stream.aclose
        self.get_extra_info = stream.get_extra_info

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if buffer:
            await (action := current_action()).gate(self._brake)
            action.note_departure()
            # From anyio 4.17, nothing yields between here and the socket.
            await self._stream.write(buffer, timeout)

    async def start_tls(self, *args: Any, **kwargs: Any) -> "_GatedStream":
        try:
            await current_action().gate(self._brake)
            return _GatedStream(await self._stream.start_tls(*args, **kwargs), self._brake)
        except BaseException:
            # httpcore leaves the socket open when a handshake is cancelled.
            await self._stream.aclose()
            raise


class _GatedBackend:
    def __init__(self, backend: Any, brake: Brake, resolve: Resolver | None) -> None:
        """Without `resolve`, the host is a proxy, which looks names up itself."""
        self._backend = backend
        self._brake = brake
        self._resolve = resolve
        self.sleep = backend.sleep

    async def connect_tcp(self, host: str, *args: Any, **kwargs: Any) -> _GatedStream:
        action = current_action()
        addresses = [host]
        if self._resolve and not action.may_be_private:
            await action.gate(self._brake)
            # Connecting to the very addresses that were checked leaves a second lookup no chance to differ.
            addresses = sorted(await self._resolve(host), key=lambda address: ":" in address)
            if private := [address for address in addresses if not is_public(address)]:
                raise BoundaryError(f"{host} is a public name, but leads to the private address {private[0]}.")
        for address in addresses[:-1]:
            with suppress(Exception), anyio.move_on_after(_NEXT_ADDRESS_S):
                return await self._connect(address, *args, **kwargs)
        return await self._connect(addresses[-1], *args, **kwargs)

    async def _connect(self, *args: Any, **kwargs: Any) -> _GatedStream:
        await current_action().gate(self._brake)
        return _GatedStream(await self._backend.connect_tcp(*args, **kwargs), self._brake)


@functools.cache
def _tls_context(only_p256: bool) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if only_p256:
        context.set_ecdh_curve("prime256v1")
    return context


class _Gated:
    """Keeps one of the library's own transports for each proxy."""

    library: Any

    def __init__(self, brake: Brake, proxies: Proxies, resolve: Resolver = system_resolver) -> None:
        self._brake = brake
        self._proxies = proxies
        self._resolve = resolve
        self._routes: dict[tuple[str | None, bool], Any] = {}
        self._needs_p256: set[str] = set()
        # The first route reads certificates and imports modules, which no request should spend the event loop on.
        self._route(None, only_p256=False)

    def proxy_for(self, url: Any) -> str | None:
        return self._proxies.choose(url.scheme, url.host, url.port or (443 if url.scheme == "https" else 80))

    async def handle_async_request(self, request: Any) -> Any:
        route = self._route(self.proxy_for(request.url), only_p256=request.url.host in self._needs_p256)
        try:
            return await route.handle_async_request(request)
        except self.library.ConnectError as error:
            # Some provincial sites garble their key share on every other curve. The one retry then gets through.
            if "BAD_ECPOINT" in str(error):
                self._needs_p256.add(request.url.host)
            raise

    def _route(self, proxy: str | None, *, only_p256: bool) -> Any:
        if (proxy, only_p256) not in self._routes:
            route = self.library.AsyncHTTPTransport(verify=_tls_context(only_p256), proxy=proxy)
            # Neither library takes a network backend at this level.
            pool = route._pool
            pool._network_backend = _GatedBackend(pool._network_backend, self._brake, None if proxy else self._resolve)
            self._routes[proxy, only_p256] = route
        return self._routes[proxy, only_p256]

    async def aclose(self) -> None:
        for route in self._routes.values():
            await route.aclose()


class GatedTransport(_Gated, httpx.AsyncBaseTransport):
    library = httpx


class GatedTransport2(_Gated, httpx2.AsyncBaseTransport):
    library = httpx2
