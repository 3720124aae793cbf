"""Turns what hearing reports, and what the user types, into tasks and moves of the brake."""

import functools
import logging
from weakref import WeakSet

from anyio.abc import TaskGroup

from voiced.brake import Brake, Reason, Stop
from voiced.config import Config
from voiced.conversation.alarms import ring_when_due
from voiced.conversation.approval import SpokenAsker
from voiced.conversation.asides import ASIDES, Asides
from voiced.conversation.attention import Attention
from voiced.conversation.early import EarlyRequests
from voiced.conversation.pauses import Pauses
from voiced.conversation.prompts import Prompts
from voiced.conversation.receipt import receipt
from voiced.conversation.rehearing import Rehearing
from voiced.conversation.routing import ANSWERS, Command, Intent, Router
from voiced.conversation.tasks import MAX_WAITING, Rehear, Task, Tasks
from voiced.errors import VoicedError
from voiced.events import Cleared, Draft, Heard, HearingEvent, Onset, Spotted, Talk
from voiced.speech.voice import Voice
from voiced.tools.reminders import Reminders

logger = logging.getLogger(__name__)


class Conversation:
    def __init__(
        self, group: TaskGroup, config: Config, brake: Brake, tasks: Tasks, asides: Asides, voice: Voice
    ) -> None:
        self._config = config
        self._brake = brake
        self._tasks = tasks
        self._voice = voice
        self._lines = config.locale.lines
        self._router = Router.of(config)
        self._attention = Attention(config)
        self._asides = asides
        self._prompts = Prompts(group, brake, voice, has_tones=config.audio.tones)
        asides.govern(voice)
        self._pauses = Pauses(group, brake, self._prompts, self._lines, self.stop)
        self._asker = SpokenAsker(self._prompts, config.locale)
        self.rehearing: Rehearing | None = None
        self._early = EarlyRequests()
        self._unheard: WeakSet[Task] = WeakSet()  # paused once for want of a microphone, and then the user's to resume
        self._interrupter = 0  # whoever stopped a task is talking to voiced, with or without the wake phrase
        self._dead_up_to = 0  # a stop ends the requests in these utterances, though they are not yet transcribed
        self._question_at_onset: tuple[int, object] = (0, None)
        self._was_question = False
        tasks.on_end = self._on_task_end
        tasks.halt = self.stop
        tasks.on_failure = lambda task: self._prompts.chime("error") if task.is_spoken else None

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks.live) or self._prompts.is_speaking

    @property
    def is_speaking(self) -> bool:
        return self._prompts.is_speaking or self._voice.player.is_sounding

    @property
    def state(self) -> str:
        return self._brake.state if self._tasks.live else "idle"

    @property
    def _has_task(self) -> bool:
        return any(task is not self._early.open for task in self._tasks.live)

    @property
    def _is_answering(self) -> bool:
        return any(task.is_spoken and task.output.answer.strip() for task in self._tasks.live[:1])

    @property
    def is_settled(self) -> bool:
        """Nothing more will happen unless the user acts."""
        return not self._prompts.is_speaking and (not self._tasks.live or self._brake.state == "paused")

    @property
    def awaits_answer(self) -> bool:
        return self._prompts.whole_question is not None

    async def ring(self, reminders: Reminders) -> None:
        await ring_when_due(reminders, self._prompts, self._config.locale)

    def is_addressed(self, text: str) -> bool:
        is_invited = self._attention.is_open(self._attention.latest) and not self._has_task
        return is_invited or self._router.is_woken(text)

    def on_event(self, event: HearingEvent) -> bool:
        match event:
            case Onset():
                self._on_onset(event)
            case Cleared():
                self._brake.clear(Reason.VOICE)
            case Talk():
                self._brake.note_talk(is_on=event.is_on)
            case Spotted():
                if self.stop(Stop("voice", event.phrase, event.at_s), spare=event.utterance):
                    self._interrupter = event.utterance
            case Draft():
                return self._on_draft(event)
            case Heard():
                return self._on_heard(event)
        return False

    def on_microphone(self, *, works: bool) -> None:
        """A task begun by voice cannot go on while its user could not stop it."""
        if works:
            self._unheard.clear()
        elif unheard := [task for task in self._tasks.live if task.is_spoken and task not in self._unheard]:
            self._unheard.update(unheard)
            self._pauses.pause(Reason.DEAF)

    def stop(self, stop: Stop, spare: int | None = None) -> bool:
        """Ends everything, but for a new request in utterance `spare` or later. Returns whether there was anything."""
        was_speaking = self._prompts.is_speaking
        stopped = self._tasks.stop(stop)
        self._dead_up_to = max(self._dead_up_to, self._attention.latest if spare is None else spare - 1)
        self._attention.close()
        self._early.open = None
        is_heard = stop.source == "voice" or any(task.is_spoken for task in stopped)
        if (stopped or was_speaking) and is_heard and stop.source != "shutdown":
            self._give_receipt(stopped, stop.reason or "")
        return bool(stopped)

    def pause(self) -> bool:
        if self._tasks.live:
            self._pauses.pause(Reason.PAUSE)
        return bool(self._tasks.live)

    def resume(self) -> bool:
        return self._pauses.resume()

    def announce(self, text: str) -> None:
        if self._prompts.waiting >= MAX_WAITING:
            raise VoicedError(f"{MAX_WAITING} texts are already waiting to be spoken.")
        self._prompts.say(text)

    def _give_receipt(self, tasks: list[Task], reason: str = "") -> None:
        self._prompts.chime("stop")
        self._prompts.say(reason + receipt([task.trace for task in tasks], self._config.locale))

    def _on_onset(self, onset: Onset) -> None:
        self._brake.shut(Reason.VOICE)
        self._early.abandon()
        if onset.utterance > self._attention.latest:
            self._question_at_onset = onset.utterance, self._prompts.whole_question
        self._attention.note_onset(onset.utterance)

    def _on_draft(self, draft: Draft) -> bool:
        intent = self._router.route(draft.text, is_open=self._attention.is_open(draft.utterance))
        is_live = draft.utterance > self._dead_up_to and self._config.llm.base_url and not self.rehearing
        if intent.command or not intent.request or not is_live or not self._router.sounds_complete(intent.request):
            return False
        self._early.begin(draft.utterance, self._tasks.submit(intent.request, self._asker, self._voice, is_early=True))
        return True

    def _on_heard(self, heard: Heard) -> bool:
        is_open = self._attention.is_open(heard.utterance, over_talk=heard.over_talk) and not heard.is_cut
        is_busy = self._has_task or heard.utterance == self._interrupter
        intent = self._router.route(heard.text, is_open=is_open, is_busy=is_busy, stop=heard.stop)
        if heard.is_talk:
            if intent.is_woken and not (heard.stop or heard.unsure) and heard.utterance > self._dead_up_to:
                return self._on_wake(heard)
            intent = Intent()
        if heard.utterance <= self._dead_up_to:
            if intent.request and not self.is_busy:
                self._give_receipt(self._early.made_in(heard.utterance))
            return bool(intent.request)
        if self._early.confirm(intent.request):
            self._attention.close()
            return True
        self._early.abandon()
        if heard.unsure and intent.command is not Command.STOP and not self._prompts.is_asking:
            if is_busy:
                self._pauses.pause(Reason.UNSURE)
            if is_busy or not intent.is_woken:
                return True
        is_obeyed = self._obey(intent, heard, is_open=is_open)
        if intent.request:
            self._request(intent.request, self._rehear(heard))
        elif intent.is_woken and not is_obeyed:
            self._on_wake(heard)
        return is_obeyed or intent.is_woken or bool(intent.request)

    def _on_wake(self, heard: Heard) -> bool:
        """The wake phrase came alone, or amid talk from which the question could not be told apart."""
        if self._attention.wake(heard.utterance):
            self._prompts.chime("wake")
            self._prompts.say(self._lines.listening)
        return True

    def _obey(self, intent: Intent, heard: Heard, *, is_open: bool) -> bool:
        # A television must neither approve anything nor undo a stop.
        is_the_user = not heard.over_talk or intent.is_woken or not self._config.wake_phrases
        is_invited = is_open or intent.is_woken
        match intent.command:
            case Command.STOP:
                has_stopped = bool(heard.stop) or self.stop(Stop("voice"), spare=heard.utterance)
                guesses = self._early.made_in(heard.utterance)
                if (guesses or intent.is_woken) and not self.is_busy and heard.utterance != self._interrupter:
                    self._give_receipt(guesses)
                return has_stopped or intent.is_woken
            case Command.PAUSE:
                return self.pause()
            case Command.RESUME:
                if self.resume() or (is_the_user and self._tasks.take_up_again(self._asker, self._voice)):
                    return True
            case Command.REPEAT if self._prompts.is_asking:
                self._prompts.answer(Command.REPEAT)
                return True
            case Command.REPEAT if is_the_user and (is_invited or self._is_answering):
                self._request(self._config.locale.words.repeat[0])
                return True
            case command if command in ASIDES and is_the_user and (is_invited or self.is_busy):
                self._prompts.say(self._asides.answer(command))
                return True
            case command if command in ANSWERS and self._prompts.is_asking:
                # Speech that began while the question still played could be its own echo.
                question = self._prompts.whole_question
                is_reply = (
                    is_the_user and question is not None and self._question_at_onset == (heard.utterance, question)
                )
                if is_counted := is_reply or command is Command.NO or Reason.UNSURE in self._brake.reasons:
                    self._prompts.answer(command)
                return is_counted
        # What is left of these is a reply to the last answer.
        is_reply = intent.command is Command.KEEP or (
            self._was_question and intent.command in (*ANSWERS, Command.RESUME)
        )
        if is_reply := is_reply and is_invited and not self.is_busy:
            self._request(intent.words or heard.text)
        return is_reply

    def _rehear(self, heard: Heard) -> Rehear | None:
        """Not if the sound may hold words that were not for voiced."""
        if not self.rehearing or heard.over_talk or self._router.has_words_before_wake(heard.text):
            return None
        return functools.partial(self.rehearing.request_in, heard.pcm)

    def _request(self, question: str, rehear: Rehear | None = None) -> None:
        self._attention.close()
        for task in self._tasks.live[:1]:
            is_stuck = not task.is_spoken and bool(task.turn.permits.consent.waits)
            # Behind a paused task, or one that waits for a yes, the new one would never start.
            if self._is_answering or self._brake.state == "paused" or self._prompts.is_asking or is_stuck:
                task.cancel("replaced")
                self._pauses.resume()
        try:
            self._tasks.submit(question, self._asker, self._voice, rehear=rehear)
        except VoicedError:
            self._prompts.say(self._lines.too_many_requests)

    def _on_task_end(self, task: Task) -> None:
        if task.status == "failed":
            logger.error("%s", task.error)
        for advice in task.turn.advice:
            logger.info("%s", advice)
        if task.status != "abandoned":
            logger.info("Task %s: %s. `voiced log %s` shows it.", task.trace.id, task.status, task.trace.id)
        if task.is_spoken and task.status in ("done", "failed"):
            self._attention.expect_follow_up()
            self._was_question = task.output.answer.rstrip().endswith(("?", "？"))
