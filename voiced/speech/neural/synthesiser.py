"""The process that holds a neural model: python -m voiced.speech.neural.synthesiser ENGINE PATH.

Jobs come on standard input and results leave on standard output. It ends when its input closes, however the daemon
ended.
"""

import functools
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, Protocol

import numpy as np
import onnxruntime

from voiced.speech.neural.jobs import LENGTH_BYTES, Drop, Piece, Result, Sentence, thread_count
from voiced.speech.neural.session import Session


class VoiceModel(Protocol):
    def speak(self, words: str, speed: float) -> Iterator[Piece]: ...


class Jobs:
    """One thread adds, and another works. After each piece, the most urgent sentence has its turn."""

    def __init__(self) -> None:
        self.switch = onnxruntime.RunOptions()
        self.switch.log_severity_level = 4
        self._changed = threading.Condition()
        self._wanted: dict[int, Sentence] = {}
        self._in_hand: int | None = None

    def add(self, job: Sentence | Drop) -> None:
        with self._changed:
            if isinstance(job, Sentence):
                self._wanted[job.number] = job
                self._changed.notify()
            elif self._wanted.pop(job.number, None) and job.number == self._in_hand:
                self.switch.terminate = True

    def in_order(self) -> list[Sentence]:
        """Waits until there is one. The first is then in hand."""
        with self._changed:
            self._changed.wait_for(lambda: self._wanted)
            sentences = sorted(self._wanted.values(), key=lambda sentence: -sentence.urgency)
            self._in_hand = sentences[0].number
            self.switch.terminate = False
            return sentences


def _listen(jobs: Jobs) -> None:
    try:
        while True:
            jobs.add(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _load(engine: str, path: Path, open_session: Callable[..., Session]) -> VoiceModel:
    if engine == "kokoro":
        from voiced.speech.neural.kokoro.model import load_kokoro

        return load_kokoro(path, open_session)
    from voiced.speech.neural.piper import Piper

    return Piper(open_session(path), Path(f"{path}.json"))


def _pieces(model: VoiceModel, sentence: Sentence) -> Iterator[Piece]:
    pieces = model.speak(sentence.words, sentence.speed)
    if sentence.is_streamed:
        yield from pieces
    else:
        yield Piece(np.concatenate([piece.samples for piece in pieces]), 1)


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


def _send(line: BinaryIO, result: Result) -> None:
    message = pickle.dumps(result)
    line.write(len(message).to_bytes(LENGTH_BYTES) + message)
    line.flush()


def _work(line: BinaryIO, jobs: Jobs, model: VoiceModel) -> None:
    begun: dict[Sentence, Iterator[Piece]] = {}
    while True:
        sentences = jobs.in_order()
        begun = {sentence: begun.get(sentence) or _pieces(model, sentence) for sentence in sentences}
        outcome: Piece | str
        try:
            outcome = next(begun[sentences[0]])
        # ONNX Runtime's errors share no base class.
        except Exception as error:
            outcome = _cause(error)
        if isinstance(outcome, str) or outcome.share == 1:
            jobs.add(Drop(sentences[0].number))
        _send(line, Result(sentences[0].number, outcome))


def main() -> None:
    # Hearing comes first on a busy core.
    os.nice(5)
    line = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    jobs = Jobs()
    # What a library prints must not mix with the results.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    engine, path = sys.argv[1:]
    try:
        model = _load(engine, Path(path), functools.partial(Session, threads=thread_count(), switch=jobs.switch))
    except Exception as error:
        _send(line, Result(None, f"its model does not load: {_cause(error)}"))
        # Leaving the usual way would wait for the thread that reads.
        os._exit(1)
    _work(line, jobs, model)


if __name__ == "__main__":
    main()
