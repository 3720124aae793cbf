"""Web addresses, and the lookup of their hosts."""

import re
from collections.abc import Awaitable, Callable

import anyio
import httpx

from voiced.errors import RefusedError

Resolver = Callable[[str], Awaitable[list[str]]]

# In a sentence, an address ends before the punctuation that follows it.
WRITTEN_ADDRESS = re.compile(r"""https?://[!-~]+(?<![.,;:!?'")>])""")


async def system_resolver(host: str) -> list[str]:
    return list(dict.fromkeys(str(found[4][0]) for found in await anyio.getaddrinfo(host, None)))


def host_of(url: httpx.URL) -> str:
    """The host as it goes on the wire, so that every spelling of one host compares equal."""
    return url.raw_host.decode().lower().rstrip(".")


def parse_url(address: str, base: httpx.URL | None = None) -> httpx.URL:
    """An http(s) address, without credentials or fragment."""
    try:
        url = base.join(address.strip()) if base else httpx.URL(address.strip())
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url.copy_with(userinfo=b"", fragment=None)
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise RefusedError(f"{address[:200]!r} is not an http or https address.")
