"""False stops and wakes in hours of talk and noise: python -m benchmarks.false_alarms --data D --corpus C."""

import functools
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import anyio
import numpy as np
import psutil
import soxr

from benchmarks.data import ROOM_NOISE, at_level, options, reverberate
from voiced.audio.samples import FRAME_S, RATE_HZ, silence, to_frames
from voiced.config import Config
from voiced.events import Heard
from voiced.hearing.listener import Listener
from voiced.hearing.recognisers import load_spotter, load_transcriber
from voiced.hearing.spot_files import Verdicts
from voiced.turns.routing import Router

# Each rendition plays all the recordings in a new order. A change of speed also changes the voice.
RENDITIONS = [(1.0, False), (0.9, True), (1.1, False), (1.0, True), (0.85, False), (1.08, True)]


class Alarms(Verdicts):
    def __init__(self):
        super().__init__()
        self.wakes, self.router = [], Router.of(Config())

    def note(self, event):
        if isinstance(event, Heard) and self.router.is_woken(event.text):
            self.wakes.append(event.text)
        super().note(event)


async def play(data, number):
    (speed, in_room), random = RENDITIONS[number], np.random.default_rng(number)
    clips = data.sentences("all") + data.clips("en_speech", split="all") + data.clips("noise", split="all")
    rooms, alarms, quiet, seconds = data.clips("rir", split="all"), Alarms(), silence(FRAME_S), 0
    async with anyio.create_task_group() as group:
        listener = Listener(
            group, load_spotter(Config()), load_transcriber(Config()), alarms.note, alarms.router.is_woken
        )
        for index in random.permutation(len(clips)):
            samples, before = (
                soxr.resample(clips[index].samples, RATE_HZ * speed, RATE_HZ),
                len(alarms.stops + alarms.unsure),
            )
            if in_room:
                samples = reverberate(samples, rooms[random.integers(len(rooms))].samples)
            samples = at_level(samples, 0.05) + random.normal(0, ROOM_NOISE, len(samples)).astype(np.float32)
            for frame in to_frames(samples):
                listener.hear(frame, quiet)
                await listener.caught_up()
            seconds += len(samples) / RATE_HZ
            if len(alarms.stops + alarms.unsure) > before:
                print(f"rendition {number}: an alarm near {clips[index].path.name} {clips[index].text}", flush=True)
    counts = Counter(
        seconds=round(seconds), stops=len(alarms.stops), unsure=len(alarms.unsure), wakes=len(alarms.wakes)
    )
    print(
        f"rendition {number}: {dict(counts)}, {psutil.Process().memory_info().rss >> 20} MB", alarms.stops, flush=True
    )
    return counts


def main():
    data, args = options(__doc__, renditions=len(RENDITIONS))
    with ProcessPoolExecutor() as pool:
        total = sum(pool.map(functools.partial(anyio.run, play, data), range(args.renditions)), Counter())
    hours = total["seconds"] / 3600
    print(
        f"{hours:.2f} h:",
        *(f"{total[kind]} {kind} ({total[kind] / hours:.1f}/h)" for kind in ("stops", "unsure", "wakes")),
    )


if __name__ == "__main__":
    main()
