"""An answer that is spoken."""

from voiced.agent.turn import Output
from voiced.speech.voice import Speech


class SpokenOutput(Output):
    def __init__(self, speech: Speech, looking_line: str) -> None:
        super().__init__()
        self.speech, self._looking_line = speech, looking_line
        self._chars_before_answer = 0

    @property
    def delivered(self) -> str:
        return self.speech.spoken[self._chars_before_answer :]

    def write(self, text: str) -> None:
        super().write(text)
        self.speech.write(text)

    def looking(self) -> None:
        if not self._chars_before_answer and not self.answer.strip():
            self.write(self._looking_line)
        self.speech.flush()
        self._chars_before_answer += len(self.answer)
        super().looking()

    async def finish(self) -> None:
        self.speech.close()
        await self.speech.wait()
