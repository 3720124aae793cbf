"""What an agent gets for one question, and the budget that it works within."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import anyio

from voiced.brake import Brake, Token
from voiced.config import Budget
from voiced.errors import VoicedError
from voiced.gateway.exit import RefusedError
from voiced.gateway.permits import Permits
from voiced.tools.pages import Page
from voiced.tools.toolbox import Call, Toolbox

MAX_PARALLEL_CALLS = 4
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


class Agent(Protocol):
    async def answer(self, turn: Turn) -> None: ...


class Rounds:
    """Runs one turn's tool calls, a round at a time, until the budget is spent."""

    def __init__(self, brake: Brake, toolbox: Toolbox, budget: Budget, turn: Turn) -> None:
        self._brake, self._toolbox, self._turn = brake, toolbox, turn
        self._rounds_left, self._seconds_left = budget.max_rounds, budget.task_timeout_s

    @property
    def spent(self) -> bool:
        return self._rounds_left <= 0 or self._seconds_left <= 0

    async def run(self, calls: Sequence[Call]) -> None:
        turn, slots = self._turn, anyio.Semaphore(MAX_PARALLEL_CALLS)

        async def run_one(call: Call) -> None:
            with turn.token.child().scope():
                async with slots:
                    await self._toolbox.run(turn.permits, call)
            if isinstance(page := call.result, Page) and all(
                source["url"] != page.source_url for source in turn.sources
            ):
                turn.sources.append({"title": page.title, "url": page.source_url, "published_at": page.published_at})

        await turn.ended.wait()
        turn.output.looking()
        self._rounds_left -= 1
        for call in calls[MAX_CALLS_PER_ROUND:]:
            call.error = RefusedError(f"At most {MAX_CALLS_PER_ROUND} calls run in one round.")
        try:
            with self._brake.timeout(self._seconds_left, excused=turn.permits.is_asking) as countdown:
                async with anyio.create_task_group() as group:
                    for call in calls[:MAX_CALLS_PER_ROUND]:
                        group.start_soon(run_one, call)
            self._seconds_left = countdown.remaining_s
        except TimeoutError:
            self._seconds_left = 0
            for call in calls:
                if not call.result and not call.error:
                    call.error = VoicedError("The task's time for tools ran out (budget.task_timeout_s).")
