"""Made-up rooms, microphones and ways of shouting, and hearing in them."""

from collections import deque

import anyio
import numpy as np
import soxr

from benchmarks.data import ROOM_NOISE, active_level, at_level, own_voice, reverberate, shouted, through_a_headset
from voiced.audio.samples import FRAME, FRAME_S, RATE_HZ, silence, to_frames
from voiced.events import Cleared, Onset
from voiced.hearing.listener import Listener
from voiced.hearing.spot_files import Verdicts, spot_recording

CONDITIONS = ("clean", "clean", "shout", "noise", "room", "headset", "echo")


def coloured_noise(length, dice):
    spectrum = np.fft.rfft(dice.normal(size=length))
    return np.fft.irfft(spectrum / np.arange(1, len(spectrum) + 1) ** dice.uniform(0, 0.7), length)


def spoiled(samples, condition, dice):
    """The clip as another speaker might say it, in that condition, after half a second of the room."""
    samples = soxr.resample(samples, RATE_HZ * dice.uniform(0.9, 1.08), RATE_HZ)
    if condition == "shout":
        samples = shouted(samples, dice)
    elif condition != "echo":
        samples = at_level(samples, 10 ** dice.uniform(-2, -1))
    samples = np.concatenate([silence(0.5), samples, silence(0.3)])
    if condition == "noise":
        noise = coloured_noise(len(samples), dice)
        samples = samples + noise * active_level(samples) / noise.std() * 10 ** (-dice.uniform(5, 20) / 20)
    elif condition == "room":
        tail = dice.normal(0, dice.uniform(0.01, 0.05), 8000) * np.exp(-np.arange(8000) / dice.uniform(500, 1500))
        samples = reverberate(samples, np.append(1, tail))
    elif condition == "headset":
        samples = through_a_headset(samples)
    return (samples + dice.normal(0, ROOM_NOISE, len(samples))).astype(np.float32)


async def hear(spotter, samples, condition, dice):
    if condition == "echo":
        return await EchoingRoom().run(spotter, samples, dice)
    return await spot_recording(spotter, samples)


class EchoingRoom(Verdicts):
    """voiced talks, falls silent while it holds, and hears itself at half its level 80 ms later."""

    is_held = False

    def note(self, event):
        if isinstance(event, Onset | Cleared):
            self.is_held = isinstance(event, Onset)
        super().note(event)

    async def run(self, spotter, user, random):
        path = np.concatenate([[0.5], random.normal(0, 0.015, 1600) * np.exp(-np.arange(1600) / 300)])
        answer, on_its_way = iter(to_frames(own_voice())), deque([silence(FRAME_S)] * 8)
        sounded = silence(0.11)
        async with anyio.create_task_group() as group:
            listener = Listener(group, spotter, None, self.note)
            for frame in to_frames(np.concatenate([silence(random.uniform(2, 4)), user, silence(1.2)])):
                on_its_way.append(silence(FRAME_S) if self.is_held or self.stops else next(answer))
                sounded = np.concatenate([sounded[FRAME:], on_its_way.popleft()])
                heard = frame + np.convolve(sounded, path, "valid") + random.normal(0, ROOM_NOISE, FRAME)
                listener.hear(heard.astype(np.float32), on_its_way[-1])
                await listener.caught_up()
        return self
