"""Levels finished speech. It needs no FFmpeg, so that the synthesiser's process stays small."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voiced.audio.samples import FRAME, Samples, silence, to_frames
from voiced.errors import VoicedError
from voiced.speech.neural.jobs import PAUSE_S, SPEECH_RMS

_CEILING = 0.99
_SILENT_PEAK = 1e-3


def tidied(samples: Samples) -> Samples:
    """The speech begun at once, at the usual level, and with one short pause at its end."""
    frames = to_frames(samples)
    peaks = np.abs(frames).max(axis=1)
    if peaks.max() < _SILENT_PEAK:
        raise VoicedError("The voice gave only silence.")
    audible = np.flatnonzero(peaks > peaks.max() / 100)
    speech = frames[max(0, audible[0] - 2) : audible[-1] + 3].ravel()
    return np.concatenate([amplified(speech, SPEECH_RMS / float(frames[audible].std() + 1e-6)), silence(PAUSE_S)])


def amplified(samples: Samples, gain: float) -> Samples:
    """The gain eases off around each peak that would not fit, so the wave keeps its shape."""
    if gain <= 1:
        return samples * np.float32(gain)
    allowed = np.minimum(gain, _CEILING / (np.abs(to_frames(samples)).max(axis=1) + 1e-9))
    # At each edge of a frame, the lower gain of the frames on either side.
    edges = sliding_window_view(np.pad(allowed, 1, "edge"), 2).min(axis=1)
    gains = np.interp(np.arange(len(samples)), np.arange(len(edges)) * FRAME, edges)
    return np.asarray(samples * gains, np.float32)
