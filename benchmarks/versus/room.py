"""The virtual room: it speaks into the microphone, and notes when the microphone and the speaker carry sound."""

import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.sound_server import SoundServer
from voiced.audio.files import read_audio
from voiced.audio.samples import FRAME, FRAME_S, RATE_HZ, level_db

RECORDINGS = Path(__file__).parents[2] / "audio_fixtures"
STREAM_FORMAT = ["--format=float32le", f"--rate={RATE_HZ}", "--channels=1"]
HISS_DB = -60
AUDIBLE_DB = -50


@dataclass(frozen=True)
class Utterance:
    onset: float
    end: float


class Meter:
    """Notes, for each 10 ms frame of a stream, when it arrived and whether it was audible."""

    def __init__(self):
        self._frames = []

    def follow(self, stream):
        while len(pcm := stream.read(4 * FRAME)) == 4 * FRAME:
            arrival = time.monotonic()
            is_audible = level_db(np.frombuffer(pcm, "<f4")) > AUDIBLE_DB
            self._frames.append((arrival, is_audible))

    def sound_since(self, start):
        """The time at which each audible frame ended."""
        frames = self._frames_since(start)
        if not frames:
            return np.array([])
        arrivals, is_audible = map(np.array, zip(*frames, strict=True))
        # A busy machine delivers some frames late, and a late onset would flatter every figure. Frames are evenly
        # spaced, so the most punctual one dates them all.
        offsets = FRAME_S * np.arange(len(frames))
        ends = (arrivals - offsets).min() + offsets
        return ends[is_audible & (ends >= start)]

    def audible_share(self, last_s):
        return len(self.sound_since(time.monotonic() - last_s)) * FRAME_S / last_s

    def is_quiet(self, last_s):
        return self.audible_share(last_s) == 0

    def fell_quiet(self, after, gap_s):
        """When the first silence of at least `gap_s` began, or None if there has been none."""
        moments = np.array([after, *self.sound_since(after), time.monotonic()])
        gaps = np.flatnonzero(np.diff(moments) >= gap_s)
        return moments[gaps[0]] if len(gaps) else None

    def _frames_since(self, start):
        end = len(self._frames)
        first = end
        while first > 0 and self._frames[first - 1][0] >= start:
            first -= 1
        return self._frames[first:end]


class Room:
    def __init__(self, server, microphone, speaker):
        self._server = server
        self._microphone = microphone
        self.speaker = speaker

    def say(self, recording):
        """Returns once it has been said, with the times at which the microphone carried it."""
        samples = read_audio(RECORDINGS / f"{recording}.flac")
        start = time.monotonic()
        self._server.say(samples)
        sound = self._microphone.sound_since(start)
        return Utterance(onset=sound[0] - FRAME_S, end=sound[-1])


@contextmanager
def metering(source):
    command = ["parec", "-d", source, *STREAM_FORMAT, "--latency-msec=10"]
    meter = Meter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as recorder:
        reader = threading.Thread(target=meter.follow, args=(recorder.stdout,))
        reader.start()
        try:
            yield meter
        finally:
            recorder.terminate()
            reader.join()


@contextmanager
def hissing():
    """No real microphone is perfectly silent, and after perfect silence Pipecat notices a voice some 60 ms later."""
    hiss = np.random.default_rng(0).normal(scale=10 ** (HISS_DB / 20), size=10 * RATE_HZ)
    pcm = hiss.astype("<f4").tobytes()

    def feed(stream):
        with suppress(BrokenPipeError):
            while True:
                stream.write(pcm)

    command = ["pacat", "-d", "room", *STREAM_FORMAT, "--latency-msec=500"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as player:
        feeder = threading.Thread(target=feed, args=(player.stdin,))
        feeder.start()
        try:
            yield
        finally:
            player.terminate()
            feeder.join()


@contextmanager
def open_room():
    """Starts a sound server at PULSE_SERVER. The microphone does not hear the speaker."""
    with SoundServer() as server:
        server.start()
        with hissing(), metering("room.monitor") as microphone, metering("speaker.monitor") as speaker:
            yield Room(server, microphone, speaker)
