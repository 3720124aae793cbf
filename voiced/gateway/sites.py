"""The site list: which hosts a tool may reach."""

from collections.abc import Sequence
from urllib.parse import urlsplit

import httpx

from voiced.config import Site
from voiced.errors import VoicedError


class SiteList:
    def __init__(self, sites: Sequence[Site]) -> None:
        # The most exact entry wins, wherever it stands in the list.
        self._patterns = sorted(
            ((*_split(site.host), site) for site in sites),
            key=lambda entry: ("*" in entry[0], -len(entry[0]), entry[1] is None),
        )

    def find(self, url: httpx.URL) -> Site | None:
        host, port = host_of(url), url.port or (443 if url.scheme == "https" else 80)
        for pattern, pattern_port, site in self._patterns:
            is_below = pattern == "*" or (pattern.startswith("*.") and f".{host}".endswith(pattern[1:]))
            if (host == pattern or is_below) and pattern_port in (None, port):
                return site
        return None

    def domains(self) -> list[str]:
        """The domains to which a search should keep; none if every host is listed."""
        patterns = dict.fromkeys(pattern for pattern, _, _ in self._patterns)
        return [] if "*" in patterns else [pattern.removeprefix("*.") for pattern in patterns]


def host_of(url: httpx.URL) -> str:
    """The host as it goes on the wire, so that every spelling of one host compares equal."""
    return url.raw_host.decode().lower().rstrip(".")


def _split(pattern: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(f"//{pattern}")
        wildcard, star, host = (parts.hostname or "").rpartition("*.")
        return wildcard + star + (host if host == "*" else host_of(httpx.URL(scheme="http", host=host))), parts.port
    except (ValueError, httpx.InvalidURL) as error:
        raise VoicedError(f'"{pattern}" is not a host ({error}). Write it like www.gov.cn or "*.gov.cn".') from error
