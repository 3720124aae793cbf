"""One piece of work under the brake."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

from voiced.audit.trace import Trace
from voiced.brake import Stop, Token
from voiced.core.receipt import Receipt

Status = Literal["done", "needs_approval", "failed", "stopped", "replaced", "abandoned"]


@dataclass(eq=False)
class Task:
    title: str
    trace: Trace
    token: Token
    status: Status | None = None  # None while it runs
    stop: Stop | None = None  # these two are set if it was stopped
    receipt: Receipt | None = None

    @property
    def id(self) -> str:
        return self.trace.task_id

    @property
    def stopped(self) -> bool:
        return self.stop is not None


# An asyncio task inherits it, so work that a framework starts in the background is stopped too.
current_task: ContextVar[Task | None] = ContextVar("task", default=None)
