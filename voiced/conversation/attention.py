"""When a request needs no wake phrase. What counts is when the speaker started, however long they take."""

import math
from collections import deque

import anyio

from voiced.config import Config

AFTER_WAKE_S = 8
_REMEMBERED_ONSETS = 200


class Attention:
    def __init__(self, config: Config) -> None:
        self.latest = 0
        self._listens_always = not config.wake_phrases
        self._follow_up_s = config.wake.follow_up_s
        self._follow_up_until = -math.inf
        self._woken_until = -math.inf
        self._woken: deque[int] = deque(maxlen=_REMEMBERED_ONSETS)
        self._following: deque[int] = deque(maxlen=_REMEMBERED_ONSETS)

    def note_onset(self, utterance: int) -> None:
        self.latest = max(self.latest, utterance)
        now = anyio.current_time()
        if now < self._woken_until:
            self._woken.append(utterance)
        elif now < self._follow_up_until:
            self._following.append(utterance)

    def is_open(self, utterance: int, *, over_talk: bool = False) -> bool:
        return self._listens_always or utterance in self._woken or (utterance in self._following and not over_talk)

    def wake(self, utterance: int) -> bool:
        """Returns whether the question is still to come. Its speaker may already have begun it."""
        self._woken_until = anyio.current_time() + AFTER_WAKE_S
        if self.latest > utterance:
            self._woken.append(self.latest)
        return self.latest <= utterance

    def expect_follow_up(self) -> None:
        self._follow_up_until = anyio.current_time() + self._follow_up_s

    def close(self) -> None:
        self._follow_up_until = -math.inf
        self._woken_until = -math.inf
