"""The process in which plain `def` tools run. `PlainTools` is the other end.

A call has two steps, and each gets a CallOutcome: a CallOrder makes it ready, and GO starts it.
The gate stands between them.
"""

import functools
import os
import pickle
import select
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from voiced.errors import VoicedError
from voiced.tools.faults import failure
from voiced.tools.keeper import descendants
from voiced.tools.sources import ToolSource, declared_in

GO = b"!"
LENGTH_BYTES = 8
_IDLE_S = 300
_NICENESS = 5  # hearing comes first on a busy core

_loaded = functools.cache(declared_in)


class CallOrder(NamedTuple):
    source: ToolSource
    tool_name: str
    arguments: bytes  # pickled apart, so that a fault in them is the call's


class CallOutcome(NamedTuple):
    result: object = None
    error: VoicedError | None = None
    is_last: bool = False  # programs are left running, so this process takes no further call


def serve() -> None:
    os.nice(_NICENESS)
    requests, replies = _take_pipes()
    with suppress(EOFError, BrokenPipeError), requests, replies:
        while select.select([requests], [], [], _IDLE_S)[0] and _answer(pickle.load(requests), requests, replies):
            pass


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """What a tool and its programs read or print must not mix with the calls."""
    requests = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    with open(os.devnull, "r+b") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdin.fileno())
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
    # A fork that held it open would hide this process's end.
    os.register_at_fork(after_in_child=replies.close)
    return requests, replies


def _answer(request: CallOrder, requests: BinaryIO, replies: BinaryIO) -> bool:
    """Returns whether to take another call."""
    try:
        function = _loaded(request.source)[request.tool_name].function
        call = functools.partial(function, **pickle.loads(request.arguments))
    except BaseException as error:
        _send(replies, pickle.dumps(CallOutcome(error=_portable(request.tool_name, error), is_last=True)))
        return False
    _send(replies, pickle.dumps(CallOutcome()))
    if requests.read(len(GO)) != GO:
        return False
    reply, is_last = _outcome(request.tool_name, call)
    _send(replies, reply)
    return not is_last


def _outcome(tool_name: str, call: Callable[[], object]) -> tuple[bytes, bool]:
    try:
        result = call()
        is_last = _may_have_programs()
        return pickle.dumps(CallOutcome(result, is_last=is_last)), is_last
    # It is the user's code, and may raise anything.
    except BaseException as error:
        is_last = _may_have_programs()
        return pickle.dumps(CallOutcome(error=_portable(tool_name, error), is_last=is_last)), is_last


def _may_have_programs() -> bool:
    """The parent is the keeper, which adopts those that have detached themselves."""
    return sys.platform != "linux" or descendants(os.getppid()).keys() != {os.getpid()}


def _portable(tool_name: str, caught: BaseException) -> VoicedError:
    """The user's own classes of error may not survive pickling."""
    error = failure(tool_name, caught)
    kind = type(error) if type(error).__module__ == VoicedError.__module__ else VoicedError
    return kind(str(error))


def _send(replies: BinaryIO, reply: bytes) -> None:
    replies.write(len(reply).to_bytes(LENGTH_BYTES) + reply)
    replies.flush()
