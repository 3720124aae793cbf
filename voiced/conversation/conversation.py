"""Turns what hearing reports, and what the user types, into tasks and moves of the brake."""

import logging
import math
from collections import deque
from typing import Any

import anyio
from anyio.abc import TaskGroup

from voiced.brake import Brake, Reason, Stop
from voiced.config import Config
from voiced.conversation.pauses import Pauses
from voiced.conversation.prompts import Prompts
from voiced.conversation.receipt import receipt
from voiced.conversation.routing import Command, Intent, Router
from voiced.conversation.tasks import Task, Tasks
from voiced.errors import VoicedError
from voiced.events import Cleared, Draft, Heard, HearingEvent, Onset, Spotted
from voiced.gateway.permits import Approval, Decision
from voiced.speech.voice import Voice

APPROVAL_PATIENCE_S = 15
AFTER_WAKE_S = 8
_REMEMBERED_ONSETS = 200

logger = logging.getLogger(__name__)


class Conversation:
    def __init__(self, group: TaskGroup, config: Config, brake: Brake, tasks: Tasks, voice: Voice) -> None:
        self._config, self._brake, self._tasks, self._voice = config, brake, tasks, voice
        self._words, self._lines = config.locale.words, config.locale.lines
        self._router = Router.of(config)
        self._prompts = Prompts(group, brake, voice)
        self._pauses = Pauses(group, brake, self._prompts, self._lines, self.stop)
        self._early: Task | None = None
        self._latest_utterance = 0
        self._interrupter = 0  # whoever stopped a task is talking to voiced, with or without the wake phrase
        self._dead_up_to = 0  # a stop ends the requests in these utterances, though they are not yet transcribed
        self._open_until = self._woken_until = -math.inf
        self._open_utterances: deque[int] = deque(maxlen=_REMEMBERED_ONSETS)
        self._is_model_asking = False
        tasks.on_end = self._on_task_end

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks.live) or self._prompts.is_speaking

    @property
    def _has_task(self) -> bool:
        return any(task is not self._early for task in self._tasks.live)

    @property
    def is_settled(self) -> bool:
        """Nothing more will happen unless the user acts."""
        return not self._prompts.is_speaking and (not self._tasks.live or self._brake.state == "paused")

    @property
    def is_asking(self) -> bool:
        return self._prompts.is_asking

    def is_addressed(self, text: str) -> bool:
        is_invited = self._latest_utterance in self._open_utterances and not self._has_task
        return is_invited or self._router.is_woken(text)

    def on_event(self, event: HearingEvent) -> bool:
        match event:
            case Onset():
                self._on_onset(event)
            case Cleared():
                self._brake.clear(Reason.VOICE)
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
        if not works and any(task.is_spoken for task in self._tasks.live):
            self._pauses.pause(Reason.DEAF)

    def stop(self, stop: Stop, spare: int | None = None) -> bool:
        """Ends everything, but for a new request in utterance `spare` or later. Returns whether there was anything."""
        was_speaking = self._prompts.is_speaking
        stopped = self._tasks.stop(stop)
        self._dead_up_to = max(self._dead_up_to, self._latest_utterance if spare is None else spare - 1)
        self._open_until = self._woken_until = -math.inf
        self._early = None
        is_heard = stop.source == "voice" or any(task.is_spoken for task in stopped)
        if (stopped or was_speaking) and is_heard and stop.source != "shutdown":
            self._prompts.say(
                receipt(stopped[0].trace.departures, self._config.locale) if stopped else self._lines.stopped
            )
        return bool(stopped)

    def pause(self) -> bool:
        if self._tasks.live:
            self._pauses.pause(Reason.PAUSE)
        return bool(self._tasks.live)

    def resume(self) -> bool:
        return self._pauses.resume()

    def status(self) -> dict[str, Any]:
        tasks = [{"trace_id": task.trace.id, "question": task.turn.question} for task in self._tasks.live]
        return {"state": self._brake.state if tasks else "idle", "tasks": tasks}

    def _on_onset(self, onset: Onset) -> None:
        self._brake.shut(Reason.VOICE)
        self._abandon_early()
        self._latest_utterance = max(self._latest_utterance, onset.utterance)
        # The follow-up window counts when the speaker starts, however long they take.
        if not self._config.wake_phrases or anyio.current_time() < max(self._open_until, self._woken_until):
            self._open_utterances.append(onset.utterance)

    def _is_open(self, utterance: int, *, over_talk: bool) -> bool:
        is_invited = not self._config.wake_phrases or anyio.current_time() < self._woken_until + AFTER_WAKE_S
        return utterance in self._open_utterances and (is_invited or not over_talk)

    def _on_draft(self, draft: Draft) -> bool:
        intent = self._router.route(draft.text, is_open=draft.utterance in self._open_utterances)
        is_live = draft.utterance > self._dead_up_to and self._config.llm.base_url is not None
        if intent.command or not intent.request or not is_live or not self._router.sounds_complete(intent.request):
            return False
        self._early = self._tasks.submit(intent.request, self._approve, self._voice, is_early=True)
        return True

    def _on_heard(self, heard: Heard) -> bool:
        is_open = self._is_open(heard.utterance, over_talk=heard.over_talk) and not (heard.is_talk or heard.is_cut)
        is_busy = self._has_task or heard.utterance == self._interrupter
        intent = self._router.route(heard.text, is_open=is_open, is_busy=is_busy, stop=heard.stop)
        if heard.utterance <= self._dead_up_to:
            if intent.request and not self.is_busy:
                self._prompts.say(self._lines.stopped)
            return bool(intent.request)
        if heard.is_talk and not heard.unsure:
            return intent.is_woken and not heard.stop and self._on_wake(heard)
        if heard.is_talk:
            intent = Intent()
        if self._early and self._early.turn.question == intent.request:
            self._early.turn.ended.set()
            self._early, self._open_until, self._woken_until = None, -math.inf, -math.inf
            return True
        self._abandon_early()
        if heard.unsure and intent.command is not Command.STOP and not self._prompts.is_asking:
            if is_busy:
                self._pauses.pause(Reason.UNSURE)
            if is_busy or not intent.is_woken:
                return True
        is_obeyed = self._obey(intent, heard, is_open=is_open)
        if intent.request:
            self._request(intent.request)
        elif intent.is_woken and not is_obeyed:
            self._on_wake(heard)
        return is_obeyed or intent.is_woken or bool(intent.request)

    def _on_wake(self, heard: Heard) -> bool:
        """The wake phrase came alone, or amid talk from which the question could not be told apart."""
        self._woken_until = anyio.current_time() + AFTER_WAKE_S
        if self._latest_utterance > heard.utterance:
            self._open_utterances.append(self._latest_utterance)
        else:
            self._prompts.say(self._lines.listening)
        return True

    def _obey(self, intent: Intent, heard: Heard, *, is_open: bool) -> bool:
        match intent.command:
            case Command.STOP:
                return bool(heard.stop) or self.stop(Stop("voice"), spare=heard.utterance)
            case Command.PAUSE:
                return self.pause()
            case Command.RESUME:
                return self.resume()
            case Command.YES | Command.NO if self._prompts.is_asking:
                # A television must not approve anything.
                if (
                    not heard.over_talk
                    or intent.is_woken
                    or not self._config.wake_phrases
                    or Reason.UNSURE in self._brake.reasons
                ):
                    self._prompts.answer(intent.command is Command.YES)
                    return True
            case Command.YES | Command.NO if (
                self._is_model_asking and (is_open or intent.is_woken) and not self.is_busy
            ):
                self._request(heard.text)
                return True
        return False

    def _request(self, question: str) -> None:
        self._open_until = self._woken_until = -math.inf
        for task in self._tasks.live[:1]:
            is_answering = task.is_spoken and bool(task.output.answer.strip())
            # Behind a paused task, or one that waits for a yes, the new one would never start.
            if is_answering or self._brake.state == "paused" or self._prompts.is_asking:
                task.cancel("replaced")
                self._pauses.resume()
        try:
            self._tasks.submit(question, self._approve, self._voice)
        except VoicedError:
            self._prompts.say(self._lines.too_many_requests)

    def _abandon_early(self) -> None:
        if self._early:
            self._early.cancel("abandoned")
            self._early = None

    async def _approve(self, approval: Approval) -> Decision:
        line = self._lines.confirm_search if approval.kind == "search" else self._lines.confirm_site
        for _ in range(2):
            if (answer := await self._prompts.ask(line.format(site=approval.name), APPROVAL_PATIENCE_S)) is not None:
                return Decision.APPROVED if answer else Decision.DENIED
        return Decision.DENIED

    def _on_task_end(self, task: Task) -> None:
        if task.status == "failed":
            logger.error("%s", task.error)
        if task.status != "abandoned":
            logger.info("Task %s: %s. `voiced log %s` shows it.", task.trace.id, task.status, task.trace.id)
        if task.is_spoken and task.status in ("done", "failed"):
            self._open_until = anyio.current_time() + self._config.wake.follow_up_s
            self._is_model_asking = task.output.answer.rstrip().endswith(("?", "？"))
