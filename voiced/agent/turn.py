"""What an agent gets for one question, and the budget that it works within."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import anyio

from voiced.brake import Brake, Token
from voiced.config import Budget
from voiced.errors import DeferredError, RefusedError, VoicedError
from voiced.gateway.permits import Permits
from voiced.tools.pages import Page
from voiced.tools.toolbox import Call, Toolbox

MAX_CALLS_PER_ROUND = 16


class TurnError(VoicedError):
    """The turn failed. `spoken` is for the ear; the message, with its remedy, is for the log and the terminal."""

    def __init__(self, message: str, spoken: str) -> None:
        super().__init__(message)
        self.spoken = spoken


class Output(Protocol):
    """Where an answer goes."""

    def write(self, text: str) -> None: ...

    def looking(self) -> None:
        """A round of tool calls begins, so what was written before it was not the answer."""

    async def finish(self) -> None:
        """Returns once the user has had all of it."""

    @property
    def answer(self) -> str:
        """All that was written since the last round of tool calls."""

    @property
    def delivered(self) -> str:
        """The part of the answer that has reached the user."""


@dataclass
class Turn:
    question: str
    token: Token
    permits: Permits
    output: Output
    ended: anyio.Event  # the user has finished asking; until then only the model may be called
    sources: list[dict[str, str | None]] = field(default_factory=list)
    finished: dict[tuple[str, str], object] = field(default_factory=dict)  # the results of reads, by call
    resumes: "Turn | None" = None  # a stopped turn whose results the user wants after all


class Agent(Protocol):
    async def answer(self, turn: Turn) -> None: ...


class Rounds:
    """Runs one turn's tool calls, a round at a time, until the budget is spent."""

    def __init__(self, brake: Brake, toolbox: Toolbox, budget: Budget, turn: Turn) -> None:
        self._brake, self._toolbox, self._turn = brake, toolbox, turn
        self._rounds_left, self._seconds_left = budget.max_rounds, budget.task_timeout_s
        self._slots = anyio.Semaphore(budget.max_parallel_calls)
        self._deferred: list[Call] = []

    @property
    def spent(self) -> bool:
        return self._rounds_left <= 0 or self._seconds_left <= 0 or self._turn.permits.is_spent

    def take_deferred(self) -> list[Call]:
        """The calls that the user put off, as new calls. They do not cost a round again."""
        calls, self._deferred = self._deferred, []
        self._turn.permits.consent.ask_deferred_again()
        self._rounds_left = max(self._rounds_left, 0) + bool(calls)
        return [Call(f"{call.id}_again", call.name, call.arguments) for call in calls]

    async def run(self, calls: Sequence[Call]) -> None:
        turn = self._turn
        await turn.ended.wait()
        turn.output.looking()
        self._rounds_left -= 1
        for call in calls[MAX_CALLS_PER_ROUND:]:
            call.error = RefusedError(f"At most {MAX_CALLS_PER_ROUND} calls run in one round.")
        try:
            with self._brake.timeout(self._seconds_left, excused=turn.permits.consent.is_waiting) as countdown:
                async with anyio.create_task_group() as group:
                    for call in calls[:MAX_CALLS_PER_ROUND]:
                        group.start_soon(self._run_one, call)
            self._seconds_left = countdown.remaining_s
        except TimeoutError:
            self._seconds_left = 0
            for call in calls:
                if not call.is_done and not call.error:
                    call.error = VoicedError("The task's time for tools ran out (budget.task_timeout_s).")
        turn.permits.depth += 1

    async def _run_one(self, call: Call) -> None:
        turn, token = self._turn, self._turn.token.child()
        if turn.resumes and call.signature in turn.resumes.finished:
            call.result, call.is_done = turn.resumes.finished[call.signature], True
        else:
            with token.scope():
                async with self._slots:
                    await self._toolbox.run(turn.permits, token, call)
        self._deferred = [other for other in self._deferred if other.signature != call.signature]
        if isinstance(call.error, DeferredError):
            self._deferred.append(call)
        if call.is_done and not call.is_write:
            turn.finished[call.signature] = call.result
        if isinstance(page := call.result, Page) and all(source["url"] != page.source_url for source in turn.sources):
            turn.sources.append({"title": page.title, "url": page.source_url, "published_at": page.published_at})
