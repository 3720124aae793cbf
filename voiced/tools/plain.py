"""Runs plain `def` tools in a process, since a thread could not be stopped.

A call that does not return takes with it every program that it has started. One that returns leaves them running
until voiced ends. Its process then takes no further call, so that stopping a later one does not touch them.
"""

import os
import pickle
import subprocess
import sys
import weakref
from contextlib import suppress
from typing import cast

import anyio

from voiced.errors import VoicedError
from voiced.gateway.actions import current_action
from voiced.tools.api import Context
from voiced.tools.keeper import kept
from voiced.tools.plain_worker import GO, LENGTH_BYTES, CallOrder, CallOutcome, serve
from voiced.tools.sources import ToolSource

_END_WITHIN_S = 0.5

# Holds open the pipes of those whose programs still run, across reloads.
_retired: list["_Worker"] = []


class _WorkerGoneError(Exception):
    pass


class PlainTools:
    """Runs one call at a time. The process is used again when it can be, since it is slow to start."""

    def __init__(self) -> None:
        self._idle: _Worker | None = None
        self._one_call = anyio.Lock()

    async def call(self, source: ToolSource, name: str, arguments: dict[str, object], context: Context) -> object:
        request = CallOrder(source, name, pickle.dumps(arguments))
        async with self._one_call:
            # Making ready may run the file's top level.
            await context.checkpoint()
            worker = await self._ready_for(request)
            try:
                # That may have taken seconds. From this gate to the start, nothing awaits.
                await context.checkpoint()
                current_action().note_departure()
                reply = await worker.go()
            except BaseException as interruption:
                await worker.end()
                if isinstance(interruption, _WorkerGoneError):
                    raise VoicedError(f"{name} failed: its process ended with status {worker.status}.") from None
                raise
            await self._put_away(worker, reply)
        if reply.error:
            raise reply.error
        return reply.result

    async def _ready_for(self, request: CallOrder) -> "_Worker":
        idle = self._idle
        self._idle = None
        if idle:
            # It may have ended meanwhile. The tool has not started, so a second try repeats nothing.
            with suppress(_WorkerGoneError):
                await idle.make_ready(request)
                return idle
        worker = _Worker()
        try:
            await worker.make_ready(request)
        except _WorkerGoneError:
            raise VoicedError(
                f"{request.tool_name} did not start: loading {request.source} ended with status {worker.status}."
            ) from None
        return worker

    async def _put_away(self, worker: "_Worker", reply: CallOutcome) -> None:
        if not reply.is_last:
            self._idle = worker
        elif reply.error:
            await worker.end()
        else:
            _retired[:] = [other for other in (*_retired, worker) if other.status is None]


class _Worker:
    """A process under a keeper. It is not anyio's kind, which could not outlast the block that opened it."""

    def __init__(self) -> None:
        # Run with -m, the module would be __main__, and its classes would pickle under that name.
        program = [sys.executable, "-P", "-c", f"from {serve.__module__} import serve; serve()"]
        self._keeper = subprocess.Popen(
            kept(program),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            # Ctrl-C reaches the whole process group, and is for the daemon to handle.
            start_new_session=True,
        )
        assert self._keeper.stdin
        assert self._keeper.stdout
        self._requests = self._keeper.stdin.fileno()
        self._replies = self._keeper.stdout.fileno()
        os.set_blocking(self._requests, False)
        # A reload drops the idle worker with the old tools.
        self._dismiss = weakref.finalize(self, _dismiss, self._keeper)

    @property
    def status(self) -> int | None:
        """The exit status, once the process and all its programs have ended."""
        return self._keeper.poll()

    async def make_ready(self, request: CallOrder) -> None:
        """Ends the process if it raises."""
        try:
            unsent = memoryview(pickle.dumps(request))
            while unsent:
                await anyio.wait_writable(self._requests)
                unsent = unsent[self._write(unsent) :]
            if error := (await self._reply()).error:
                raise error
        except BaseException:
            await self.end()
            raise

    async def go(self) -> CallOutcome:
        """Starts the tool before it first awaits."""
        self._write(GO)
        return await self._reply()

    async def end(self) -> None:
        self._dismiss()
        with anyio.CancelScope(shield=True), suppress(subprocess.TimeoutExpired):
            await anyio.to_thread.run_sync(self._keeper.wait, _END_WITHIN_S)

    def _write(self, data: bytes | memoryview) -> int:
        try:
            return os.write(self._requests, data)
        except BrokenPipeError:
            raise _WorkerGoneError from None

    async def _reply(self) -> CallOutcome:
        length = int.from_bytes(await self._read(LENGTH_BYTES))
        return cast(CallOutcome, pickle.loads(await self._read(length)))

    async def _read(self, length: int) -> bytearray:
        data = bytearray()
        while len(data) < length:
            await anyio.wait_readable(self._replies)
            if not (piece := os.read(self._replies, length - len(data))):
                raise _WorkerGoneError
            data += piece
        return data


def _dismiss(keeper: subprocess.Popen[bytes]) -> None:
    # Closing is not enough while a fork of this process holds the pipe too.
    keeper.terminate()
    for pipe in filter(None, (keeper.stdin, keeper.stdout)):
        pipe.close()
