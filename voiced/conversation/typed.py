"""A typed question takes the same path as a spoken one, and comes back as a report."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import anyio

from voiced.agent.wording import progress
from voiced.brake import Stop
from voiced.config import Config
from voiced.conversation.asides import ASIDES, Asides
from voiced.conversation.routing import Command, Router
from voiced.conversation.tasks import Task, Tasks
from voiced.errors import VoicedError
from voiced.gateway.addresses import parse_url
from voiced.gateway.approvals import Answer, Asker, Card, Channel, Decision, Notice, Scope
from voiced.gateway.sites import SiteList

MAX_QUESTION_CHARS = 4000

PANEL_PATIENCE_S = 300
_PROGRESS_S = 0.25

ShowProgress = Callable[[str], Awaitable[None]]
Confirm = Callable[[Card], Awaitable[Answer]]

_SCOPES = {"y": Scope.PATTERN, "yes": Scope.PATTERN, "once": Scope.ACTION, "task": Scope.TASK, "always": Scope.ALWAYS}


def typed_answer(line: str) -> Answer:
    word = line.strip().lower()
    if word == "keep":
        return Answer(Decision.APPROVED, "terminal", into_library=True)
    if word in _SCOPES:
        return Answer(Decision.APPROVED, "terminal", _SCOPES[word])
    return Answer(Decision.DEFERRED if word == "later" else Decision.DENIED, "terminal")


class TypedAsker:
    channel: Channel = "terminal"

    def __init__(self, allowed_hosts: Sequence[str], confirm: Confirm | None) -> None:
        """`confirm` puts a card to the user, if there is one to ask."""
        self._hosts = allowed_hosts
        self._allowed = SiteList.of(allowed_hosts)
        self._confirm = confirm

    async def ask(self, card: Card) -> Answer:
        targets = [line.target for line in card.impact] or [card.host]
        is_web = card.kind not in ("tool", "plan")
        is_allowed = all(map(self._covers, targets)) or (is_web and self._allowed.find(parse_url(card.url)))
        if is_allowed and card.level == "S2":
            return Answer(Decision.APPROVED, "terminal", reason="--allow")
        return await self._confirm(card) if self._confirm else Answer(Decision.NOBODY_TO_ASK, "terminal")

    def _covers(self, target: str) -> bool:
        return target in self._hosts or ("*" not in target and bool(self._allowed.find(parse_url(f"http://{target}"))))

    async def tell(self, notice: Notice) -> None:
        """The card on the terminal has said it already."""


class TypedQuestions:
    def __init__(self, config: Config, tasks: Tasks, asides: Asides, stop: Callable[[Stop], object]) -> None:
        self._tasks = tasks
        self._asides = asides
        self._stop = stop
        self._lines = config.locale.lines
        self._router = Router.of(config)
        self._language = config.locale

    def begin(self, text: str, asker: Asker) -> Task | dict[str, Any]:
        """The task, or the report for words that need none."""
        if not text.strip() or len(text) > MAX_QUESTION_CHARS:
            raise VoicedError(f"A question must have 1 to {MAX_QUESTION_CHARS} characters.")
        intent = self._router.route(text, is_open=True)
        if intent.command in ASIDES:
            return {"status": "done", "answer": self._asides.answer(intent.command), "trace_id": None, "sources": []}
        if intent.command is Command.STOP:
            self._stop(Stop("panel" if asker.channel == "panel" else "command"))
            if not intent.request:
                return {"status": "stopped", "answer": self._lines.stopped, "trace_id": None, "sources": []}
        task = self._tasks.take_up_again(asker) if intent.command is Command.RESUME else None
        return task or self._tasks.submit(intent.request or text, asker)

    async def ask(
        self, text: str, allowed_hosts: Sequence[str], confirm: Confirm | None, show: ShowProgress | None = None
    ) -> dict[str, Any]:
        """Cancelling this call stops the task."""
        task = self.begin(text, TypedAsker(allowed_hosts, confirm))
        if not isinstance(task, Task):
            return task
        try:
            shown = ""
            while not task.done.is_set():
                with anyio.move_on_after(_PROGRESS_S if show else None):
                    await task.done.wait()
                if show and task.turn.steps and shown != (shown := progress(task.turn.steps, 0, self._language)):
                    await show(shown)
        finally:
            if not task.turn.token.cancelled and not task.done.is_set():
                self._tasks.stop_one(task)
        return task.report()


class PanelQuestions:
    """The page shows the answer and any card as part of the daemon's state, so nothing is waited for here."""

    channel: Channel = "panel"

    def __init__(self, questions: TypedQuestions) -> None:
        self._questions = questions

    def begin(self, text: str) -> dict[str, Any]:
        task = self._questions.begin(text, self)
        return {"status": "running", "trace_id": task.trace.id} if isinstance(task, Task) else task

    async def ask(self, card: Card) -> Answer:
        await anyio.sleep(PANEL_PATIENCE_S)
        return Answer(Decision.DENIED, "panel", reason="no answer")

    async def tell(self, notice: Notice) -> None:
        """The card has said it already."""
