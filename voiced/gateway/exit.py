"""The one HTTP exit for tools. Each hop goes: site list, approval, rate wait, audit intent, gate, connect."""

import zlib
from dataclasses import dataclass
from typing import Any

import anyio
import httpx

from voiced.audit.actions import recorded
from voiced.brake import Brake
from voiced.config import Site
from voiced.errors import VoicedError
from voiced.gateway.permits import Approval, Decision, Permits
from voiced.gateway.sites import SiteList, host_of
from voiced.gateway.transport import GatedTransport

MAX_BODY_BYTES = 5_000_000
MAX_REDIRECTS = 5
_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; voiced)", "Accept": "*/*", "Accept-Encoding": "gzip"}


class RefusedError(VoicedError):
    """The request was not allowed, and did not leave."""


class FetchError(VoicedError):
    """The request was allowed, and failed."""


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: httpx.Headers
    body: bytes


class Exit:
    """It sends through a bare transport, so no cookies, stored credentials or hidden redirects come into play."""

    def __init__(self, brake: Brake, transport: GatedTransport, sites: SiteList, request_timeout_s: float) -> None:
        self.sites = sites
        self._brake, self._transport, self._timeout_s = brake, transport, request_timeout_s
        self._last_request_at: dict[str, float] = {}
        self._turns: dict[str, anyio.Lock] = {}

    async def get(self, permits: Permits, address: str) -> Reply:
        """Fetches a page from a listed site, checking each redirect afresh."""
        url = parse_url(address)
        for _ in range(MAX_REDIRECTS + 1):
            if (site := self.sites.find(url)) is None:
                raise RefusedError(
                    f"{host_of(url)} is not on the site list. To allow it, add it to `sites` in the config."
                )
            reply = await self._send(permits, site, "page", httpx.Request("GET", url, headers=_HEADERS))
            if reply.status not in (301, 302, 303, 307, 308) or "location" not in reply.headers:
                return reply
            url = parse_url(reply.headers["location"], base=url)
        raise FetchError(f"{address} redirects more than {MAX_REDIRECTS} times.")

    async def search(self, permits: Permits, service: Site, method: str, address: str, **content: Any) -> Reply:
        """Calls a search service. Redirects are not followed, since the request may carry a key."""
        request = httpx.Request(method, parse_url(address), **content)
        request.headers.update(_HEADERS)
        return await self._send(permits, service, "search", request)

    async def _send(self, permits: Permits, site: Site, kind: str, request: httpx.Request) -> Reply:
        host = host_of(request.url)
        if site.level == "S2":
            approval = Approval(host, site.name or host.removeprefix("www."), request.method, str(request.url), kind)
            if await permits.decide(approval) is not Decision.APPROVED:
                raise RefusedError(f"The user has not approved {host}. Do not try it again in this task.")
        await self._wait_for_rate(host, site.min_interval_s)
        with recorded(permits.trace, kind, method=request.method, url=str(request.url), level=site.level) as action:
            try:
                with self._brake.timeout(self._timeout_s):
                    response = await self._transport.handle_async_request(request)
                    action.outcome["http_status"] = response.status_code
                    body = await _read_body(response)
            except TimeoutError:
                raise FetchError(f"{host} did not finish answering in {self._timeout_s:g} s.") from None
            except (httpx.HTTPError, OSError, zlib.error) as error:
                route = " through the proxy" if self._transport.proxy_for(request.url) else ""
                raise FetchError(f"Cannot fetch from {host}{route}: {error or type(error).__name__}.") from error
            action.outcome["bytes"] = len(body)
        return Reply(str(request.url), response.status_code, response.headers, body)

    async def _wait_for_rate(self, host: str, interval_s: float) -> None:
        if interval_s:
            async with self._turns.setdefault(host, anyio.Lock()):
                await anyio.sleep_until(self._last_request_at.get(host, -interval_s) + interval_s)
                # Else requests that a hold had piled up would all leave together.
                await self._brake.gate()
                self._last_request_at[host] = anyio.current_time()


def parse_url(address: str, base: httpx.URL | None = None) -> httpx.URL:
    """An http(s) address, without credentials or fragment."""
    try:
        url = base.join(address.strip()) if base else httpx.URL(address.strip())
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url.copy_with(userinfo=b"", fragment=None)
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise RefusedError(f"{address[:200]!r} is not an http or https address.")


async def _read_body(response: httpx.Response) -> bytes:
    # httpx would inflate a chunk without limit, on the event loop.
    is_packed = response.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    body = bytearray()
    try:
        async for chunk in response.aiter_raw():
            body += inflater.decompress(chunk, MAX_BODY_BYTES + 1 - len(body)) if is_packed else chunk
            if max(len(body), response.num_bytes_downloaded) > MAX_BODY_BYTES:
                raise FetchError(f"The reply is larger than {MAX_BODY_BYTES // 10**6} MB.")
    finally:
        await response.aclose()
    return bytes(body)
