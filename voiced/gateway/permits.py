"""What one task may do: its trace, and the user's word on each S2 host."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import StrEnum

import anyio

from voiced.audit.log import Trace
from voiced.brake import Brake


class Decision(StrEnum):
    APPROVED = "approved"
    DENIED = "denied"
    NOBODY_TO_ASK = "nobody_to_ask"


@dataclass(frozen=True)
class Approval:
    """A question for the user."""

    host: str
    name: str  # how to say the site aloud
    method: str
    url: str
    kind: str


Approver = Callable[[Approval], Awaitable[Decision]]


class Permits:
    """Asks once per host and method, one question at a time."""

    def __init__(self, trace: Trace, brake: Brake, approver: Approver) -> None:
        self.trace = trace
        self._brake, self._approver = brake, approver
        self._decisions: dict[tuple[str, str], Decision] = {}
        self._one_question = anyio.Lock()
        self._asking = False

    def is_asking(self) -> bool:
        return self._asking

    @property
    def unasked_hosts(self) -> list[str]:
        return [host for (host, _), decision in self._decisions.items() if decision is Decision.NOBODY_TO_ASK]

    async def decide(self, approval: Approval) -> Decision:
        key = approval.host, approval.method
        async with self._one_question:
            if key not in self._decisions:
                self._set_asking(True)
                try:
                    self._decisions[key] = await self._approver(approval)
                finally:
                    self._set_asking(False)
                self.trace.record("approval", host=approval.host, method=approval.method, decision=self._decisions[key])
        return self._decisions[key]

    def _set_asking(self, asking: bool) -> None:
        self._asking = asking
        self._brake.recount()
