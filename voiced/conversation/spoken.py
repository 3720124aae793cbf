"""The voice's side of the turn: it starts spoken tasks, and says what the turn has to say."""

import functools

from anyio.abc import TaskGroup

from voiced.conversation.adjustments import Adjustments
from voiced.conversation.approval import SpokenAsker
from voiced.conversation.prompts import Prompts
from voiced.conversation.rehearing import Rehearing
from voiced.conversation.tasks import MAX_WAITING, TaskQueue
from voiced.core.core import Core
from voiced.core.receipt import Receipt
from voiced.errors import VoicedError
from voiced.speech.voice import Voice
from voiced.turns import effects
from voiced.turns.inputs import QuestionPut


class SpokenConversation:
    def __init__(
        self,
        group: TaskGroup,
        core: Core,
        tasks: TaskQueue,
        adjustments: Adjustments,
        voice: Voice,
        rehearing: Rehearing | None = None,
    ) -> None:
        self.prompts = Prompts(group, core, voice)
        self._core = core
        self._tasks = tasks
        self._adjustments = adjustments
        self._voice = voice
        self._rehearing = rehearing
        self._language = core.config.locale
        self._asker = SpokenAsker(core, self.prompts)
        self._question_token = core.brake.token()
        adjustments.apply_to(voice)
        core.turn.subscribe(self._perform)

    @property
    def is_speaking(self) -> bool:
        return self.prompts.waiting > 0 or self._voice.player.is_sounding

    @property
    def is_settled(self) -> bool:
        """Nothing more will happen unless the user acts."""
        return not self.prompts.waiting and self._core.state in ("idle", "paused")

    @property
    def awaits_answer(self) -> bool:
        floor = self._core.turn.state.floor
        return floor is not None and floor.is_put

    def announce(self, text: str) -> None:
        if self.prompts.waiting >= MAX_WAITING:
            raise VoicedError(f"{MAX_WAITING} texts are already waiting to be spoken.")
        self.prompts.say(text)

    def _perform(self, effect: effects.Effect) -> None:
        match effect:
            case effects.Start(typist=None):
                self._start(effect)
            case effects.Restart(typist=None):
                self._tasks.restart(effect.task, self._asker, self._voice)
            case effects.Say():
                self.prompts.say(effect.text)
            case effects.Chime():
                self.prompts.chime(effect.tone)
            case effects.GiveReceipt():
                traces = [self._core.tasks[task_id].trace for task_id in effect.tasks]
                self.prompts.chime("stop")
                self.prompts.say(effect.reason + str(Receipt.of(traces, self._language)))
            case effects.Ask():
                self._ask(effect)
            case effects.StopAsking():
                self._question_token.cancel()
            case effects.Adjust():
                # The typed side has already made a typed change.
                if effect.typist is None:
                    self.prompts.say(self._adjustments.make(effect.command))
                self._adjustments.apply_to(self._voice)

    def _start(self, start: effects.Start) -> None:
        rehear = None
        if self._rehearing and start.heard:
            rehear = functools.partial(self._rehearing.request_in, start.heard.pcm)
        try:
            self._tasks.submit(start.request, self._asker, self._voice, is_early=start.is_early, rehear=rehear)
        except VoicedError:
            self.prompts.say(self._language.lines.too_many_requests)

    def _ask(self, ask: effects.Ask) -> None:
        self._question_token.cancel()
        self._question_token = self._core.brake.token()
        self.prompts.say(ask.text, self._question_token, lambda: self._core.turn.send(QuestionPut(ask.question)))
