"""A tool call or a request, from its proposal to its result. Each step is a line in the audit log."""

import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import anyio

from voiced.audit.states import MOVES, State, moved
from voiced.audit.trace import Trace
from voiced.brake import Brake
from voiced.errors import DeferredError, RefusedError

MAX_S3_HOLD_S = 15
SEE_THE_LOG = "`voiced log` shows what it said."
_COMPLAINT_CHARS = 500

_current: ContextVar["Action | None"] = ContextVar("action", default=None)


class HeldTooLongError(RefusedError):
    pass


@dataclass(eq=False)
class Action:
    brake: Brake
    trace: Trace
    id: str
    kind: str
    parent: "Action | None"
    details: dict[str, object]
    state: State = State.PENDING
    level: str | None = None
    approval: str = "none"
    limits: dict[str, object] = field(default_factory=dict)
    may_be_private: bool = True  # whether its host may have an address on the user's own network
    proxy: str | None = None  # the one that it goes through
    is_cancellation: bool = False  # a protocol's own, which is all that may leave after a stop
    sent: bool = False  # for a tool call, also if one of its requests was
    has_left: bool = False  # it went out itself
    was_held: bool = False
    decisions: list[dict[str, object]] = field(default_factory=list)  # the user's, on a tool call's requests
    outcome: dict[str, object] = field(default_factory=dict)
    _departure_watchers: list[Callable[[], None]] = field(default_factory=list)

    @property
    def call(self) -> "Action | None":
        """The tool call that it serves."""
        if self.parent is None or self.parent.kind == "tool":
            return self.parent
        return self.parent.call

    def record(self, event: str, **fields: object) -> None:
        self.trace.record(event, **self._facts(), **fields)

    def approve(self, approval: str) -> None:
        self.state = moved(self.state, State.APPROVED)
        self.approval = approval

    async def commit_intent(self) -> None:
        self.state = moved(self.state, State.RUNNING)
        await self.trace.commit("intent", **self._facts())

    async def gate(self) -> None:
        """As `Brake.gate`. An S3 action also waits for background talk to end, but not for long."""
        if self.is_cancellation:
            return
        needs_quiet = self.level == "S3"
        while not self.brake.lets_pass(needs_quiet=needs_quiet):
            self.was_held = True
            self._become(State.PAUSED)
            with anyio.move_on_after(MAX_S3_HOLD_S if needs_quiet else None) as patience:
                await self.brake.gate(needs_quiet=needs_quiet)
            if patience.cancelled_caught and self.brake.state != "paused":
                raise HeldTooLongError(f"It was dropped: talk went on for {MAX_S3_HOLD_S} s, and could hide a stop.")
        await anyio.lowlevel.checkpoint_if_cancelled()
        self._become(State.RUNNING)

    def watch_departure(self, watcher: Callable[[], None]) -> None:
        self._departure_watchers.append(watcher)

    def note_departure(self) -> None:
        """Called as bytes go to a socket, so that the log and the receipt rest on what really left."""
        if self.has_left:
            return
        self.has_left = True
        self.sent = True
        self.trace.departures[self.kind] += 1
        self.record("sent", kind=self.kind, **({"proxy": self.proxy} if self.proxy else {}))
        if self.call and self.kind != "model":
            self.call.sent = True
        for watcher in self._departure_watchers:
            watcher()

    def note_complaint(self, words: str) -> None:
        """A server's error may quote the user. So it goes into the audit log alone, and into no error message."""
        self.outcome["complaint"] = words[:_COMPLAINT_CHARS]

    def leave_context(self) -> None:
        """What the calling code starts from here on is no part of this action."""
        if _current.get() is self:
            _current.set(self.parent)

    def _become(self, state: State) -> None:
        if self.state is not state:
            self.state = moved(self.state, state)
            self.record("state")

    def _facts(self) -> dict[str, object]:
        facts = {"action_id": self.id, "state": self.state, "level": self.level, "approval": self.approval}
        return {**facts, "limits": dict(self.limits)}


# It raises to refuse the action, or approves it. What it holds, such as a turn at a site, lasts until the result.
Clearance = Callable[[Action], AbstractAsyncContextManager[None]]


@asynccontextmanager
async def gated_action(
    brake: Brake, trace: Trace, kind: str, clearance: Clearance, **details: object
) -> AsyncIterator[Action]:
    """The one way out: record the proposal, clear it, commit the intent, pass the gate, and record the result."""
    with _recorded(Action(brake, trace, trace.next_action_id(), kind, _current.get(), details)) as action:
        async with clearance(action):
            await action.commit_intent()
            await action.gate()
            yield action


def trusted(**limits: object) -> Clearance:
    """For a server that the user configured. It is S1: logged and gated, but not asked about."""

    @asynccontextmanager
    async def clear(action: Action) -> AsyncIterator[None]:
        action.level = "S1"
        action.limits = limits
        action.approve("not_needed")
        yield

    return clear


def current_action() -> Action:
    action = _current.get()
    if action is None or action.state not in (State.RUNNING, State.PAUSED):
        raise RuntimeError("a request tried to leave before its intent was logged")
    return action


@contextmanager
def _recorded(action: Action) -> Iterator[Action]:
    trace = action.trace
    action.record("action", parent_id=action.parent and action.parent.id, kind=action.kind, **action.details)
    began = time.monotonic()
    end = State.CANCELLED
    failure = None
    _current.set(action)
    trace.open_actions.add(action)
    try:
        if trace.watcher:
            trace.watcher.proposed(trace.task_id, action)
        yield action
        # A tool may give up waiting at the gate, and return.
        if action.state is State.PAUSED:
            action.state = moved(action.state, State.RUNNING)
        end = State.DONE
    except Exception as error:
        failure = error
        end = _end_after(error, action.state)
        action.outcome["error"] = str(error) or type(error).__name__
        raise
    finally:
        action.leave_context()
        trace.open_actions.remove(action)
        action.state = moved(action.state, end)
        action.record(
            "result",
            kind=action.kind,
            host=urlsplit(str(action.details.get("url", ""))).hostname,
            status=end,
            sent=action.sent,
            held=action.was_held,
            duration_ms=round((time.monotonic() - began) * 1000),
            **action.outcome,
        )
        if trace.watcher and end is not State.CANCELLED:
            trace.watcher.ended(action, failure)


def _end_after(error: Exception, state: State) -> State:
    if isinstance(error, DeferredError):
        return State.CANCELLED
    if isinstance(error, RefusedError) and State.DENIED in MOVES[state]:
        return State.DENIED
    return State.FAILED
