"""A tool call or a request, from its proposal to its result. Each step is a line in the audit log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import anyio

from voiced.audit.states import MOVES, State, moved
from voiced.audit.trace import Trace
from voiced.brake import Brake
from voiced.errors import DeferredError, RefusedError

MAX_S3_HOLD_S = 15

_current: ContextVar["Action | None"] = ContextVar("action", default=None)


class HeldTooLongError(RefusedError):
    pass


@dataclass(eq=False)
class Action:
    trace: Trace
    id: str
    kind: str
    call: "Action | None"  # the tool call that it serves
    details: dict[str, object]
    state: State = State.PENDING
    level: str | None = None
    approval: str = "none"
    limits: dict[str, object] = field(default_factory=dict)
    may_be_private: bool = True  # whether its host may have an address on the user's own network
    is_cancellation: bool = False  # a protocol's own, which is all that may leave after a stop
    sent: bool = False
    was_held: bool = False
    on_sent: Callable[[], None] | None = None
    decisions: list[dict[str, object]] = field(default_factory=list)  # the user's, on a tool call's requests
    outcome: dict[str, object] = field(default_factory=dict)

    def record(self, event: str, **fields: object) -> None:
        self.trace.record(event, **self._facts(), **fields)

    def approve(self, approval: str) -> None:
        self.state = moved(self.state, State.APPROVED)
        self.approval = approval

    async def begin(self) -> None:
        """Returns once the intent is in the log."""
        self.state = moved(self.state, State.RUNNING)
        await self.trace.commit("intent", **self._facts())

    async def gate(self, brake: Brake) -> None:
        """As `Brake.gate`. An S3 action also waits for background talk to end, but not for long."""
        if self.is_cancellation:
            return None
        needs_quiet = self.level == "S3"
        if brake.lets_pass(needs_quiet=needs_quiet) or self.state is State.PAUSED:
            return await brake.gate(needs_quiet=needs_quiet)
        self.was_held = True
        self._move(State.PAUSED)
        while True:
            with anyio.move_on_after(MAX_S3_HOLD_S if needs_quiet else None):
                await brake.gate(needs_quiet=needs_quiet)
                return self._move(State.RUNNING)
            if brake.state != "paused":
                raise HeldTooLongError(f"It was dropped: talk went on for {MAX_S3_HOLD_S} s, and could hide a stop.")

    def note_departure(self) -> None:
        """Called as bytes go to a socket, so that the log and the receipt rest on what really left."""
        if not self.sent:
            self.sent = True
            self.trace.departures[self.kind] += 1
            self.record("sent", kind=self.kind)
            if self.call and self.kind != "model":
                self.call.sent = True
            if self.on_sent:
                self.on_sent()

    def _move(self, state: State) -> None:
        self.state = moved(self.state, state)
        self.record("state")

    def _facts(self) -> dict[str, object]:
        facts = {"action_id": self.id, "state": self.state, "level": self.level, "approval": self.approval}
        return {**facts, "limits": dict(self.limits)}


@contextmanager
def recorded(trace: Trace, kind: str, **details: object) -> Iterator[Action]:
    outer = _current.get()
    call = outer if outer and outer.kind == "tool" else outer and outer.call
    action = Action(trace, trace.next_action_id(), kind, call, details)
    action.record("action", parent_id=outer and outer.id, kind=kind, **details)
    began = time.monotonic()
    end = State.CANCELLED
    reset = _current.set(action)
    trace.open_actions.add(action)
    failure = None
    try:
        if trace.watcher:
            trace.watcher.proposed(trace.task_id, action)
        yield action
        end = State.DONE
    except Exception as error:
        failure = error
        is_denied = isinstance(error, RefusedError) and State.DENIED in MOVES[action.state]
        end = State.CANCELLED if isinstance(error, DeferredError) else State.DENIED if is_denied else State.FAILED
        action.outcome["error"] = str(error) or type(error).__name__
        raise
    finally:
        _current.reset(reset)
        trace.open_actions.remove(action)
        action.state = moved(action.state, end)
        duration_ms = round((time.monotonic() - began) * 1000)
        fate = {"status": end, "sent": action.sent, "held": action.was_held, "duration_ms": duration_ms}
        action.record(
            "result", kind=kind, host=urlsplit(str(details.get("url", ""))).hostname, **fate, **action.outcome
        )
        if trace.watcher and end is not State.CANCELLED:
            trace.watcher.ended(action, failure)


def current_action() -> Action:
    action = _current.get()
    if action is None or action.state not in (State.RUNNING, State.PAUSED):
        raise RuntimeError("a request tried to leave before its intent was logged")
    return action
