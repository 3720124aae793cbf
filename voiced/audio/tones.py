"""Short tones: rising for a wake, falling for a stop, low for an error."""

import functools
from typing import Literal

import numpy as np

from voiced.audio.samples import RATE_HZ, Samples, silence

Tone = Literal["wake", "stop", "error"]

_NOTES_HZ = {"wake": (660, 880), "stop": (784, 523), "error": (311, 311, 311)}
_NOTE_S = 0.07
_LEVEL = 0.25


@functools.cache
def tone(name: Tone) -> Samples:
    time = np.arange(round(_NOTE_S * RATE_HZ)) / RATE_HZ
    notes = [_LEVEL * np.hanning(len(time)) * np.sin(2 * np.pi * hz * time) for hz in _NOTES_HZ[name]]
    return np.concatenate([*notes, silence(0.03)], dtype=np.float32)
