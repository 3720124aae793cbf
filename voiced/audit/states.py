"""The life of an action. Every move is in this table."""

from enum import StrEnum


class State(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    RUNNING = "running"
    PAUSED = "paused"  # at the shut gate
    DONE = "done"
    FAILED = "failed"
    DENIED = "denied"
    CANCELLED = "cancelled"


MOVES = {
    State.PENDING: {State.APPROVED, State.DENIED, State.FAILED, State.CANCELLED},
    State.APPROVED: {State.RUNNING, State.DENIED, State.FAILED, State.CANCELLED},
    State.RUNNING: {State.PAUSED, State.DONE, State.FAILED, State.CANCELLED},
    State.PAUSED: {State.RUNNING, State.FAILED, State.CANCELLED},
    State.DONE: set(),
    State.FAILED: set(),
    State.DENIED: set(),
    State.CANCELLED: set(),
}


def moved(state: State, to: State) -> State:
    if to not in MOVES[state]:
        raise RuntimeError(f"an action that is {state} cannot become {to}")
    return to
