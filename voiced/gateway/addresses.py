"""Which addresses are on the public internet."""

import ipaddress
import re
from collections.abc import Awaitable, Callable

import anyio
import httpx

from voiced.errors import RefusedError

Resolver = Callable[[str], Awaitable[list[str]]]

# In a sentence, an address ends before the punctuation that follows it.
WRITTEN_ADDRESS = re.compile(r"""https?://[!-~]+(?<![.,;:!?'")>])""")

# Proxies that answer DNS themselves (Clash, sing-box) hand these out for public names.
_FAKE = [ipaddress.ip_network(network) for network in ("198.18.0.0/15", "fc00::/18", "fdfe:dcba:9876::/64")]
_LOCAL_DOMAINS = ("local", "lan", "localhost", "localdomain", "home", "internal", "arpa")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


async def system_resolver(host: str) -> list[str]:
    return list(dict.fromkeys(str(found[4][0]) for found in await anyio.getaddrinfo(host, None)))


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address) and (parsed.ipv4_mapped or parsed in _NAT64):
        parsed = ipaddress.IPv4Address(parsed.packed[-4:])
    return (parsed.is_global and not parsed.is_multicast) or any(parsed in network for network in _FAKE)


def is_local(host: str) -> bool:
    """Whether the name itself says that the host is on the user's own network."""
    try:
        return not is_public(host)
    except ValueError:
        # No public name ends in a number, but resolvers read 127.1 and 0x7f.0x1 as addresses.
        last = host.rpartition(".")[2]
        return "." not in host or last[:1].isdigit() or last in _LOCAL_DOMAINS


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
