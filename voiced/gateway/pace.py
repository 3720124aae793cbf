"""How fast requests may go to one host."""

import email.utils
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import anyio

from voiced.errors import RefusedError

AT_ONCE = 2
MAX_RETRY_WAIT_S = 10


class Pace:
    def __init__(self, host: str) -> None:
        self._host = host
        self._slots = anyio.Semaphore(AT_ONCE, fast_acquire=True)
        self._turn = anyio.Semaphore(1, fast_acquire=True)
        self._sent_at = float("-inf")
        self._asked_until = float("-inf")

    def wait_s(self, interval_s: float) -> float:
        return max(self._sent_at + interval_s, self._asked_until, now := anyio.current_time()) - now

    @property
    def is_closed(self) -> bool:
        return self._asked_until - anyio.current_time() > MAX_RETRY_WAIT_S

    def back_off(self, retry_after: str) -> None:
        self._asked_until = max(self._asked_until, anyio.current_time() + _seconds(retry_after))

    @asynccontextmanager
    async def turn(self, interval_s: float) -> AsyncIterator[Callable[[], None]]:
        """Yields what to call as the request leaves. The interval counts from then, so a hold bunches nothing up."""
        has_turn = True

        def pass_on() -> None:
            nonlocal has_turn
            if has_turn:
                has_turn = False
                self._sent_at = anyio.current_time()
                self._turn.release()

        async with self._slots:
            await self._turn.acquire()
            try:
                while wait_s := self.wait_s(interval_s):
                    if self.is_closed:
                        raise RefusedError(f"{self._host} asked to be left alone for another {wait_s:.0f} s.")
                    await anyio.sleep(wait_s)
                yield pass_on
            finally:
                if has_turn:
                    has_turn = False
                    self._turn.release()


def _seconds(retry_after: str) -> float:
    """The header holds seconds or a date. An absurd one must not shut a site out for good."""
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        is_number = retry_after.strip().isdecimal()
        seconds = (
            float(retry_after)
            if is_number
            else email.utils.parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    return min(seconds, 86_400)
