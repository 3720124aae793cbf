"""The plan gate: one question for a whole plan, and the budget that its answer carries."""

import math
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import cast

import anyio
import httpx

from voiced.audit.actions import Action
from voiced.brake import Activity, Brake
from voiced.config import Budget
from voiced.errors import RefusedError
from voiced.gateway.addresses import parse_url
from voiced.gateway.approvals import Answer, Card, Impact
from voiced.gateway.consent import Consent
from voiced.gateway.rules import Boundary
from voiced.gateway.sites import SiteList

MAX_PLANNED_PAGES = 500  # for all the plans of one task
USUAL_REQUEST_S = 1
_MORE_PAGES = 5


@dataclass
class Purse:
    """What a task and all its sub-tasks draw on."""

    pages: int
    bytes: int
    planned_pages: int = 0  # given to plans so far
    addresses: set[str] = field(default_factory=set)  # those that a question, a search or a page gave
    sites: SiteList | None = None


@dataclass(eq=False)
class Share:
    """A sub-task's part of a plan. It can have nothing that its parent lacks. None is no limit of its own."""

    pages: int
    tools: Sequence[str] | None = None
    hosts: SiteList | None = None
    parent: "Share | None" = None

    @property
    def line(self) -> list["Share"]:
        return [self, *(self.parent.line if self.parent else ())]

    def allows_tool(self, name: str) -> bool:
        return all(share.tools is None or name in share.tools for share in self.line)

    def allows_host(self, url: httpx.URL) -> bool:
        return all(share.hosts is None or share.hosts.find(url) for share in self.line)


class Grant:
    def __init__(self, brake: Brake, consent: Consent, purse: Purse, budget: Budget, impact: Sequence[Impact]) -> None:
        self.seconds = 0.0
        self._brake = brake
        self._consent = consent
        self._purse = purse
        self._budget = budget
        self._impact = tuple(dict.fromkeys(impact))
        self._answer: Answer | None = None
        self._card: Card | None = None
        self.requests = Activity(brake)  # only time spent on requests counts
        self._is_overdue = False
        self._one_question = anyio.Lock()
        self._renewed = anyio.Event()

    @asynccontextmanager
    async def approved(self, action: Action, pages: int, depth: int) -> AsyncIterator[Share]:
        """Enters once the user has agreed to the plan that the tool call `action` proposes."""
        asked = tuple(line for line in self._impact if line.level in ("S2", "S3"))
        self._card = Card(
            action_id=action.id,
            level="S2",
            kind="plan",
            method="PLAN",
            url=f"plan:{action.details['tool']}",
            host=" ".join(line.target for line in asked or self._impact),
            name="",
            parameters=cast(dict[str, object], action.details["arguments"] or {}),
            tool=str(action.details["tool"]),
            boundary=Boundary("S2", tuple(line.target for line in self._impact), "public", True, None),
            depth=depth,
            impact=asked or self._impact,
        )
        await self._add(action, share := Share(0), pages, pages, is_more=False)
        async with anyio.create_task_group() as group:
            group.start_soon(self._keep_time)
            yield share
            group.cancel_scope.cancel()

    def answer_for(self, card: Card) -> Answer | None:
        """The plan's approval, if it covers this read. A wildcard covers no address that a model made up."""
        targets = [line.target for line in self._impact if line.level == "S2"]
        if card.kind == "tool":
            return self._answer if card.host in targets else None
        hosts = SiteList.of(target for target in targets if not (card.is_composed and "*" in target))
        return self._answer if hosts.find(parse_url(card.url)) else None

    async def reserve(self, action: Action, share: Share, pages: int) -> None:
        """Makes sure of that many more pages, and of time for them. Beyond what was shown, the user is asked again."""
        async with self._one_question:
            lacking = max(pages - min(part.pages for part in share.line), 0)
            if lacking or self._is_overdue:
                await self._add(action, share, pages if self._is_overdue else lacking, lacking, is_more=True)

    async def draw(self, action: Action, share: Share) -> None:
        while self._is_overdue or min(part.pages for part in share.line) <= 0:
            await self.reserve(action, share, max(share.pages, _MORE_PAGES))
        for part in share.line:
            part.pages -= 1

    async def _add(self, action: Action, share: Share, pages: int, added: int, *, is_more: bool) -> None:
        """Gives time for `pages`, of which `added` are new."""
        assert self._card
        total = self._purse.planned_pages + added
        if total > MAX_PLANNED_PAGES:
            raise RefusedError(f"The plans of one task may read {MAX_PLANNED_PAGES} pages in all.")
        interval_s = max((line.interval_s for line in self._impact), default=0)
        seconds = math.ceil((pages + 1) * (interval_s + USUAL_REQUEST_S))
        # Trusted sites need no question, unless the user has set a limit of their own.
        if any(line.level in ("S2", "S3") for line in self._impact) or total > (self._budget.max_pages or total):
            card = replace(self._card, action_id=action.id, pages=pages, expected_s=seconds, is_crawl=is_more)
            answer = await self._consent.for_plan(action, card)
            self._answer = self._answer or answer
        self._purse.planned_pages += added
        self._purse.bytes += added * (self._budget.max_bytes // self._budget.pages)
        for part in share.line:
            part.pages += added
        self.seconds += seconds
        self._is_overdue = False
        self._renewed.set()

    async def _keep_time(self) -> None:
        used_s = 0.0
        while True:
            while used_s < self.seconds:
                due_s = self.seconds - used_s
                used_s = self.seconds
                with suppress(TimeoutError), self._brake.timeout(due_s, self._is_excused):
                    await anyio.sleep_forever()
            self._is_overdue = True
            self._renewed = anyio.Event()
            await self._renewed.wait()

    def _is_excused(self) -> bool:
        return not self.requests or bool(self._consent.waits)
