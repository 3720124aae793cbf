"""Plays clips a frame at a time, so that a pause or a flush takes effect within one."""

import asyncio
import time

import anyio
import numpy as np

from voiced.audio.samples import FRAME, Samples, silence, to_frames
from voiced.brake import Brake, Reason, Token

_SPAN_GAP_S = 0.1
_SPANS_KEPT = 100
# On a busy machine, a few long stretches of speech are easier to follow than a stammer.
_REFILL_FRAMES = 250
_SILENCE = np.zeros(FRAME, np.float32)
_FADE_IN = np.linspace(0, 1, FRAME, dtype=np.float32)


class Clip:
    """Sound that may still be growing at its end while it plays."""

    def __init__(self, token: Token, *, is_prompt: bool, cue: anyio.Event | None = None) -> None:
        """It does not begin before the `cue`."""
        self.token = token
        self.is_prompt = is_prompt
        self.frames = to_frames(silence(0))
        self.frames_played = 0
        self.done = anyio.Event()
        self._cue = cue
        self._length = 0
        self._share_made = 0.0
        self._frames_needed = 0

    @property
    def share_played(self) -> float:
        return self._share_made * (self.frames_played / len(self.frames) if len(self.frames) else 1)

    @property
    def is_due(self) -> bool:
        is_cued = self._cue is None or self._cue.is_set()
        return is_cued and self.frames_played < len(self.frames)

    @property
    def has_run_dry(self) -> bool:
        """Until more comes, the last frame is kept back: it may be only part of one, and there must be one to fade."""
        return self._share_made < 1 and len(self.frames) < max(self.frames_played + 2, self._frames_needed)

    def extend(self, samples: Samples, share_made: float) -> None:
        """A share of 1 ends it."""
        if self.frames_played and self.has_run_dry:
            self._frames_needed = self.frames_played + _REFILL_FRAMES
        self.frames = to_frames(np.concatenate([self.frames.ravel()[: self._length], samples]))
        self._length += len(samples)
        # Last, since the sound device's thread may be looking.
        self._share_made = share_made
        if share_made == 1 and not self._length:
            self.done.set()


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
        clip = Clip(token, is_prompt=is_prompt)
        clip.extend(samples, 1)
        self.queue(clip)
        return clip

    def queue(self, clip: Clip) -> None:
        remaining = [queued for queued in self._clips if not queued.token.cancelled and not queued.done.is_set()]
        self._clips = tuple(sorted([*remaining, clip], key=lambda queued: not queued.is_prompt))

    def pull(self) -> Samples:
        """The next frame for the speaker. Any one thread may call this."""
        last = self._sounding
        reasons = self._brake.reasons
        clip = next((clip for clip in self._clips if clip.is_due and not clip.token.cancelled), None)
        if clip and (clip.has_run_dry or (Reason.VOICE in reasons if clip.is_prompt else reasons)):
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
