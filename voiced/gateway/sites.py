"""The site list: which hosts a tool may reach."""

import functools
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

import httpx

from voiced.config import Site
from voiced.errors import VoicedError
from voiced.gateway.addresses import host_of, parse_url
from voiced.networks import is_local


class SiteList:
    def __init__(self, sites: Sequence[Site]) -> None:
        self.sites = list(sites)
        # The most exact entry wins, wherever it stands in the list.
        self._patterns = sorted(
            ((*_split(site.host), site) for site in sites),
            key=lambda entry: ("*" in entry[0], -len(entry[0]), entry[1] is None),
        )

    @classmethod
    def of(cls, patterns: Iterable[str]) -> "SiteList":
        return cls([Site.model_construct(host=pattern) for pattern in patterns])

    @property
    def patterns(self) -> list[str]:
        return [site.host for site in self.sites]

    def with_addresses(self, addresses: Iterable[str]) -> "SiteList":
        """This list, and at S2 the host of each address that it does not reach yet."""
        urls = map(parse_url, addresses)
        added = [Site(host=url.netloc.decode()) for url in urls if not self.listing(url)]
        return SiteList([*self.sites, *added])

    def listing(self, url: httpx.URL) -> Site | None:
        """As `find`, but a wildcard stands for public sites, and must not open the user's own network."""
        site = self.find(url)
        return None if site and "*" in site.host and is_local(host_of(url)) else site

    def find(self, url: httpx.URL) -> Site | None:
        host = host_of(url)
        port = url.port or (443 if url.scheme == "https" else 80)
        for pattern, pattern_port, site in self._patterns:
            is_below = pattern == "*" or (pattern.startswith("*.") and f".{host}".endswith(pattern[1:]))
            if (host == pattern or is_below) and pattern_port in (None, port):
                return site
        return None

    def domains(self) -> list[str]:
        """The domains to which a search should keep; none if every host is listed."""
        patterns = dict.fromkeys(pattern for pattern, _, _ in self._patterns)
        return [] if "*" in patterns else [pattern.removeprefix("*.") for pattern in patterns]


def canonical(pattern: str) -> str:
    host, port = _split(pattern)
    return (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")


@functools.lru_cache(256)
def _split(pattern: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(f"//{pattern}")
        wildcard, star, host = (parts.hostname or "").rpartition("*.")
        return wildcard + star + (host if host == "*" else host_of(httpx.URL(scheme="http", host=host))), parts.port
    except (ValueError, httpx.InvalidURL) as error:
        raise VoicedError(f'"{pattern}" is not a host ({error}). Write it like www.gov.cn or "*.gov.cn".') from error
