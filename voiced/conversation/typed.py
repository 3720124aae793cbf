"""A typed question takes the same path as a spoken one, and comes back as a report."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from voiced.brake import Stop
from voiced.config import Config
from voiced.conversation.routing import Command, Router
from voiced.conversation.tasks import Tasks
from voiced.errors import VoicedError
from voiced.gateway.addresses import parse_url
from voiced.gateway.approvals import Answer, Card, Channel, Decision, Notice, Scope
from voiced.gateway.sites import SiteList

MAX_QUESTION_CHARS = 4000

Confirm = Callable[[Card], Awaitable[Answer]]

_SCOPES = {"y": Scope.PATTERN, "yes": Scope.PATTERN, "once": Scope.ACTION, "task": Scope.TASK, "always": Scope.ALWAYS}


def typed_answer(line: str) -> Answer:
    word = line.strip().lower()
    if word in _SCOPES:
        return Answer(Decision.APPROVED, "terminal", _SCOPES[word])
    return Answer(Decision.DEFERRED if word == "later" else Decision.DENIED, "terminal")


class TypedAsker:
    channel: Channel = "terminal"

    def __init__(self, allowed_hosts: Sequence[str], confirm: Confirm | None) -> None:
        """`confirm` puts a card to the user, if there is one to ask."""
        self._hosts, self._allowed, self._confirm = allowed_hosts, SiteList.of(allowed_hosts), confirm

    async def ask(self, card: Card) -> Answer:
        is_allowed = card.host in self._hosts if card.kind == "tool" else self._allowed.find(parse_url(card.url))
        if is_allowed and card.level == "S2":
            return Answer(Decision.APPROVED, "terminal", reason="--allow")
        return await self._confirm(card) if self._confirm else Answer(Decision.NOBODY_TO_ASK, "terminal")

    async def tell(self, notice: Notice) -> None:
        """The card on the terminal has said it already."""


class TypedQuestions:
    def __init__(self, config: Config, tasks: Tasks, stop: Callable[[Stop], object]) -> None:
        self._tasks, self._stop, self._lines = tasks, stop, config.locale.lines
        self._router = Router.of(config)

    async def ask(self, text: str, allowed_hosts: Sequence[str], confirm: Confirm | None) -> dict[str, Any]:
        """Cancelling this call stops the task."""
        if not text.strip() or len(text) > MAX_QUESTION_CHARS:
            raise VoicedError(f"A question must have 1 to {MAX_QUESTION_CHARS} characters.")
        asker, intent = TypedAsker(allowed_hosts, confirm), self._router.route(text, is_open=True)
        if intent.command is Command.STOP:
            self._stop(Stop("command"))
            if not intent.request:
                return {"status": "stopped", "answer": self._lines.stopped, "trace_id": None, "sources": []}
        task = self._tasks.take_up_again(asker) if intent.command is Command.RESUME else None
        task = task or self._tasks.submit(intent.request or text, asker)
        try:
            await task.done.wait()
        finally:
            if not task.turn.token.cancelled and not task.done.is_set():
                self._tasks.stop_one(task)
        return task.report()
