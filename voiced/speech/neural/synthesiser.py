"""The process that holds a neural model: python -m voiced.speech.neural.synthesiser ENGINE VOICE [MODEL_FOLDER].

Jobs come on standard input and results leave on standard output. It ends when its input closes, however the daemon
ended.
"""

import os
import pickle
import sys
import threading
from collections import deque
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime

from voiced.audio.samples import Samples, to_pcm16, to_wav
from voiced.speech import phrases
from voiced.speech.neural.jobs import Drop, Phrase, Result, Sentence
from voiced.speech.neural.session import Session


class VoiceModel(Protocol):
    rate_hz: int

    def speak(self, words: str, speed: float) -> Iterator[Samples]: ...


class Jobs:
    """One thread adds, and another works. A sentence goes ahead of phrases, and interrupts the one in hand."""

    def __init__(self) -> None:
        self.switch = onnxruntime.RunOptions()
        self.switch.log_severity_level = 4
        self._changed = threading.Condition()
        self._sentence: Sentence | None = None
        self._phrases: deque[Phrase] = deque()

    def add(self, job: Sentence | Phrase | Drop) -> None:
        with self._changed:
            if isinstance(job, Phrase):
                self._phrases.append(job)
            else:
                self._sentence = job if isinstance(job, Sentence) else None
                self.switch.terminate = True
            self._changed.notify()

    def take(self) -> Sentence | Phrase:
        with self._changed:
            self._changed.wait_for(lambda: self._sentence or self._phrases)
            job = self._sentence or self._phrases.popleft()
            self._sentence = None
            self.switch.terminate = False
            return job


def _listen(jobs: Jobs) -> None:
    try:
        while True:
            jobs.add(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _load(switch: onnxruntime.RunOptions, engine: str, voice: Path, *folders: Path) -> VoiceModel:
    if engine == "kokoro":
        from voiced.speech.neural.kokoro import Kokoro

        return Kokoro(Session(folders[0] / "model.onnx", switch), folders[0] / "tokenizer.json", voice)
    from voiced.speech.neural.piper import Piper

    return Piper(Session(voice, switch), Path(f"{voice}.json"))


def _wav(model: VoiceModel, job: Sentence | Phrase) -> bytes:
    samples = np.concatenate(list(model.speak(job.words, job.speed)))
    return to_wav(to_pcm16(samples / max(1, np.abs(samples).max())), model.rate_hz)


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


def _work(line: Connection, jobs: Jobs, model: VoiceModel) -> None:
    while True:
        job = jobs.take()
        try:
            if isinstance(job, Sentence):
                line.send(Result(job.number, _wav(model, job)))
            elif not job.file.exists():
                phrases.store(job.file, _wav(model, job))
        # ONNX Runtime's errors share no base class.
        except Exception as error:
            if isinstance(job, Sentence):
                line.send(Result(job.number, error=_cause(error)))
            elif jobs.switch.terminate:
                jobs.add(job)


def main() -> None:
    # Hearing comes first on a busy core.
    os.nice(5)
    line = Connection(os.dup(sys.stdout.fileno()))
    jobs = Jobs()
    # What a library prints must not mix with the results.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    try:
        model = _load(jobs.switch, sys.argv[1], *map(Path, sys.argv[2:]))
    except Exception as error:
        line.send(Result(0, error=f"its model does not load: {_cause(error)}"))
        # The daemon ends this process once it has read why.
        threading.Event().wait()
    else:
        line.send(Result(0))
        _work(line, jobs, model)


if __name__ == "__main__":
    main()
