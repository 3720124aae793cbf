"""The events of one task and its sub-tasks."""

import copy
import itertools
import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from voiced.audit.log import AuditLog


class OpenAction(Protocol):
    id: str
    kind: str
    level: str | None
    sent: bool
    details: dict[str, object]


class Watcher(Protocol):
    def proposed(self, task_id: str, action: OpenAction) -> None: ...

    def ended(self, action: OpenAction, error: Exception | None) -> None:
        """Not called for an action that was cancelled."""


class Trace:
    def __init__(self, log: AuditLog) -> None:
        self.id = secrets.token_hex(6)
        self.task_id = self.id
        self.departures: Counter[str] = Counter()  # requests that really left, by kind
        self.open_actions: set[OpenAction] = set()
        self.watcher: Watcher | None = None
        self._log = log
        self._actions = itertools.count(1)
        self._subtasks = itertools.count(1)

    def child(self) -> "Trace":
        """For a sub-task. All but the task id is shared, so that one receipt covers the whole task."""
        child = copy.copy(self)
        child.task_id = f"{self.task_id}-{next(self._subtasks)}"
        child._subtasks = itertools.count(1)
        return child

    def record(self, event: str, **fields: object) -> None:
        self._log.record(self._event(event, fields))

    async def commit(self, event: str, **fields: object) -> None:
        await self._log.commit(self._event(event, fields))

    @contextmanager
    def as_task(self, text: str) -> Iterator[None]:
        """For a command's own requests, so that `voiced log` shows them like any task's."""
        self.record("input", text=text, source="command", early=False, resumes=None)
        status = "stopped"
        try:
            yield
            status = "done"
        finally:
            self.record("end", status=status, text="", error=None, files=None, sent=dict(self.departures))

    def next_action_id(self) -> str:
        """Unique across tasks, so that a late `voiced approve` cannot hit another task's action."""
        return f"{self.id[:6]}.{next(self._actions)}"

    def _event(self, event: str, fields: dict[str, object]) -> dict[str, object]:
        return {"trace_id": self.id, "task_id": self.task_id, "event": event, **fields}
