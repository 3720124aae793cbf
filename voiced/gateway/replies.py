"""Reads a reply, up to a limit."""

import zlib
from dataclasses import dataclass

import httpx

MAX_BODY_BYTES = 5_000_000


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: httpx.Headers
    body: bytes
    idempotency_key: str | None = None

    @property
    def location(self) -> str | None:
        return str(self.headers.get("location", "")) or None if self.status in (301, 302, 303, 307, 308) else None


async def read_body(response: httpx.Response, limit: int) -> tuple[bytes, bool]:
    """At most `limit` bytes, and whether that was all. The connection is closed at the limit."""
    # httpx would inflate a chunk without limit, on the event loop.
    is_packed = response.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    body = bytearray()
    try:
        async for chunk in response.aiter_raw():
            body += inflater.decompress(chunk, limit + 1 - len(body)) if is_packed else chunk
            if max(len(body), response.num_bytes_downloaded) > limit:
                return bytes(body[:limit]), False
    finally:
        await response.aclose()
    return bytes(body), True
