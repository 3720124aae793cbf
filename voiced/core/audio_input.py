"""Joins a microphone, or any other source of sound, to hearing."""

import asyncio
import math
from collections import deque
from collections.abc import Callable

import anyio
import numpy as np
from anyio.abc import TaskGroup

from voiced.audio.devices import Microphone, Speaker, keep_open
from voiced.audio.echo import Reference
from voiced.audio.playback import Player
from voiced.audio.samples import FRAME, Samples, level_db
from voiced.brake import loop_time
from voiced.config import Audio
from voiced.hearing.listener import Listener


class AudioInput:
    def __init__(
        self,
        group: TaskGroup,
        listener: Listener,
        on_check: Callable[[bool], None],
        settings: Audio,
        *,
        has_microphone: bool,
        player: Player | None,
        is_muted: bool,
    ) -> None:
        """`on_check` is told twice a second whether the user can be heard. `player` gets the speaker."""
        self.listener = listener
        self.is_muted = is_muted
        self.works = False
        self.was_checked = anyio.Event()
        self._on_check = on_check
        self._checked_at = -math.inf
        self._latest: Samples | None = None
        self._leftover = np.zeros((2, 0), np.float32)  # heard and played, short of a frame
        self._given: deque[Samples] = deque()
        self._was_given = asyncio.Event()
        group.start_soon(self._hear_posted)
        self._microphone = None
        reference = Reference()
        if has_microphone:
            self._microphone = Microphone(settings, reference, lambda: listener.is_resting)
            self._microphone.want(not is_muted)
            group.start_soon(self._microphone.deliver, self.hear_frame)
        speaker = Speaker(settings, reference, player) if player else None
        group.start_soon(keep_open, self._microphone, speaker, self._note_check)

    @property
    def level_db(self) -> int | None:
        return math.floor(level_db(self._latest)) if self.works and self._latest is not None else None

    def is_running(self, within_s: float) -> bool:
        """Whether the devices were looked after lately, and the recogniser is not stuck."""
        return max(loop_time() - self._checked_at, self.listener.stalled_s) < within_s

    def hear(self, samples: Samples, played: Samples | None = None) -> None:
        """Takes 16 kHz mono sound in pieces of any length. `played` is what the speaker played meanwhile."""
        if played is None:
            played = np.zeros_like(samples)
        if samples.ndim != 1 or samples.dtype.kind != "f" or played.shape != samples.shape:
            raise ValueError("Give one channel of floats from -1 to 1, and as many played samples as heard ones.")
        both = np.concatenate([self._leftover, [samples, played]], axis=1, dtype=np.float32)
        whole = both.shape[1] - both.shape[1] % FRAME
        self._leftover = both[:, whole:]
        self._given += (both[:, start : start + FRAME] for start in range(0, whole, FRAME))
        if asyncio.current_task():
            self._hear_given()
        else:
            # Another thread has posted this call, and hearing can start its jobs only from a task.
            self._was_given.set()

    async def _hear_posted(self) -> None:
        while await self._was_given.wait():
            self._was_given.clear()
            self._hear_given()

    def _hear_given(self) -> None:
        while self._given:
            self.hear_frame(*self._given.popleft())

    def hear_frame(self, samples: Samples, played: Samples) -> None:
        if not self.is_muted:
            self._latest = samples
            self.listener.hear(samples, played)

    def mute(self, is_muted: bool) -> None:
        self.is_muted = is_muted
        if self._microphone:
            self._microphone.want(not is_muted)
        self._note_check(self.works)

    def _note_check(self, microphone_works: bool) -> None:
        self.was_checked.set()
        self.works = microphone_works and not self.is_muted
        self._checked_at = loop_time()
        # The pause comes first, so that the gate never opens in between.
        self._on_check(self.works)
        if not self.works:
            self.listener.end_utterance()
