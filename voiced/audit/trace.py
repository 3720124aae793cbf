"""The events of one task."""

import secrets
from collections import Counter
from typing import Protocol

from voiced.audit.log import AuditLog


class OpenAction(Protocol):
    kind: str
    level: str | None
    sent: bool


class Trace:
    def __init__(self, log: AuditLog) -> None:
        self.id = secrets.token_hex(6)
        self.departures: Counter[str] = Counter()  # requests that really left, by kind
        self.open_actions: set[OpenAction] = set()
        self._log = log
        self._actions = 0

    def record(self, event: str, **fields: object) -> None:
        self._log.record(self._event(event, fields))

    async def commit(self, event: str, **fields: object) -> None:
        await self._log.commit(self._event(event, fields))

    def next_action_id(self) -> str:
        """Unique across tasks, so that a late `voiced approve` cannot hit another task's action."""
        self._actions += 1
        return f"{self.id[:6]}.{self._actions}"

    def _event(self, event: str, fields: dict[str, object]) -> dict[str, object]:
        return {"trace_id": self.id, "task_id": self.id, "event": event, **fields}
