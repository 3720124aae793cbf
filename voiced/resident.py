"""A worker process that keeps what its jobs have loaded, such as a model, and ends itself when it has been idle.

The shared workers will not do for that: each would come to hold a copy, and none gives its memory back.
"""

import os
import pickle
import select
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, TypeVarTuple, cast

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

_Args = TypeVarTuple("_Args")
_Result = TypeVar("_Result")

_LENGTH_BYTES = 8
_NICENESS = 10  # hearing comes first on a busy core, and the voice second
_GONE = (anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.IncompleteRead, ConnectionError)


class ResidentWorker:
    """Runs one job at a time. Cancelling a job kills the process, and the next job starts a new one."""

    def __init__(self, idle_s: float) -> None:
        self._idle_s = idle_s
        self._process: Process | None = None
        self._one_job = anyio.Lock()

    async def run(self, job: Callable[[*_Args], _Result], *args: *_Args) -> _Result:
        """For a job that has no effects. It gets a second process, since the first may just have ended itself."""
        async with self._one_job:
            with suppress(anyio.BrokenWorkerProcess):
                return await self._run_once(job, args)
            return await self._run_once(job, args)

    async def aclose(self) -> None:
        process = self._process
        self._process = None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            with anyio.CancelScope(shield=True):
                await process.aclose()

    async def _run_once(self, job: Callable[..., _Result], args: tuple[Any, ...]) -> _Result:
        try:
            process = self._process or await self._start()
            self._process = process
            assert process.stdin
            assert process.stdout
            await process.stdin.send(pickle.dumps((job, args)))
            replies = BufferedByteReceiveStream(process.stdout)
            length = int.from_bytes(await replies.receive_exactly(_LENGTH_BYTES))
            error, result = pickle.loads(await replies.receive_exactly(length))
        except BaseException as interruption:
            await self.aclose()
            if isinstance(interruption, _GONE):
                raise anyio.BrokenWorkerProcess from interruption
            raise
        if error:
            raise error
        return cast(_Result, result)

    async def _start(self) -> Process:
        return await anyio.open_process(
            [sys.executable, "-P", "-m", __name__, str(self._idle_s)],
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )


def _serve(idle_s: float) -> None:
    """Jobs come on standard input, and their results leave on standard output."""
    os.nice(_NICENESS)
    # Ctrl-C reaches the whole process group, and is for the daemon to handle.
    os.setpgid(0, 0)
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # What a library prints must not mix with the results.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    while select.select([sys.stdin], [], [], idle_s)[0]:
        job, args = pickle.load(sys.stdin.buffer)
        try:
            reply = pickle.dumps((None, job(*args)))
        except Exception as error:
            reply = pickle.dumps((error, None))
        results.write(len(reply).to_bytes(_LENGTH_BYTES) + reply)
        results.flush()


if __name__ == "__main__":
    with suppress(EOFError):
        _serve(float(sys.argv[1]))
