"""Takes an action through the approval that its level calls for."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext

from voiced.audit.store import Store
from voiced.gateway.actions import Action
from voiced.gateway.approvals import Card
from voiced.gateway.permits import Permits
from voiced.gateway.writes import write_once

Reviewer = Callable[[Card], Awaitable[None]]  # raises to refuse an S2 or S3 action


class Approver:
    def __init__(self, store: Store, reviewer: Reviewer | None) -> None:
        self._store = store
        self._reviewer = reviewer

    @asynccontextmanager
    async def approved(self, permits: Permits, action: Action, card: Card, content: bytes) -> AsyncIterator[str | None]:
        """Enters once the action may go. An S3 action gets an idempotency key, and `content` tells it from others."""
        consent = permits.consent
        grant = permits.grant
        if self._reviewer and card.level in ("S2", "S3"):
            with consent.waits:
                await self._reviewer(card)
        if card.level == "S3":
            async with write_once(self._store, consent, action, card, content) as key:
                yield key
            return
        if card.level == "S2":
            plan = grant.answer_for(card) if grant else None
            await consent.for_read(action, card, plan, is_budgeted=grant is not None)
        else:
            action.approve("not_needed")
            consent.note_for_library(card)
        with grant.requests if grant and card.kind != "tool" else nullcontext():
            yield None
