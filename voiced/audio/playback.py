"""Plays clips a frame at a time, so that a pause or a flush takes effect within one."""

import asyncio
import time
from dataclasses import dataclass, field

import anyio
import numpy as np

from voiced.audio.samples import FRAME, Samples, to_frames
from voiced.brake import Brake, Reason, Token

_SPAN_GAP_S = 0.1
_SPANS_KEPT = 100
_SILENCE = np.zeros(FRAME, np.float32)
_FADE_IN = np.linspace(0, 1, FRAME, dtype=np.float32)


@dataclass(eq=False)
class Clip:
    frames: Samples
    token: Token
    is_prompt: bool
    frames_played: int = 0
    done: anyio.Event = field(default_factory=anyio.Event)


class Player:
    """Answers play while the gate is open. Prompts go first, and wait only for someone who is speaking.

    The sound device's thread only reads the brake, the tokens and the tuple of clips, so it needs no lock.
    """

    def __init__(self, brake: Brake) -> None:
        self.spans: tuple[list[float], ...] = ()  # the latest stretches of sound, in Unix time
        self._brake = brake
        self._clips: tuple[Clip, ...] = ()
        self._sounding: Clip | None = None
        self._loop = asyncio.get_running_loop()

    @property
    def is_sounding(self) -> bool:
        return self._sounding is not None

    def add(self, samples: Samples, token: Token, *, is_prompt: bool) -> Clip:
        """Queues the samples; cancelling the token drops them."""
        clip = Clip(to_frames(samples), token, is_prompt)
        self._clips = tuple(sorted([*self._remaining(), clip], key=lambda queued: not queued.is_prompt))
        return clip

    def pull(self) -> Samples:
        """The next frame for the speaker. Any one thread may call this."""
        last = self._sounding
        reasons = self._brake.reasons
        clip = next(iter(self._remaining()), None)
        if clip and (Reason.VOICE in reasons if clip.is_prompt else reasons):
            clip = None
        if last and last is not clip and last.frames_played < len(last.frames):
            # A sudden cut would click.
            self._sounding = None
            return _FADE_IN[::-1] * last.frames[last.frames_played, :]
        self._sounding = clip
        if clip is None:
            return _SILENCE
        now = time.time()
        if not self.spans or now - self.spans[-1][1] > _SPAN_GAP_S:
            self.spans = (*self.spans[-_SPANS_KEPT:], [now, now])
        self.spans[-1][1] = now
        frame: Samples = clip.frames[clip.frames_played]
        clip.frames_played += 1
        if clip.frames_played == len(clip.frames):
            self._loop.call_soon_threadsafe(clip.done.set)
        return frame if clip is last else frame * _FADE_IN

    def _remaining(self) -> list[Clip]:
        return [clip for clip in self._clips if not clip.token.cancelled and clip.frames_played < len(clip.frames)]
