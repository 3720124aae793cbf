"""Tells when talk has become background, like a television, and how loud it is."""

from collections import deque
from collections.abc import Iterable

import numpy as np

AFTER_FRAMES = 600
_OVER_AFTER_FRAMES = 300


class Background:
    def __init__(self) -> None:
        self.is_on = False
        self.peak_db = 0.0  # all but a few of its frames are quieter than this
        self.talk_frames = 0
        self._levels_db: deque[float] = deque(maxlen=1000)
        self._silent_frames = 0

    def note_talk(self, *, is_audible: bool) -> None:
        """One frame of an utterance."""
        self.talk_frames += 1
        if is_audible:
            self._silent_frames = 0
        if self.is_on and self.talk_frames % 50 == 0:
            self.begin()

    def learn(self, levels_db: Iterable[float]) -> None:
        """The levels of speech that was not meant for voiced."""
        self._levels_db.extend(levels_db)

    def note_silence(self) -> None:
        self._silent_frames += 1
        if self._silent_frames == _OVER_AFTER_FRAMES:
            self.forget()

    def begin(self) -> None:
        self.is_on = True
        self.peak_db = float(np.percentile(self._levels_db or [0], 97))

    def forget(self) -> None:
        self.is_on = False
        self.talk_frames = 0
        self._levels_db.clear()
