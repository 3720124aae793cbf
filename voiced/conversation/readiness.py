"""Fits the heavy models to the turn: they load as voiced is addressed, and the voice gives way to hearing."""

import anyio

from voiced.brake import Reason
from voiced.core.core import Core
from voiced.evidence.ranker import Ranker
from voiced.hearing.listener import Listener
from voiced.speech.voice import Voice
from voiced.turns.effects import Effect

_LOOK_EVERY_S = 0.1
_RETRY_S = 900


async def prepare_neural_voice(voice: Voice) -> None:
    """Until it succeeds."""
    while not await voice.prepare_neural():  # noqa: ASYNC110
        await anyio.sleep(_RETRY_S)


class Readiness:
    def __init__(self, core: Core, listener: Listener, voice: Voice, ranker: Ranker) -> None:
        self._turn = core.turn
        self._listener = listener
        self._voice = voice
        self._ranker = ranker
        # With a language model, the ranker has time to load while that thinks.
        self._needs_ranker_first = not core.config.llm.base_url
        self._someone_speaks = anyio.Event()

    async def run(self) -> None:
        self._turn.subscribe(self._follow)
        try:
            while True:
                await self._someone_speaks.wait()
                if not self._turn.state.is_busy and await self._is_addressed():
                    self._voice.wake()
                    if self._needs_ranker_first:
                        await self._ranker.warm_up()
                self._someone_speaks = anyio.Event()
        finally:
            self._turn.unsubscribe(self._follow)

    def _follow(self, effect: Effect) -> None:
        state = self._turn.state
        is_held = Reason.VOICE in state.reasons
        # With nothing to stop, the voice is asking a question, and the model may load meanwhile.
        self._voice.give_way(is_held and state.expectation.can_stop)
        if is_held:
            self._someone_speaks.set()

    async def _is_addressed(self) -> bool:
        """Follows the words as they are recognised, long before the turn ends."""
        settings = self._turn.state.settings
        words = ""
        while not self._listener.is_idle:
            if words != self._listener.partial:
                words = self._listener.partial
                if settings.listens_always or settings.router.is_woken(words):
                    return True
            await anyio.sleep(_LOOK_EVERY_S)
        return False
