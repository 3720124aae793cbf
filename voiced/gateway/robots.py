"""robots.txt, by RFC 9309."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal

import anyio
import httpx
from protego import Protego

from voiced.errors import FetchError, RefusedError
from voiced.gateway.replies import Reply

AGENT = "voiced"
MAX_BYTES = 512 * 1024  # the rest of a longer file is ignored
_FRESH_S = 24 * 3600
_FAILURE_FRESH_S = 60


@dataclass
class _Entry:
    rules: Protego | None = None  # None: the file could not be had, which forbids everything
    problem: str = ""
    fresh_until: float = float("-inf")
    reading: anyio.Lock = field(default_factory=lambda: anyio.Lock(fast_acquire=True))


class Robots:
    def __init__(self) -> None:
        self._entries: dict[httpx.URL, _Entry] = {}

    def verdict(self, url: httpx.URL) -> Literal["allowed", "disallowed"] | None:
        """From the cache alone."""
        entry = self._entries.get(_file_for(url))
        if entry is None or entry.fresh_until < anyio.current_time():
            return None
        return "allowed" if entry.rules and entry.rules.can_fetch(str(url), AGENT) else "disallowed"

    async def check(self, url: httpx.URL, fetch: Callable[[httpx.URL], Awaitable[Reply]]) -> None:
        entry = self._entries.setdefault(_file_for(url), _Entry())
        async with entry.reading:
            if entry.fresh_until < anyio.current_time():
                entry.rules, entry.problem = await _read(fetch, _file_for(url))
                entry.fresh_until = anyio.current_time() + (_FRESH_S if entry.rules else _FAILURE_FRESH_S)
        self.check_cached(url)

    def check_cached(self, url: httpx.URL) -> None:
        if self.verdict(url) != "disallowed":
            return
        if (entry := self._entries[_file_for(url)]).rules is None:
            raise FetchError(f"The robots.txt of {url.host} cannot be read, so the site is left alone. {entry.problem}")
        raise RefusedError(f"The robots.txt of {url.host} forbids {url.path}.")


def _file_for(url: httpx.URL) -> httpx.URL:
    return url.copy_with(raw_path=b"/robots.txt")


async def _read(fetch: Callable[[httpx.URL], Awaitable[Reply]], file: httpx.URL) -> tuple[Protego | None, str]:
    try:
        reply = await fetch(file)
    except FetchError as error:
        return None, str(error)
    if reply.status >= 500 or reply.status == 429:
        return None, f"It answered HTTP {reply.status}."
    text = reply.body.decode("utf-8-sig", "replace") if reply.status < 300 else ""
    return await anyio.to_thread.run_sync(Protego.parse, text, abandon_on_cancel=True), ""
