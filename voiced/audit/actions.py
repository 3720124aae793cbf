"""Records a tool call or a request as its intent, its departure and its result."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import anyio

from voiced.audit.log import Trace

_current: ContextVar["Action | None"] = ContextVar("action", default=None)


@dataclass
class Action:
    trace: Trace
    id: str
    kind: str
    parent: "Action | None"
    sent: bool = False
    outcome: dict[str, object] = field(default_factory=dict)


@contextmanager
def recorded(trace: Trace, kind: str, **details: object) -> Iterator[Action]:
    action = Action(trace, trace.next_action_id(), kind, _current.get())
    trace.record("action", action_id=action.id, parent_id=action.parent and action.parent.id, kind=kind, **details)
    began, status = time.monotonic(), "done"
    reset = _current.set(action)
    try:
        yield action
    except anyio.get_cancelled_exc_class():
        status = "cancelled"
        raise
    except Exception as error:
        status, action.outcome["error"] = "failed", str(error) or type(error).__name__
        raise
    finally:
        _current.reset(reset)
        duration_ms = round((time.monotonic() - began) * 1000)
        trace.record(
            "result", action_id=action.id, status=status, sent=action.sent, duration_ms=duration_ms, **action.outcome
        )


def note_departure() -> None:
    """Called as bytes go to a socket, so that the log and the receipt rest on what really left."""
    if (action := _current.get()) is None:
        raise RuntimeError("a request tried to leave outside any recorded action")
    if not action.sent:
        action.trace.departures[action.kind] += 1
        action.trace.record("sent", action_id=action.id)
    while action:
        action.sent, action = True, action.parent
