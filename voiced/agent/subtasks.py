"""Runs the sub-tasks of an approved plan side by side. Each has a child of its parent's token, and fails alone."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

import anyio

from voiced.agent.rounds import AgentRuntime
from voiced.agent.turn import Output, Step, Turn
from voiced.audit.log import AuditError
from voiced.brake import Activity, Brake
from voiced.errors import VoicedError
from voiced.gateway.actions import current_action
from voiced.gateway.approvals import Impact
from voiced.gateway.budget import Allowance
from voiced.gateway.grant import Grant
from voiced.gateway.sites import SiteList


@dataclass(eq=False)
class Subtask:
    title: str
    work: Callable[[Turn], Awaitable[object]]  # raises VoicedError to fail
    tools: Sequence[str]
    pages: int
    hosts: Sequence[str] | None = None
    needs: Sequence["Subtask"] = ()
    result: object = None
    error: VoicedError | None = None
    step: Step = field(init=False)
    ended: anyio.Event = field(default_factory=anyio.Event)


class Executors:
    def __init__(self, brake: Brake, turn: Turn, grant: Grant, allowance: Allowance, at_once: int) -> None:
        self._brake = brake
        self._turn = turn
        self._grant = grant
        self._allowance = allowance
        self._slots = anyio.Semaphore(at_once)

    @property
    def pages_left(self) -> int:
        return self._allowance.pages

    async def reserve(self, pages: int) -> None:
        await self._grant.reserve(current_action(), self._allowance, pages)

    async def run(self, subtasks: Sequence[Subtask]) -> None:
        turns = list(map(self._begin, subtasks))
        async with anyio.create_task_group() as group:
            for subtask, turn in zip(subtasks, turns, strict=True):
                group.start_soon(self._execute, subtask, turn)

    def _begin(self, subtask: Subtask) -> Turn:
        parent = self._turn
        trace = self._turn.permits.trace.child()
        hosts = None if subtask.hosts is None else SiteList.of(subtask.hosts)
        allowance = Allowance(subtask.pages, subtask.tools, hosts, self._allowance)
        permits = replace(parent.permits, trace=trace, allowance=allowance, grant=self._grant)
        step = Step(trace.task_id, subtask.title[:100], parent.token.child())
        subtask.step = step
        parent.steps.append(step)
        trace.record("step", status=step.status, text=step.title, parent_id=parent.permits.trace.task_id)
        return replace(
            parent,
            question=subtask.title,
            token=step.token,
            permits=permits,
            output=Output(),
            planning=Activity(self._brake),
            parent=parent,
            steps=step.steps,
        )

    async def _execute(self, subtask: Subtask, turn: Turn) -> None:
        step = subtask.step
        try:
            with step.token.scope():
                for needed in subtask.needs:
                    await needed.ended.wait()
                if lacking := [needed.title for needed in subtask.needs if needed.step.status != "done"]:
                    step.status = "skipped"
                    step.error = f"It needed the result of: {lacking[0]}"
                    return
                async with self._slots:
                    step.status = "running"
                    subtask.result = await subtask.work(turn)
                    step.status = "done"
        except AuditError:
            raise
        except VoicedError as error:
            step.status = "failed"
            step.error = str(error)
            subtask.error = error
        finally:
            step.status = "stopped" if step.status in ("waiting", "running") else step.status
            turn.permits.trace.record("step", status=step.status, text=step.title, error=step.error)
            subtask.ended.set()


@asynccontextmanager
async def plan_gate(
    runtime: AgentRuntime, turn: Turn, impact: Sequence[Impact], pages: int
) -> AsyncIterator[Executors]:
    """Enters once the user has approved. A plan within a plan lives on its parent's approval and allowance."""
    permits = turn.permits
    at_once = runtime.config.budget.max_parallel_calls
    with turn.planning:
        if permits.grant:
            yield Executors(runtime.brake, turn, permits.grant, permits.allowance, at_once)
            return
        grant = Grant(runtime.brake, permits.consent, permits.budget, runtime.config.budget, impact)
        async with grant.approved(current_action(), pages, turn.depth) as allowance:
            permits.trace.record("plan", pages=pages, seconds=grant.seconds, targets=[line.target for line in impact])
            yield Executors(runtime.brake, turn, grant, allowance, at_once)
