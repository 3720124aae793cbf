"""What one task or sub-task may do: its sites, its budget, and the user's consent."""

import copy
import hashlib
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, nullcontext, suppress

import anyio
import httpx

from voiced.audit.actions import Action, HeldTooLongError
from voiced.audit.store import Store
from voiced.audit.trace import Trace
from voiced.brake import Activity, Brake
from voiced.config import Config, Site
from voiced.errors import OffPlanError, RefusedError
from voiced.gateway.addresses import WRITTEN_ADDRESS
from voiced.gateway.approvals import Approvals, Asker, Card
from voiced.gateway.consent import Consent
from voiced.gateway.grant import Grant, Purse, Share
from voiced.gateway.sites import SiteList

STOP_WINDOW_S = 3
# The same write within this time is taken for a retry, even from a new task or process.
SAME_WRITE_S = 3600

Review = Callable[[Card], Awaitable[None]]


class Permits:
    def __init__(
        self, brake: Brake, approvals: Approvals, store: Store, config: Config, trace: Trace, asker: Asker
    ) -> None:
        self.trace = trace
        self.consent = Consent(asker, brake, approvals, store, config)
        self.purse = Purse(config.budget.pages, config.budget.max_bytes)
        self.depth = 0
        self.plans = Activity(brake)
        self.question = ""
        self.review: Review | None = None  # raises to refuse an S2 or S3 action
        self.grant: Grant | None = None
        self.share: Share | None = None
        self._brake = brake
        self._store = store
        self._config = config

    def within(self, grant: Grant, share: Share, trace: Trace) -> "Permits":
        """The permits for a part of a plan."""
        part = copy.copy(self)
        part.grant = grant
        part.share = share
        part.trace = trace
        part.plans = Activity(self._brake)
        return part

    @property
    def is_spent(self) -> bool:
        return self.purse.bytes <= 0 or (not self.grant and self.purse.pages <= 0)

    @property
    def limits(self) -> dict[str, object]:
        pages = self.share.pages if self.share else self.purse.pages
        return {"pages_left": pages, "bytes_left": max(self.purse.bytes, 0)}

    async def sites(self) -> SiteList:
        """Those of the config, and those added with `voiced allow` before this task first asked."""
        if self.purse.sites is None:
            added = await anyio.to_thread.run_sync(self._store.allowed_hosts)
            sites = [*self._config.sites, *(Site(host=host, level=level) for host, level in added)]  # type: ignore[arg-type]
            self.purse.sites = SiteList(sites).with_addresses(self._config.search.sources)
        return self.purse.sites

    def take_question(self, question: str) -> None:
        self.question = question
        self.note_addresses(WRITTEN_ADDRESS.findall(question))

    def note_addresses(self, addresses: Iterable[str]) -> None:
        self.purse.addresses.update(addresses)

    def check_tool(self, name: str) -> None:
        if self.share and not self.share.allows_tool(name):
            raise OffPlanError(f"The plan did not give this sub-task the tool {name}.")

    def check_host(self, url: httpx.URL) -> None:
        if self.share and not self.share.allows_host(url):
            raise OffPlanError(f"The plan did not give this sub-task the host {url.host}.")

    def check_budget(self, *, is_new_page: bool) -> None:
        if self.purse.bytes <= 0 or (is_new_page and self.is_spent):
            raise RefusedError(f"The task has used up budget.{'max_bytes' if self.purse.bytes <= 0 else 'max_pages'}.")

    async def count_page(self, action: Action) -> None:
        if self.grant and self.share:
            await self.grant.draw(action, self.share)
        else:
            self.check_budget(is_new_page=True)
            self.purse.pages -= 1

    @asynccontextmanager
    async def cleared(self, action: Action, card: Card, content: Callable[[], bytes]) -> AsyncIterator[str | None]:
        """Enters once the action may go. An S3 action gets an idempotency key, and `content` tells it from others."""
        if self.review and card.level in ("S2", "S3"):
            with self.consent.waits:
                await self.review(card)
        if card.level == "S3":
            async with self._once(action, card, content()) as key:
                yield key
            return
        if card.level == "S2":
            plan = self.grant.answer_for(card) if self.grant else None
            await self.consent.for_read(action, card, plan, is_budgeted=self.grant is not None)
        else:
            action.approve("not_needed")
            self.consent.note_for_library(card)
        with self.grant.requests if self.grant and card.kind != "tool" else nullcontext():
            yield None

    @asynccontextmanager
    async def _once(self, action: Action, card: Card, content: bytes) -> AsyncIterator[str]:
        key = secrets.token_hex(8)
        digest = hashlib.sha256(content).hexdigest()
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
        with self.consent.waits:
            await self.consent.asker.tell("sending")
            with suppress(TimeoutError), self._brake.timeout(STOP_WINDOW_S):
                await anyio.sleep_forever()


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
