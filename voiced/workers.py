"""Runs work that a thread could not abandon in a process, which a cancellation kills."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, TypeVarTuple

import anyio
from anyio import to_process

_Args = TypeVarTuple("_Args")
_Result = TypeVar("_Result")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


async def in_worker(lane: anyio.CapacityLimiter, job: Callable[[*_Args], _Result], *args: *_Args) -> _Result:
    """For a job that has no effects. It gets a second worker, since the first may have died while it was idle."""
    with suppress(anyio.BrokenWorkerProcess):
        return await _in_worker_once(lane, job, *args)
    return await _in_worker_once(lane, job, *args)


async def _in_worker_once(lane: anyio.CapacityLimiter, job: Callable[[*_Args], _Result], *args: *_Args) -> _Result:
    return await to_process.run_sync(_run, job, args, cancellable=True, limiter=lane)


def _run(job: Callable[[*_Args], _Result], args: tuple[*_Args]) -> _Result:
    # Hearing comes first on a busy core. Ctrl-C reaches the whole process group, and the daemon ends its own workers.
    os.setpriority(os.PRIO_PROCESS, 0, max(5, os.getpriority(os.PRIO_PROCESS, 0)))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return job(*args)
