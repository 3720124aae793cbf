"""The one audio format inside voiced: mono float32 at 16 kHz, in 10 ms frames."""

import math
import wave
from io import BytesIO
from typing import BinaryIO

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


def open_wav(file: BinaryIO, rate_hz: int = RATE_HZ) -> wave.Wave_write:
    wav = wave.open(file, "wb")  # noqa: SIM115
    wav.setparams((1, 2, rate_hz, 0, "NONE", ""))
    return wav


def to_wav(pcm16: bytes, rate_hz: int = RATE_HZ) -> bytes:
    with open_wav(file := BytesIO(), rate_hz) as wav:
        wav.writeframes(pcm16)
    return file.getvalue()


def level_db(samples: Samples) -> float:
    return 10 * math.log10(float(samples @ samples) / len(samples) + 1e-10)
