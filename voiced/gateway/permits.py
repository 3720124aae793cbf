"""What one task may do: its sites, its budget, and the user's consent."""

import hashlib
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio

from voiced.audit.actions import Action, HeldTooLongError
from voiced.audit.store import Store
from voiced.audit.trace import Trace
from voiced.brake import Brake
from voiced.config import Config, Site
from voiced.errors import RefusedError
from voiced.gateway.approvals import Approvals, Asker, Card
from voiced.gateway.consent import Consent
from voiced.gateway.sites import SiteList

STOP_WINDOW_S = 3
# The same write within this time is taken for a retry, even from a new task or process.
SAME_WRITE_S = 3600


class Permits:
    def __init__(
        self, brake: Brake, approvals: Approvals, store: Store, config: Config, trace: Trace, asker: Asker
    ) -> None:
        self.trace, self.consent = trace, Consent(asker, brake, approvals, store, config)
        self.depth = 0
        self.bytes_left = config.budget.max_bytes
        self._brake, self._store, self._config = brake, store, config
        self._pages_left = config.budget.pages
        self._sites: SiteList | None = None

    @property
    def is_spent(self) -> bool:
        return self._pages_left <= 0 or self.bytes_left <= 0

    @property
    def limits(self) -> dict[str, object]:
        return {"pages_left": self._pages_left, "bytes_left": max(self.bytes_left, 0)}

    async def sites(self) -> SiteList:
        """Those of the config, and those added with `voiced allow` before this task first asked."""
        if self._sites is None:
            added = await anyio.to_thread.run_sync(self._store.allowed_hosts)
            self._sites = SiteList([*self._config.sites, *(Site(host=host, level=level) for host, level in added)])  # type: ignore[arg-type]
        return self._sites

    def check_budget(self, *, is_new_page: bool) -> None:
        if self.bytes_left <= 0 or (is_new_page and self._pages_left <= 0):
            raise RefusedError(f"The task has used up budget.{'max_bytes' if self.bytes_left <= 0 else 'max_pages'}.")

    def count_page(self) -> None:
        self.check_budget(is_new_page=True)
        self._pages_left -= 1

    @asynccontextmanager
    async def cleared(self, action: Action, card: Card, content: bytes = b"") -> AsyncIterator[str | None]:
        """Enters once the action may go. An S3 action gets its idempotency key."""
        if card.level == "S2":
            await self.consent.for_read(action, card)
        elif card.level != "S3":
            action.approve("not_needed")
        else:
            async with self._once(action, card, content) as key:
                yield key
            return
        yield None

    @asynccontextmanager
    async def _once(self, action: Action, card: Card, content: bytes) -> AsyncIterator[str]:
        key, digest = secrets.token_hex(8), hashlib.sha256(content).hexdigest()
        if outcome := await anyio.to_thread.run_sync(self._store.earlier_write, digest, SAME_WRITE_S):
            raise _repeated(outcome)
        await self.consent.for_write(action, card)
        await self._last_chance()
        action.outcome["idempotency_id"] = key
        try:
            if not await anyio.to_thread.run_sync(self._store.claim_write, key, digest, SAME_WRITE_S):
                raise _repeated("unknown")
            yield key
        except HeldTooLongError:
            await self.consent.asker.tell("dropped")
            raise
        finally:
            with anyio.CancelScope(shield=True):
                await anyio.to_thread.run_sync(self._store.settle_write, key, _outcome(action))

    async def _last_chance(self) -> None:
        self.consent.wait(+1)
        try:
            await self.consent.asker.tell("sending")
            with suppress(TimeoutError), self._brake.timeout(STOP_WINDOW_S):
                await anyio.sleep_forever()
        finally:
            self.consent.wait(-1)


def _outcome(action: Action) -> str | None:
    status = action.outcome.get("http_status")
    # A server that turned the request away has not acted on it. One that failed may have.
    if not action.sent or (isinstance(status, int) and 300 <= status < 500):
        return None
    return "sent" if isinstance(status, int) and status < 300 else "unknown"


def _repeated(outcome: str) -> RefusedError:
    what = "was already sent" if outcome == "sent" else "may already have been sent (outcome unknown)"
    return RefusedError(
        f"The very same thing {what} within the last {SAME_WRITE_S // 60} minutes. It is not sent twice."
    )
