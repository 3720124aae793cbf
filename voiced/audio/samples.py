"""The one audio format inside voiced: mono float32 at 16 kHz, in 10 ms frames."""

import math

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

RATE_HZ = 16_000
FRAME = 160
FRAME_S = FRAME / RATE_HZ


def silence(seconds: float) -> Samples:
    return np.zeros(round(seconds * RATE_HZ), np.float32)


def to_frames(samples: Samples) -> Samples:
    """One row per frame, the last padded with silence."""
    return np.pad(samples, (0, -len(samples) % FRAME)).reshape(-1, FRAME)


def to_pcm16(samples: Samples) -> bytes:
    return np.asarray(samples.clip(-1, 1) * 32767, "<i2").tobytes()


def level_db(samples: Samples) -> float:
    return 10 * math.log10(float(samples @ samples) / len(samples) + 1e-10)
