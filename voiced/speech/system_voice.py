"""Synthesis with pyttsx3. It runs in a worker process, because pyttsx3 cannot be interrupted."""

import functools
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from voiced.errors import VoicedError

WORDS_PER_MINUTE = 180
_TIMEOUT_S = 20


@functools.cache
def _engine(voice: str) -> Any:
    try:
        import pyttsx3

        engine = pyttsx3.init()
    except (OSError, RuntimeError) as error:
        raise VoicedError(f"Cannot start the speech engine ({error}). Run: sudo apt-get install espeak-ng") from None
    engine.setProperty("rate", WORDS_PER_MINUTE)
    if sys.platform == "linux":
        engine.setProperty("voice", voice)
    return engine


def synthesise(text: str, voice: str) -> bytes:
    """The text as the content of an audio file."""
    engine, finished = _engine(voice), threading.Event()
    listener = engine.connect("finished-utterance", lambda **_: finished.set())
    with tempfile.TemporaryDirectory(prefix="voiced-") as folder:
        path = Path(folder, "speech.wav")
        try:
            engine.save_to_file(text, str(path))
            # It may return before the file is written.
            engine.runAndWait()
            if not finished.wait(_TIMEOUT_S) or not path.exists():
                raise VoicedError("The speech engine made no sound. Check that `espeak-ng hello` works.")
        finally:
            engine.disconnect(listener)
        return path.read_bytes()
