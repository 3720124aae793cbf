"""Sound files, and stand-ins for the microphone and the speaker that keep real time."""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import anyio
import av
import numpy as np

from voiced.audio.conditioning import Downmix
from voiced.audio.samples import FRAME_S, RATE_HZ, Samples, open_wav, silence, to_frames, to_pcm16
from voiced.errors import VoicedError

MAX_FILE_S = 4 * 3600


def read_audio(path: Path) -> Samples:
    try:
        # Given a name, FFmpeg would take "http:..." for an address.
        with path.open("rb") as file:
            return decode(file)
    except (OSError, ValueError, av.FFmpegError) as error:
        cause = getattr(error, "strerror", None) or error
        raise VoicedError(f"Cannot read audio from {path}: {cause}. Give a WAV, FLAC, MP3, M4A or Ogg file.") from error


def decode(file: BinaryIO) -> Samples:
    # faster-whisper's decode_audio collects garbage on every call, which would stall the brake.
    pieces = []
    length = 0
    downmix = Downmix()
    # A playlist must not make FFmpeg open other files or hosts.
    with av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
        if not container.streams.audio:
            raise ValueError("it has no sound track")
        channels = min(container.streams.audio[0].codec_context.layout.nb_channels, 2) or 1
        resampler = av.AudioResampler("s16", "stereo" if channels == 2 else "mono", RATE_HZ)
        for frame in itertools.chain(container.decode(audio=0), [None]):
            for piece in resampler.resample(frame):
                block = np.asarray(piece.to_ndarray().reshape(-1, channels) / 32768, np.float32)
                pieces.append(downmix.mix(block))
                length += piece.samples
            if length > RATE_HZ * MAX_FILE_S:
                raise ValueError(f"it is longer than {MAX_FILE_S // 3600} hours")
    if not length:
        raise ValueError("it holds no sound")
    return np.concatenate(pieces)


async def every_frame(tick: Callable[[], object]) -> None:
    began = anyio.current_time()
    for count in itertools.count(1):
        await anyio.sleep_until(began + count * FRAME_S)
        tick()


class Recording:
    """Gives what it was told to say, then silence."""

    def __init__(self) -> None:
        self._frames: deque[Samples] = deque()

    @property
    def is_over(self) -> bool:
        return not self._frames

    def say(self, samples: Samples) -> None:
        self._frames.extend(to_frames(samples))

    def pull(self) -> Samples:
        return self._frames.popleft() if self._frames else silence(FRAME_S)


@contextmanager
def wav_writer(path: Path) -> Iterator[Callable[[Samples], None]]:
    try:
        file = path.open("wb")
    except OSError as error:
        raise VoicedError(
            f"Cannot write {path}: {error.strerror}. Give --output a path in a writable folder."
        ) from error
    with file, open_wav(file) as wav:
        yield lambda samples: wav.writeframesraw(to_pcm16(samples))
