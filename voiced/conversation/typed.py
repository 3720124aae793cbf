"""A typed question takes the same path as a spoken one, and comes back as a report."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from voiced.brake import Stop
from voiced.config import Config, Site
from voiced.conversation.routing import Command, Router
from voiced.conversation.tasks import Tasks
from voiced.errors import VoicedError
from voiced.gateway.exit import parse_url
from voiced.gateway.permits import Approval, Decision
from voiced.gateway.sites import SiteList

MAX_QUESTION_CHARS = 4000

Confirm = Callable[[str], Awaitable[bool]]


class TypedQuestions:
    def __init__(self, config: Config, tasks: Tasks, stop: Callable[[Stop], object]) -> None:
        self._tasks, self._stop, self._lines = tasks, stop, config.locale.lines
        self._router = Router.of(config)

    async def ask(self, text: str, allowed_hosts: Sequence[str], confirm: Confirm | None) -> dict[str, Any]:
        """`confirm` puts a question to the user, if there is one to ask. Cancelling this call stops the task."""
        if not text.strip() or len(text) > MAX_QUESTION_CHARS:
            raise VoicedError(f"A question must have 1 to {MAX_QUESTION_CHARS} characters.")
        allowed = SiteList([Site.model_construct(host=host) for host in allowed_hosts])

        async def approve(approval: Approval) -> Decision:
            if allowed.find(parse_url(approval.url)):
                return Decision.APPROVED
            if confirm is None:
                return Decision.NOBODY_TO_ASK
            return Decision.APPROVED if await confirm(f"{approval.method} {approval.url}") else Decision.DENIED

        intent = self._router.route(text, is_open=True)
        if intent.command is Command.STOP:
            self._stop(Stop("command"))
            if not intent.request:
                return {"status": "stopped", "answer": self._lines.stopped, "trace_id": None, "sources": []}
        task = self._tasks.submit(intent.request or text, approve)
        try:
            await task.done.wait()
        finally:
            if not task.done.is_set():
                task.trace.record("stop", source="command")
                task.cancel("stopped")
        return task.report()
