"""Sound files, and stand-ins for the microphone and the speaker that keep real time."""

import itertools
import re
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
# The tag that ends one file may come before the one that begins the next. The size has seven bits to a byte.
_ID3_HEADER = re.compile(rb"(?:TAG.{125})?ID3...(?P<size>[\0-\x7f]{4})", re.DOTALL)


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
        for piece in _resampled(_frames(container), "stereo" if channels == 2 else "mono"):
            block = np.asarray(piece.to_ndarray().reshape(-1, channels) / 32768, np.float32)
            pieces.append(downmix.mix(block))
            length += piece.samples
            if length > RATE_HZ * MAX_FILE_S:
                raise ValueError(f"it is longer than {MAX_FILE_S // 3600} hours")
    if not length:
        raise ValueError("it holds no sound")
    return np.concatenate(pieces)


def _frames(container: av.container.InputContainer) -> Iterator[av.AudioFrame]:
    """Where MP3 files were joined, their tags stand between the frames, and FFmpeg hands them on as sound."""
    stream = container.streams.audio[0]
    is_mp3 = stream.codec_context.name.startswith("mp3")
    tag_bytes_left = 0
    for packet in container.demux(stream):
        if is_mp3 and tag_bytes_left <= 0 and (tag := _ID3_HEADER.match(bytes(packet))):
            tag_bytes_left = tag.end() + sum(digit << 7 * place for place, digit in enumerate(reversed(tag["size"])))
        if tag_bytes_left <= 0:
            yield from packet.decode()
        tag_bytes_left -= packet.size


def _resampled(frames: Iterator[av.AudioFrame], layout: str) -> Iterator[av.AudioFrame]:
    """Files that were joined may differ in rate and channels, and a resampler takes one kind only."""
    for _, alike in itertools.groupby(frames, lambda frame: (frame.sample_rate, frame.layout.name, frame.format.name)):
        resampler = av.AudioResampler("s16", layout, RATE_HZ)
        for frame in itertools.chain(alike, [None]):
            yield from resampler.resample(frame)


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
