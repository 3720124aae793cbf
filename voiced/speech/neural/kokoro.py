"""Synthesis with the Kokoro model."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from voiced.audio.samples import Samples
from voiced.speech.models import KOKORO_STYLE_SIZE
from voiced.speech.neural.phonemes import phonemes
from voiced.speech.neural.session import Session

# The model takes up to 510, but rushes long passages.
MAX_SYMBOLS = 300


class Kokoro:
    rate_hz = 24_000

    def __init__(self, session: Session, tokenizer: Path, voice: Path) -> None:
        self._session = session
        self._vocabulary: dict[str, int] = json.loads(tokenizer.read_bytes())["model"]["vocab"]
        self._styles = np.fromfile(voice, "<f4").reshape(-1, 1, KOKORO_STYLE_SIZE)
        self._accent = "en-gb" if voice.name.startswith(("bf_", "bm_")) else "en-us"

    def speak(self, words: str, speed: float) -> Iterator[Samples]:
        # $ stands for the two ends of the input.
        symbols = "".join(filter(self._vocabulary.__contains__, phonemes(words, self._accent).replace("$", "")))
        for passage in _passages(symbols):
            inputs = {
                "input_ids": np.array([[0, *map(self._vocabulary.get, passage), 0]], np.int64),
                # A voice holds a style for each length of input.
                "style": self._styles[min(len(passage), len(self._styles)) - 1],
                "speed": np.array([speed], np.float32),
            }
            yield self._session.run(None, inputs)[0].ravel()


def _passages(symbols: str) -> Iterator[str]:
    while symbols := symbols.strip():
        end = MAX_SYMBOLS
        if len(symbols) > end:
            end = symbols.rfind(", ", 0, end) + 1 or symbols.rfind(" ", 0, end) + 1 or end
        yield symbols[:end]
        symbols = symbols[end:]
