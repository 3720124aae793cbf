"""Runs one turn's tool calls, a round at a time, until the budget is spent."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import anyio

from voiced.agent.turn import Turn, current_turn
from voiced.brake import Brake
from voiced.config import Config
from voiced.errors import DeferredError, RefusedError, VoicedError
from voiced.evidence.ranker import Ranker
from voiced.tools.local import Saved
from voiced.tools.pages import Page
from voiced.tools.toolbox import Call, Toolbox

MAX_CALLS_PER_ROUND = 16


@dataclass(frozen=True)
class AgentRuntime:
    """What every agent works with."""

    brake: Brake
    toolbox: Toolbox
    config: Config
    ranker: Ranker

    async def call(self, turn: Turn, tool: str, **arguments: object) -> object:
        """A single call that code has decided on. Returns its result, or raises its error."""
        rounds = Rounds(self, turn)
        await rounds.run([call := Call(tool, tool, json.dumps(arguments))])
        # There is no other work to do first.
        for call in rounds.take_deferred():
            await rounds.run([call])
        await anyio.lowlevel.checkpoint_if_cancelled()
        if call.error:
            raise call.error
        return call.result


class Rounds:
    def __init__(self, runtime: AgentRuntime, turn: Turn) -> None:
        self._brake = runtime.brake
        self._toolbox = runtime.toolbox
        self._turn = turn
        budget = runtime.config.budget
        grant = turn.permits.grant
        # A sub-task waits its turn at a site behind all the others.
        self._rounds_left = budget.max_rounds
        self._seconds_left = budget.task_timeout_s + (grant.seconds if grant else 0)
        self._slots = anyio.Semaphore(budget.max_parallel_calls)
        self._deferred: list[Call] = []

    @property
    def spent(self) -> bool:
        return self._rounds_left <= 0 or self._seconds_left <= 0 or self._turn.permits.is_spent

    def take_deferred(self) -> list[Call]:
        """The calls that the user put off, as new calls. They do not cost a round again."""
        calls = self._deferred
        self._deferred = []
        self._turn.permits.consent.ask_deferred_again()
        self._rounds_left = max(self._rounds_left, 0) + (1 if calls else 0)
        return [Call(f"{call.id}_again", call.name, call.arguments, server_fields=call.server_fields) for call in calls]

    async def run(self, calls: Sequence[Call]) -> None:
        turn = self._turn
        await turn.ended.wait()
        if not all(self._toolbox.is_instant(call.name) for call in calls) or turn.output.answer:
            turn.output.looking()
        self._rounds_left -= 1
        for call in calls[MAX_CALLS_PER_ROUND:]:
            call.error = RefusedError(f"At most {MAX_CALLS_PER_ROUND} calls run in one round.")
        try:
            with self._brake.timeout(self._seconds_left, self._is_excused) as countdown:
                async with anyio.create_task_group() as group:
                    for call in calls[:MAX_CALLS_PER_ROUND]:
                        group.start_soon(self._run_one, call)
            self._seconds_left = countdown.remaining_s
        except TimeoutError:
            self._seconds_left = 0
            for call in calls:
                if not call.is_done and not call.error:
                    call.error = VoicedError("The task's time for tools ran out (budget.task_timeout_s).")
        turn.depth += 1

    def _is_excused(self) -> bool:
        return self._turn.permits.consent.waits.is_going_on or self._turn.planning.is_going_on

    async def _run_one(self, call: Call) -> None:
        turn = self._turn
        token = self._turn.token.child()
        current_turn.set(turn)
        if turn.resumes and call.signature in turn.resumes.finished:
            call.result = turn.resumes.finished[call.signature]
            call.is_done = True
            turn.permits.addresses.note(turn.resumes.permits.addresses.known)
        else:
            with token.scope():
                async with self._slots:
                    await self._toolbox.run(turn.permits, token, call, turn.focus, turn.depth)
        self._deferred = [other for other in self._deferred if other.signature != call.signature]
        if isinstance(call.error, DeferredError):
            self._deferred.append(call)
        if call.is_done and not call.is_write:
            turn.finished[call.signature] = call.result
        for page in call.result.pages[:1] if isinstance(call.result, Saved) else [call.result]:
            if isinstance(page, Page):
                turn.cite(page)
