"""The daemon's side of the synthesiser's process.

The shared workers will not do for a neural model: each would come to hold a copy, and every stop would cost a reload.
Here a stop ends the model's run and keeps the model. Only a process that fails or hangs is killed.
"""

import os
import pickle
import subprocess
import sys
import weakref
from multiprocessing import Pipe
from pathlib import Path

import anyio

from voiced.errors import VoicedError
from voiced.speech.neural.jobs import Drop, Phrase, Result, Sentence


class Synthesiser:
    def __init__(self, engine: str, *files: Path) -> None:
        self._results, far_end = Pipe(duplex=False)
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "voiced.speech.neural.synthesiser", engine, *files],
                stdin=subprocess.PIPE,
                stdout=far_end.fileno(),
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                # Ctrl-C reaches the whole process group, and is for the daemon to handle.
                process_group=0,
            )
        weakref.finalize(self, _end, self._process)
        assert self._process.stdin
        self._jobs = self._process.stdin.fileno()
        os.set_blocking(self._jobs, False)
        self._number = 0
        self._has_answered = False
        self._is_killed = False

    @property
    def is_alive(self) -> bool:
        return not self._is_killed and self._process.poll() is None

    @property
    def is_ready(self) -> bool:
        return self.is_alive and (self._has_answered or self._results.poll())

    def kill(self) -> None:
        self._is_killed = True
        self._process.kill()

    def send(self, job: Sentence | Phrase | Drop) -> None:
        """Never waits: a process that has stopped reading is killed, which the next read shows."""
        message = pickle.dumps(job)
        try:
            is_sent = os.write(self._jobs, message) == len(message)
        except OSError:
            is_sent = False
        if not is_sent:
            self.kill()

    async def speak(self, words: str, speed: float) -> bytes:
        """One caller at a time."""
        self._number += 1
        self.send(Sentence(self._number, words, speed))
        try:
            while (result := await self._receive()).number != self._number:
                if not result.number and result.error:
                    self.kill()
                    break
        except anyio.get_cancelled_exc_class():
            self.send(Drop())
            raise
        if result.error:
            raise VoicedError(result.error)
        return result.sound

    async def _receive(self) -> Result:
        await anyio.wait_readable(self._results.fileno())
        self._has_answered = True
        try:
            # Not abandoned on a stop, since half a message would spoil the next.
            result: Result = await anyio.to_thread.run_sync(self._results.recv)
        except (EOFError, OSError) as error:
            self.kill()
            raise VoicedError("its process has ended") from error
        return result


def _end(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()
