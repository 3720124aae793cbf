"""Joins the microphone to hearing, and keeps the conversation told of whether its user can be heard."""

import math

import anyio

from voiced.audio.devices import Microphone
from voiced.audio.samples import Samples, level_db
from voiced.conversation.conversation import Conversation
from voiced.conversation.settings import Settings
from voiced.hearing.listener import Listener


class Ears:
    def __init__(
        self, listener: Listener, conversation: Conversation, microphone: Microphone | None, settings: Settings
    ) -> None:
        self.works = False
        self.was_tried = anyio.Event()
        self._checked_at = -math.inf
        self._listener = listener
        self._conversation = conversation
        self._microphone = microphone
        self._settings = settings
        self._latest: Samples | None = None
        if microphone:
            microphone.want(not self.is_muted)

    @property
    def is_muted(self) -> bool:
        return bool(self._settings["muted"])

    @property
    def is_hearing(self) -> bool:
        """Whether something was said that is not yet decided on."""
        return not self._listener.is_idle

    @property
    def level_db(self) -> int | None:
        return math.floor(level_db(self._latest)) if self.works and self._latest is not None else None

    @property
    def partial(self) -> str:
        return self._listener.partial

    def is_running(self, within_s: float) -> bool:
        """Whether the devices were looked after lately, and the recogniser is not stuck."""
        return max(anyio.current_time() - self._checked_at, self._listener.stalled_s) < within_s

    def hear(self, samples: Samples, played: Samples) -> None:
        if not self.is_muted:
            self._latest = samples
            self._listener.hear(samples, played)

    def report(self, microphone_works: bool) -> None:
        self.was_tried.set()
        self.works = microphone_works and not self.is_muted
        self._checked_at = anyio.current_time()
        # The pause comes first, so that the gate never opens in between.
        self._conversation.on_microphone(works=self.works)
        if not self.works:
            self._listener.end_utterance()

    def mute(self, is_muted: bool) -> bool:
        """Returns whether that is a change."""
        was_muted = self.is_muted
        self._settings["muted"] = is_muted
        if self._microphone:
            self._microphone.want(not is_muted)
        self.report(self.works)
        return was_muted != is_muted
