"""An answer that is spoken."""

import time
from collections.abc import Callable

from voiced.agent.turn import Output
from voiced.audit.trace import Trace
from voiced.brake import Token
from voiced.speech.voice import Speech, Voice


class SpokenOutput(Output):
    def __init__(
        self, voice: Voice, token: Token, trace: Trace, looking_line: str, on_answering: Callable[[bool], None]
    ) -> None:
        """`on_answering` is told when words of an answer begin, and when they turn out not to be the answer."""
        super().__init__()
        self._voice = voice
        self._token = token
        self._on_answering = on_answering
        self.speech = Speech(voice, token, is_prompt=False, trace=trace)
        self._looking_line = looking_line
        self._began_at = time.time()
        self._chars_before_answer = 0

    @property
    def delivered(self) -> str:
        return self.speech.spoken[self._chars_before_answer :]

    @property
    def sounded(self) -> list[list[float]]:
        """When the speaker has sounded since this began, in Unix time."""
        return [[round(at, 3) for at in span] for span in self._voice.player.spans if span[1] > self._began_at]

    def write(self, text: str) -> None:
        if text.strip() and not self.answer.strip():
            self._on_answering(True)
        super().write(text)
        self.speech.write(text)

    def looking(self) -> None:
        if not self._chars_before_answer and not self.answer.strip():
            self.write(self._looking_line)
        self.speech.flush()
        self._chars_before_answer += len(self.answer)
        super().looking()
        self._on_answering(False)

    def retract(self) -> None:
        self._chars_before_answer += len(self.answer) - self.speech.drop_unsaid()
        super().retract()

    def fail(self, apology: str) -> None:
        self.speech.flush()
        self._voice.chime("error", self._token)
        super().fail(apology)

    async def finish(self) -> None:
        self.speech.close()
        await self.speech.wait()
