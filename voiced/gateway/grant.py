"""The plan gate: one question for a whole plan, and the budget that its answer carries."""

import math
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import cast

import anyio

from voiced.brake import Activity, Brake
from voiced.config import Budget
from voiced.errors import RefusedError
from voiced.gateway.actions import Action
from voiced.gateway.addresses import parse_url
from voiced.gateway.approvals import Answer, Card, Impact
from voiced.gateway.budget import Allowance, TaskBudget
from voiced.gateway.consent import Consent
from voiced.gateway.rules import Boundary
from voiced.gateway.sites import SiteList

MAX_PLANNED_PAGES = 500  # for all the plans of one task
USUAL_REQUEST_S = 1
_MORE_PAGES = 5


class Grant:
    def __init__(
        self, brake: Brake, consent: Consent, budget: TaskBudget, limits: Budget, impact: Sequence[Impact]
    ) -> None:
        self.seconds = 0.0
        self._brake = brake
        self._consent = consent
        self._budget = budget
        self._limits = limits
        self._impact = tuple(dict.fromkeys(impact))
        self._answer: Answer | None = None
        self._card: Card | None = None
        self.requests = Activity(brake)  # only time spent on requests counts
        self._is_overdue = False
        self._one_question = anyio.Lock()
        self._renewed = anyio.Event()

    @asynccontextmanager
    async def approved(self, action: Action, pages: int, depth: int) -> AsyncIterator[Allowance]:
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
        allowance = Allowance(0)
        await self._add(action, allowance, pages, pages, is_more=False)
        async with anyio.create_task_group() as group:
            group.start_soon(self._keep_time)
            yield allowance
            group.cancel_scope.cancel()

    def answer_for(self, card: Card) -> Answer | None:
        """The plan's approval, if it covers this read. A wildcard covers no address that a model made up."""
        if card.may_carry_data:
            return None
        targets = [line.target for line in self._impact if line.level == "S2"]
        if card.kind == "tool":
            return self._answer if card.host in targets else None
        hosts = SiteList.of(target for target in targets if not (card.is_composed and "*" in target))
        return self._answer if hosts.find(parse_url(card.url)) else None

    async def reserve(self, action: Action, allowance: Allowance, pages: int) -> None:
        """Makes sure of that many more pages, and of time for them. Beyond what was shown, the user is asked again."""
        async with self._one_question:
            lacking = max(pages - allowance.pages_left, 0)
            if lacking or self._is_overdue:
                await self._add(action, allowance, pages if self._is_overdue else lacking, lacking, is_more=True)

    async def ensure_page(self, action: Action, allowance: Allowance) -> None:
        while self._is_overdue or allowance.pages_left <= 0:
            await self.reserve(action, allowance, max(allowance.pages, _MORE_PAGES))

    async def _add(self, action: Action, allowance: Allowance, pages: int, added: int, *, is_more: bool) -> None:
        """Gives time for `pages`, of which `added` are new."""
        assert self._card
        total = self._budget.planned_pages + added
        if total > MAX_PLANNED_PAGES:
            raise RefusedError(f"The plans of one task may read {MAX_PLANNED_PAGES} pages in all.")
        interval_s = max((line.interval_s for line in self._impact), default=0)
        seconds = math.ceil((pages + 1) * (interval_s + USUAL_REQUEST_S))
        # Trusted sites need no question, unless the user has set a limit of their own.
        if any(line.level in ("S2", "S3") for line in self._impact) or total > (self._limits.max_pages or total):
            card = replace(self._card, action_id=action.id, pages=pages, expected_s=seconds, is_crawl=is_more)
            answer = await self._consent.for_plan(action, card)
            self._answer = self._answer or answer
        self._budget.planned_pages += added
        self._budget.bytes_left += added * (self._limits.max_bytes // self._limits.pages)
        allowance.add_pages(added)
        self.seconds += seconds
        self._is_overdue = False
        self._renewed.set()

    async def _keep_time(self) -> None:
        used_s = 0.0
        while True:
            while used_s < self.seconds:
                due_s = self.seconds - used_s
                used_s = self.seconds
                await self._brake.sleep(due_s, self._is_excused)
            self._is_overdue = True
            self._renewed = anyio.Event()
            await self._renewed.wait()

    def _is_excused(self) -> bool:
        return self._consent.waits.is_going_on or not self.requests.is_going_on
