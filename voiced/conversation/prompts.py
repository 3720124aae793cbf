"""What voiced says of its own accord: notices, and questions that take a word for an answer."""

from dataclasses import dataclass, field

import anyio
from anyio.abc import TaskGroup

from voiced.audio.tones import Tone, tone
from voiced.brake import Brake, Token
from voiced.conversation.routing import Command
from voiced.speech.voice import Speech, Voice


@dataclass(eq=False)
class _Question:
    speech: Speech
    answer: Command | None = None
    answered: anyio.Event = field(default_factory=anyio.Event)


class Prompts:
    def __init__(self, group: TaskGroup, brake: Brake, voice: Voice, *, has_tones: bool) -> None:
        self._has_tones = has_tones
        self._group = group
        self._brake = brake
        self._voice = voice
        self._questions: list[_Question] = []
        self.waiting = 0

    @property
    def is_speaking(self) -> bool:
        return self.waiting > 0

    @property
    def is_asking(self) -> bool:
        """A prompt cannot begin while the user speaks, so a yes said before the question was put never answers it."""
        return bool(self._questions and self._questions[-1].speech.spoken)

    @property
    def whole_question(self) -> object:
        """The question that waits for an answer, if its last word has been played."""
        return self._questions[-1] if self._questions and self._questions[-1].speech.is_over else None

    def chime(self, name: Tone) -> None:
        if self._has_tones:
            self._voice.player.add(tone(name) * min(self._voice.volume, 2), self._brake.token(), is_prompt=True)

    def say(self, text: str, token: Token | None = None) -> Speech:
        speech = Speech(self._voice, token or self._brake.token(), is_prompt=True)
        speech.write(text)
        speech.close()
        self.waiting += 1
        self._group.start_soon(self._play, speech)
        return speech

    async def ask(self, text: str, patience_s: float) -> Command | None:
        """The answer, or None if none came in time after the question was put."""
        while (answer := await self._ask_once(text, patience_s)) is Command.REPEAT:
            pass
        return answer

    async def _ask_once(self, text: str, patience_s: float) -> Command | None:
        token = self._brake.token()
        self._questions.append(question := _Question(self.say(text, token)))

        async def give_up() -> None:
            await question.speech.wait()
            await anyio.sleep(patience_s)
            question.answered.set()

        try:
            async with anyio.create_task_group() as group:
                group.start_soon(give_up)
                await question.answered.wait()
                group.cancel_scope.cancel()
            return question.answer
        finally:
            token.cancel()
            self._questions.remove(question)

    def answer(self, answer: Command) -> None:
        self._questions[-1].answer = answer
        self._questions[-1].answered.set()

    async def _play(self, speech: Speech) -> None:
        try:
            await speech.play()
        finally:
            self.waiting -= 1
