"""Decodes finished speech, and changes its pace."""

import io

import av
import av.filter
import numpy as np

from voiced.audio.files import decode
from voiced.audio.samples import RATE_HZ, Samples, silence
from voiced.errors import VoicedError


def samples_of(sound: bytes) -> Samples:
    try:
        return decode(io.BytesIO(sound))
    except (ValueError, av.FFmpegError) as error:
        raise VoicedError(f"The voice gave no audio: {getattr(error, 'strerror', None) or error}.") from error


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
