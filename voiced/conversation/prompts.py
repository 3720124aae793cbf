"""What voiced says of its own accord: notices, and questions that take yes or no."""

from dataclasses import dataclass, field

import anyio
from anyio.abc import TaskGroup

from voiced.brake import Brake, Token
from voiced.speech.voice import Speech, Voice


@dataclass(eq=False)
class _Question:
    speech: Speech
    answer: bool | None = None
    answered: anyio.Event = field(default_factory=anyio.Event)


class Prompts:
    def __init__(self, group: TaskGroup, brake: Brake, voice: Voice) -> None:
        self._group, self._brake, self._voice = group, brake, voice
        self._questions: list[_Question] = []
        self._speaking = 0

    @property
    def is_speaking(self) -> bool:
        return self._speaking > 0

    @property
    def is_asking(self) -> bool:
        """A prompt cannot begin while the user speaks, so a yes said before the question was put never answers it."""
        return bool(self._questions and self._questions[-1].speech.spoken)

    def say(self, text: str, token: Token | None = None) -> Speech:
        speech = Speech(self._voice, token or self._brake.token(), is_prompt=True)
        speech.write(text)
        speech.close()
        self._speaking += 1
        self._group.start_soon(self._play, speech)
        return speech

    async def ask(self, text: str, patience_s: float) -> bool | None:
        """The answer, or None if none came in time."""
        token = self._brake.token()
        self._questions.append(question := _Question(self.say(text, token)))
        try:
            with anyio.move_on_after(patience_s):
                await question.answered.wait()
            return question.answer
        finally:
            token.cancel()
            self._questions.remove(question)

    def answer(self, answer: bool) -> None:
        self._questions[-1].answer = answer
        self._questions[-1].answered.set()

    async def _play(self, speech: Speech) -> None:
        try:
            await speech.play()
        finally:
            self._speaking -= 1
