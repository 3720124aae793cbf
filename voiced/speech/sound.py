"""Changes the loudness and the pace of finished speech."""

import io

import av
import av.filter
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voiced.audio.files import decode
from voiced.audio.samples import FRAME, RATE_HZ, Samples, silence, to_frames
from voiced.errors import VoicedError
from voiced.speech.neural.jobs import PAUSE_S, SPEECH_RMS

_CEILING = 0.99
_SILENT_PEAK = 1e-3


def samples_of(sound: bytes) -> Samples:
    try:
        return decode(io.BytesIO(sound))
    except (ValueError, av.FFmpegError) as error:
        raise VoicedError(f"The voice gave no audio: {getattr(error, 'strerror', None) or error}.") from error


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


def hastened(samples: Samples, factor: float) -> Samples:
    """Faster by the factor, or slower, at the same pitch."""
    if factor == 1:
        return samples
    graph = av.filter.Graph()
    # One filter can at most halve the pace.
    stages = [graph.add("atempo", str(factor**0.5)) for _ in range(2)]
    source = graph.add_abuffer(sample_rate=RATE_HZ, format="flt", layout="mono")
    graph.link_nodes(source, *stages, graph.add("abuffersink")).configure()
    frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
    frame.sample_rate = RATE_HZ
    graph.push(frame)
    graph.push(None)
    pieces = [silence(0)]
    while True:
        try:
            piece = graph.pull()
        except av.EOFError:
            return np.concatenate(pieces, dtype=np.float32)
        assert isinstance(piece, av.AudioFrame)
        pieces.append(piece.to_ndarray()[0].astype(np.float32))
