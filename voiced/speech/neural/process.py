"""The daemon's side of the synthesiser's process.

The shared workers will not do for a neural model: each would come to hold a copy, and every stop would cost a reload.
Here a stop ends the model's run and keeps the model. Nothing here waits for the process to do anything.
"""

import asyncio
import itertools
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

import anyio

from voiced.brake import Countdown
from voiced.errors import VoicedError
from voiced.speech.neural.jobs import LENGTH_BYTES, Drop, Piece, Result, Sentence, Urgency

PieceSink = Callable[[Piece], Awaitable[None]]

IDLE_S = 300
HUNG_AFTER_S = 120
PROMPT_PATIENCE_S = 3
_READ_BYTES = 1 << 16


class LateError(Exception):
    """The model works, but a prompt cannot wait for it any longer."""


@dataclass
class _Order:
    patience: Countdown
    outcomes: asyncio.Queue[Piece | str] = field(default_factory=asyncio.Queue)


class Synthesiser:
    """It ends when it has been idle for a while, which gives all its memory back."""

    def __init__(self, engine: str, path: Path) -> None:
        self.is_alive = True
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "voiced.speech.neural.synthesiser", engine, path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            # Ctrl-C reaches the whole process group, and is for the daemon to handle.
            process_group=0,
        )
        assert self._process.stdin
        assert self._process.stdout
        self._jobs = self._process.stdin.fileno()
        self._results = self._process.stdout.fileno()
        os.set_blocking(self._jobs, False)
        self._unread = bytearray()
        self._numbers = itertools.count()
        self._orders: dict[int, _Order] = {}
        self._is_frozen = False
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._results, self._read)
        self._idle_timer = self._loop.call_later(IDLE_S, self._end_if_idle)

    def stay_awake(self) -> None:
        self._idle_timer.cancel()
        self._idle_timer = self._loop.call_later(IDLE_S, self._end_if_idle)

    def freeze(self, is_frozen: bool) -> None:
        """Takes the process off the cores at once, in the middle of whatever it does. That time counts for nothing."""
        if is_frozen != self._is_frozen:
            self._is_frozen = is_frozen
            self._process.send_signal(signal.SIGSTOP if is_frozen else signal.SIGCONT)
            for order in self._orders.values():
                order.patience.run(not is_frozen)

    def end(self, cause: str = "its process has ended") -> None:
        self.is_alive = False
        self._process.kill()
        for order in self._orders.values():
            order.outcomes.put_nowait(cause)

    async def speak(self, words: str, speed: float, urgency: Urgency, sink: PieceSink, *, is_streamed: bool) -> None:
        number = next(self._numbers)
        may_be_late = urgency is Urgency.PROMPT
        with anyio.CancelScope() as scope:
            order = _Order(Countdown(scope, PROMPT_PATIENCE_S if may_be_late else HUNG_AFTER_S))
            order.patience.run(not self._is_frozen)
            self._orders[number] = order
            try:
                self._send(Sentence(number, words, speed, urgency, is_streamed))
                while isinstance(outcome := await order.outcomes.get(), Piece):
                    may_be_late = False
                    order.patience.restart(HUNG_AFTER_S)
                    await sink(outcome)
                    if outcome.share == 1:
                        return
                raise VoicedError(outcome)
            finally:
                del self._orders[number]
                self._send(Drop(number))
                self.stay_awake()
        if may_be_late:
            raise LateError
        self.end()
        raise VoicedError(f"it made no sound in {HUNG_AFTER_S} s")

    def _send(self, job: Sentence | Drop) -> None:
        """A process that has stopped reading is ended."""
        message = pickle.dumps(job)
        try:
            is_sent = self.is_alive and os.write(self._jobs, message) == len(message)
        except OSError:
            is_sent = False
        if not is_sent:
            self.end()

    def _read(self) -> None:
        if not (data := os.read(self._results, _READ_BYTES)):
            self._loop.remove_reader(self._results)
            # This closes the pipes and reaps the process, which has already let go of its memory.
            with self._process:
                self.end()
        self._unread += data
        while len(self._unread) >= (end := LENGTH_BYTES + int.from_bytes(self._unread[:LENGTH_BYTES])):
            result: Result = pickle.loads(self._unread[LENGTH_BYTES:end])
            del self._unread[:end]
            if result.number is None:
                self.end(str(result.outcome))
            elif order := self._orders.get(result.number):
                order.outcomes.put_nowait(result.outcome)

    def _end_if_idle(self) -> None:
        if not self._orders:
            self.end()
