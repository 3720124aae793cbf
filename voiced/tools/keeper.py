"""Runs a program so that it can be ended together with all that it has started.

The keeper is a small process between voiced and the program. It kills the program and all its descendants when voiced
closes their standard input, or when the program fails. The system closes that pipe however voiced ends, SIGKILL
included. What a program leaves behind by ending well lives on until the pipe is closed.

On Linux no descendant escapes, since the keeper adopts orphans. Elsewhere it reaches the program's process group.
It imports only the standard library, so that it starts at once.
"""

import ctypes
import os
import select
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36
_LOOK_EVERY_MS = 1000
_KILL_EVERY_S = 0.005
_GIVE_UP_S = 2  # a program that runs as another user cannot be killed


def kept(command: Sequence[str], *, grace_s: float = 0) -> list[str]:
    """The same command under a keeper. With `grace_s`, it gets that long to end by itself, and again after SIGTERM."""
    return [sys.executable, "-I", "-S", __file__, str(grace_s), *command]


def descendants(ancestor: int) -> dict[int, int]:
    """The process group of each living descendant, by its process id. For Linux only."""
    children = defaultdict(list)
    groups = {}
    for pid in _every_process():
        with suppress(OSError, ValueError), open(f"/proc/{pid}/stat", "rb") as stat:
            # The name before these fields may itself hold spaces and brackets.
            state, parent, group = stat.read().rpartition(b")")[2].split()[:3]
            children[int(parent)].append(pid)
            if state != b"Z":
                groups[pid] = int(group)
    family = [ancestor]
    for member in family:
        family.extend(children.pop(member, ()))
    return {pid: groups[pid] for pid in family[1:] if pid in groups}


def _every_process() -> Iterator[int]:
    """One listing would miss the child of a shell that forks and ends while the listing is being read."""
    seen: set[str] = set()
    while unseen := set(filter(str.isdigit, os.listdir("/proc"))) - seen:
        seen |= unseen
        yield from sorted(map(int, unseen))


class _Family:
    """The program and its descendants."""

    def __init__(self, command: Sequence[str]) -> None:
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        # With a session of its own, no group in the family can hold a stranger, or the keeper.
        self._program = subprocess.Popen(command, start_new_session=True)

    @property
    def status(self) -> int | None:
        """The program's exit status as a shell would give it, once it has been reaped."""
        code = self._program.returncode
        return 128 - code if code and code < 0 else code

    def reap(self) -> bool:
        """Returns whether any of the family is left."""
        with suppress(ChildProcessError):
            while True:
                pid, wait_status = os.waitpid(-1, os.WNOHANG)
                if not pid:
                    return True
                if pid == self._program.pid and self.status is None:
                    self._program.returncode = os.waitstatus_to_exitcode(wait_status)
        return sys.platform != "linux" and _signal_groups([self._program.pid], 0)

    def let_end(self, grace_s: float) -> None:
        self._wait(grace_s)
        _signal_groups(self._groups(), signal.SIGTERM)
        self._wait(grace_s)

    def kill(self) -> None:
        # The search for the other groups takes some milliseconds.
        if self.status is None:
            _signal_groups([self._program.pid], signal.SIGSTOP)
        deadline = time.monotonic() + _GIVE_UP_S
        while self.reap() and time.monotonic() < deadline:
            groups = self._groups()
            # All are frozen first, or one could act on another's death: a mailer sends when its input ends.
            _signal_groups(groups, signal.SIGSTOP)
            _signal_groups(groups, signal.SIGKILL)
            time.sleep(_KILL_EVERY_S)

    def _wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self.reap() and time.monotonic() < deadline:
            time.sleep(_KILL_EVERY_S)

    def _groups(self) -> set[int]:
        return set(descendants(os.getpid()).values()) if sys.platform == "linux" else {self._program.pid}


def _signal_groups(groups: Iterable[int], number: int) -> bool:
    """Returns whether it reached any."""
    has_reached = False
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)
            has_reached = True
    return has_reached


class _Lookout:
    """Watches for the end of voiced, and for its word to end the family: a closed pipe, or SIGTERM."""

    def __init__(self) -> None:
        self._parent = os.getppid()
        self._signals, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup)
        for number in (signal.SIGCHLD, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        self._events = select.poll()
        self._events.register(self._signals, select.POLLIN)
        # What the pipe holds is for the program, and is not read here.
        self._events.register(sys.stdin, select.POLLHUP)

    def is_dismissed(self) -> bool:
        """Waits for news, which may also be that a child has ended."""
        ready = dict(self._events.poll(_LOOK_EVERY_MS))
        signals = os.read(self._signals, 4096) if self._signals in ready else b""
        # A fork of voiced would hold the pipe open after its death.
        return sys.stdin.fileno() in ready or signal.SIGTERM in signals or os.getppid() != self._parent


def _keep(grace_s: float, command: Sequence[str]) -> int:
    lookout = _Lookout()
    try:
        family = _Family(command)
    except OSError as error:
        sys.exit(f"voiced: cannot start {command[0]}: {error.strerror}.")
    # voiced learns of the program's end from the end of its output, which the keeper must not hold open.
    os.close(sys.stdout.fileno())
    while family.reap() and not family.status:
        if lookout.is_dismissed():
            if grace_s:
                family.let_end(grace_s)
            break
    family.kill()
    return family.status or 0


if __name__ == "__main__":
    # Python's own shutdown drops the handler for SIGTERM, and a late one would then replace the program's status.
    os._exit(_keep(float(sys.argv[1]), sys.argv[2:]))
