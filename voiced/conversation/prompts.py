"""What voiced says of its own accord: notices, receipts and questions. They are spoken one after another."""

from collections.abc import Callable

from anyio.abc import TaskGroup

from voiced.audio.tones import Tone
from voiced.brake import Token
from voiced.core.core import Core
from voiced.speech.voice import Speech, Voice
from voiced.turns.inputs import Announcing


class Prompts:
    def __init__(self, group: TaskGroup, core: Core, voice: Voice) -> None:
        self._group = group
        self._core = core
        self._voice = voice
        self._queue: list[Speech] = []

    @property
    def waiting(self) -> int:
        return len(self._queue)

    def token(self) -> Token:
        """For a prompt that may be silenced by itself, as well as by a stop."""
        return self._core.brake.token()

    def chime(self, name: Tone) -> None:
        self._voice.chime(name, self._core.brake.token())

    def say(self, text: str, token: Token | None = None, on_said: Callable[[], None] | None = None) -> Speech:
        """`on_said` is called after its last word, unless it is cancelled."""
        token = token or self._core.brake.token()
        speech = Speech(self._voice, token, is_prompt=True)
        speech.write(text)
        speech.close()
        self._group.start_soon(self._play, speech, tuple(self._queue), token, on_said)
        self._queue.append(speech)
        self._core.turn.send(Announcing(is_on=True))
        return speech

    async def _play(
        self, speech: Speech, ahead: tuple[Speech, ...], token: Token, on_said: Callable[[], None] | None
    ) -> None:
        with token.scope():
            for earlier in ahead:
                await earlier.wait()
        await speech.play()
        self._queue.remove(speech)
        if on_said and not token.cancelled:
            on_said()
        self._core.turn.send(Announcing(is_on=bool(self._queue)))
