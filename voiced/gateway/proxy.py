"""Chooses the user's proxy for an address."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import getproxies

from voiced.errors import VoicedError
from voiced.networks import is_local


class Proxies:
    def __init__(self, settings: dict[str, str]) -> None:
        """`settings` maps "http", "https" and "all" to a proxy, and "no" to the bypass list."""
        self._proxies: dict[str, str] = {
            scheme: _usable(scheme, settings[scheme]) for scheme in ("http", "https", "all") if scheme in settings
        }
        self._bypass = settings.get("no", "").lower().replace(";", ",").replace(",", " ").split()

    @classmethod
    def from_environment(cls) -> "Proxies":
        return cls(getproxies())

    def choose(self, scheme: str, host: str, port: int) -> str | None:
        if is_local(host) or any(_covers(entry, host, port) for entry in self._bypass):
            return None
        return self._proxies.get(scheme) or self._proxies.get("all")


def shown(proxy: str) -> str:
    """Without its password."""
    parts = urlsplit(proxy)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def _usable(name: str, address: str) -> str:
    # GNOME exports socks://, and people leave out http://.
    address = address.strip().replace("socks://", "socks5://") if "://" in address else f"http://{address.strip()}"
    with suppress(ValueError):
        parts = urlsplit(address)
        if parts.scheme in ("http", "https", "socks5", "socks5h") and parts.hostname and parts.port != 0:
            return address
    # The address may hold a password, so it stays out of the message.
    raise VoicedError(
        f"{name.upper()}_PROXY is not a usable proxy. Write it as http://HOST:PORT or socks5://HOST:PORT."
    )


def _covers(entry: str, host: str, port: int) -> bool:
    """Bypass entries as curl reads them, which includes networks; the standard library's reader has none."""
    with suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    domain = entry.removesuffix(f":{port}").lstrip("*.").strip("[]")
    return entry == "*" or host == domain or host.endswith(f".{domain}")
