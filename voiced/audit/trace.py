"""The events of one task and its sub-tasks."""

import copy
import itertools
import secrets
from collections import Counter
from typing import Protocol

from voiced.audit.log import AuditLog


class OpenAction(Protocol):
    id: str
    kind: str
    level: str | None
    sent: bool
    has_left: bool
    details: dict[str, object]


class Watcher(Protocol):
    def proposed(self, task_id: str, action: OpenAction) -> None: ...

    def ended(self, action: OpenAction, error: Exception | None) -> None:
        """Not called for an action that was cancelled."""


class Trace:
    def __init__(self, log: AuditLog | None, watcher: Watcher | None = None, trace_id: str | None = None) -> None:
        """Without a log, it only keeps count."""
        self.id = trace_id or secrets.token_hex(6)
        self.task_id = self.id
        self.departures: Counter[str] = Counter()  # requests that really left, by kind
        self.open_actions: set[OpenAction] = set()
        self.watcher = watcher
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
        if self._log:
            self._log.record(self._event(event, fields))

    async def commit(self, event: str, **fields: object) -> None:
        if self._log:
            await self._log.commit(self._event(event, fields))

    def next_action_id(self) -> str:
        """Unique across tasks, so that a late `voiced approve` cannot hit another task's action."""
        return f"{self.id[:6]}.{next(self._actions)}"

    def _event(self, event: str, fields: dict[str, object]) -> dict[str, object]:
        return {"trace_id": self.id, "task_id": self.task_id, "event": event, **fields}
