"""Synthesis with Kokoro, from the folder that `convert` has made.

The front reads a whole passage, and gives features for each frame. The generator then turns a window of them at a time
into sound, so speech begins long before its end is made.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from voiced.audio.samples import RATE_HZ, Samples
from voiced.speech.neural.jobs import PAUSE_S, STYLE_SIZE, Piece
from voiced.speech.neural.kokoro.phonemes import phonemes
from voiced.speech.neural.session import Session

MODEL_RATE_HZ = 24_000
FRAME_SAMPLES = 300
# Of the spectra that the generator takes and gives, in samples.
WINDOW = 20
HOP = 5
# The model takes up to 510, but rushes long passages, and takes long to begin them.
MAX_SYMBOLS = 200

# The model puts about a second of silence around each passage. Its loudness is -9.5 there, and above 0 in speech.
_AUDIBLE = -6
_SOFT_EDGE_FRAMES = 3
# Each window must be made while the sound before it plays, so they grow slowly.
_FIRST_WINDOW_FRAMES = 22
_LARGEST_WINDOW_FRAMES = 80
_WINDOW_GROWTH = 1.25
# With these on either side, a window's error is below that of the 8-bit arithmetic.
_CONTEXT_FRAMES = 3
_CROSSFADE = np.linspace(0, 1, FRAME_SAMPLES // 2, dtype=np.float32)
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


@dataclass(frozen=True)
class Frames:
    """What the front makes of a passage."""

    features: Samples
    harmonics: Samples  # a wave at the voice's pitch
    loudness: Samples

    @property
    def spoken(self) -> range:
        audible = np.flatnonzero(self.loudness > _AUDIBLE)
        if not audible.size:
            return range(0)
        return range(len(self.loudness))[max(0, audible[0] - _SOFT_EDGE_FRAMES) : audible[-1] + _SOFT_EDGE_FRAMES + 1]

    def generator_inputs(self, start: int, end: int) -> dict[str, Samples]:
        """Frames beyond either end of the passage repeat its first or its last."""
        wave = self.harmonics.take(
            np.arange(start * FRAME_SAMPLES - WINDOW // 2, end * FRAME_SAMPLES + WINDOW // 2), mode="clip"
        )
        spectrum = np.fft.rfft(sliding_window_view(wave, WINDOW)[::HOP] * _HANN).T
        return {
            "features": self.features.take(np.arange(start, end), axis=-1, mode="clip"),
            "source": np.concatenate([np.abs(spectrum), np.angle(spectrum)])[None],
        }


class Front:
    def __init__(self, session: Session, folder: Path) -> None:
        self._session = session
        self._vocabulary: dict[str, int] = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
        (voice,) = folder.glob("*.bin")
        self._styles = np.fromfile(voice, "<f4").reshape(-1, 1, STYLE_SIZE)
        self._accent = "en-gb" if voice.name.startswith(("bf_", "bm_")) else "en-us"

    def passages(self, words: str) -> list[str]:
        # $ stands for the two ends of the input.
        symbols = "".join(filter(self._vocabulary.__contains__, phonemes(words, self._accent).replace("$", "")))
        passages = []
        while symbols := symbols.strip():
            end = MAX_SYMBOLS
            if len(symbols) > end:
                end = symbols.rfind(", ", 0, end) + 1 or symbols.rfind(" ", 0, end) + 1 or end
            passages.append(symbols[:end])
            symbols = symbols[end:]
        return passages

    def style(self, passage: str) -> Samples:
        """A voice holds one for each length of passage. Its first half is the timbre, and its second the prosody."""
        return np.asarray(self._styles[min(len(passage), len(self._styles)) - 1])

    def frames(self, passage: str, speed: float) -> Frames:
        inputs = {
            "input_ids": np.array([[0, *map(self._vocabulary.get, passage), 0]], np.int64),
            "style": self.style(passage),
            "speed": np.array([speed], np.float32),
        }
        features, harmonics, loudness = self._session.run(None, inputs)
        return Frames(features, harmonics.ravel(), loudness.ravel())


class Kokoro:
    def __init__(self, front: Front, generator: Session) -> None:
        self._front = front
        self._generator = generator

    def speak(self, words: str, speed: float) -> Iterator[Piece]:
        resampler = soxr.ResampleStream(MODEL_RATE_HZ, RATE_HZ, 1)
        pause = np.zeros(round(PAUSE_S * MODEL_RATE_HZ), np.float32)
        passages = self._front.passages(words)
        for number, passage in enumerate(passages):
            if number:
                yield Piece(resampler.resample_chunk(pause), number / len(passages))
            frames = self._front.frames(passage, speed)
            made = 0
            for sound in self.sound_of(frames):
                made += len(sound)
                share = made / (len(frames.spoken) * FRAME_SAMPLES + len(pause))
                yield Piece(resampler.resample_chunk(sound).clip(-1, 1), (number + share) / len(passages))
        yield Piece(resampler.resample_chunk(pause, last=True), 1)

    def sound_of(self, frames: Frames) -> Iterator[Samples]:
        overhang = np.zeros_like(_CROSSFADE)
        for start, end in _windows(frames.spoken):
            inputs = frames.generator_inputs(start - _CONTEXT_FRAMES, end + _CONTEXT_FRAMES)
            sound = self._generator.run(None, inputs)[0].ravel()[_CONTEXT_FRAMES * FRAME_SAMPLES :]
            sound[: len(_CROSSFADE)] = sound[: len(_CROSSFADE)] * _CROSSFADE + overhang * (1 - _CROSSFADE)
            length = (end - start) * FRAME_SAMPLES
            overhang = sound[length : length + len(_CROSSFADE)]
            yield sound[:length]


def _windows(frames: range) -> Iterator[tuple[int, int]]:
    start = frames.start
    size = _FIRST_WINDOW_FRAMES
    while start < frames.stop:
        end = min(start + size, frames.stop)
        yield start, end
        start = end
        size = min(round(size * _WINDOW_GROWTH), _LARGEST_WINDOW_FRAMES)


def load_kokoro(folder: Path, open_session: Callable[..., Session] = Session) -> Kokoro:
    front = Front(open_session(folder / "front.onnx"), folder)
    return Kokoro(front, open_session(folder / "generator.onnx", has_arena=True))
