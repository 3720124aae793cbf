"""Synthesis with pyttsx3. It runs in a worker process, because pyttsx3 cannot be interrupted."""

import functools
import io
import re
import sys
import tempfile
import threading
import time
import wave
from pathlib import Path
from typing import Any

from voiced.errors import VoicedError
from voiced.language import ENGLISH, MANDARIN
from voiced.speech.polyphones import unambiguous

WORDS_PER_MINUTE = 180
_TIMEOUT_S = 20
_HAS_ESPEAK = sys.platform == "linux"
_PINYIN_VOICE = "cmn-latn-pinyin"
_ENGLISH_RUN = re.compile(r"([A-Za-z]++(?:[ '.-][A-Za-z]++)*+[^\w]*+)")


def synthesise(text: str, voice: str, speed: float = 1) -> bytes:
    """The text as the content of an audio file."""
    if not (_HAS_ESPEAK and _PINYIN_VOICE in voice.lower()):
        return _utter(text, voice, speed)
    # The Mandarin voice would take English words for pinyin.
    runs = enumerate(_ENGLISH_RUN.split(unambiguous(text)))
    _, plus, variant = voice.partition("+")
    voices = (voice, ENGLISH.lines.voice + plus + variant)
    sounds = [_utter(run, voices[index % 2], speed) for index, run in runs if any(map(str.isalnum, run))]
    return _joined(sounds or [_utter(text, voice, speed)])


@functools.cache
def warm_up(voice: str) -> None:
    """Starts the engine in this process, and checks that it has the voice."""
    _utter("1", voice, 1)


@functools.cache
def _engine() -> Any:
    try:
        import pyttsx3

        engine = pyttsx3.init()
    except (OSError, RuntimeError) as error:
        raise VoicedError(f"Cannot start the speech engine ({error}). Run: sudo apt-get install espeak-ng") from None
    if _HAS_ESPEAK:
        # Or the first settings would be put off until `runAndWait`, past the point where `_settle` can wait for them.
        engine.proxy.setBusy(False)
    return engine


@functools.cache
def _as_installed(voice: str) -> str:
    """Before 1.51, espeak-ng has only one Mandarin voice, which does what the pinyin voice does now."""
    if _PINYIN_VOICE not in voice.lower():
        return voice
    has_it = any(_PINYIN_VOICE in known.id.lower() for known in _engine().getProperty("voices"))
    return voice if has_it else voice.replace(_PINYIN_VOICE, "cmn")


def _settle() -> None:
    """Waits for espeak's own thread. While that works, pyttsx3 cancels a new text, and a change of voice can crash."""
    if _HAS_ESPEAK:
        from pyttsx3.drivers import _espeak

        deadline = time.monotonic() + _TIMEOUT_S
        while _espeak.IsPlaying() and time.monotonic() < deadline:
            time.sleep(0.0005)


def _utter(text: str, voice: str, speed: float) -> bytes:
    engine = _engine()
    finished = threading.Event()
    refused = threading.Event()
    listeners = [
        engine.connect("finished-utterance", lambda **_: finished.set()),
        # pyttsx3 reports an unknown voice only here, and speaks on in the last one.
        engine.connect("error", lambda **_: refused.set()),
    ]
    with tempfile.TemporaryDirectory(prefix="voiced-") as folder:
        path = Path(folder, "speech.wav")
        try:
            _settle()
            if _HAS_ESPEAK or voice not in (MANDARIN.lines.voice, ENGLISH.lines.voice):
                engine.setProperty("voice", _as_installed(voice))
            engine.setProperty("rate", round(WORDS_PER_MINUTE * speed))
            _settle()
            engine.save_to_file(text, str(path))
            # It may return before the file is written.
            engine.runAndWait()
            if not finished.wait(_TIMEOUT_S) or not path.exists():
                raise VoicedError("The speech engine made no sound. Check that `espeak-ng hello` works.")
        finally:
            for listener in listeners:
                engine.disconnect(listener)
        if refused.is_set():
            raise VoicedError(f'There is no system voice "{voice}". Set voice.name to one from `espeak-ng --voices`.')
        return path.read_bytes()


def _joined(sounds: list[bytes]) -> bytes:
    """One WAV file, without the pause that ends each sound but the last."""
    with wave.open(whole := io.BytesIO(), "wb") as joined:
        for number, sound in enumerate(sounds, 1):
            with wave.open(io.BytesIO(sound)) as part:
                if number == 1:
                    joined.setparams(part.getparams())
                pcm = part.readframes(part.getnframes())
            audible = len(pcm.rstrip(b"\0"))
            joined.writeframes(pcm if number == len(sounds) else pcm[: audible + audible % 2])
    return whole.getvalue()
