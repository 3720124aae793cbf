"""Runs hearing: frames in, events out.

The hold needs no recogniser, and lasts until the spotter has cleared every frame of the utterance.
Up to two spotter passes, one second look and one transcript run in threads; everything else happens on the event loop.
"""

from collections.abc import Callable

import anyio
from anyio.abc import TaskGroup

from voiced.audio.conditioning import HighPass
from voiced.audio.echo import EchoGuard
from voiced.audio.samples import Samples
from voiced.brake import loop_time
from voiced.events import Cleared, Draft, Expectation, HearingEvent, Onset, Talk
from voiced.hearing.grammar import Verdict
from voiced.hearing.recognition import Recognition
from voiced.hearing.repeats import Repeats
from voiced.hearing.segmenter import Segmenter, Utterance
from voiced.hearing.spotter import Judgement, Spotter
from voiced.hearing.transcriber import Transcriber
from voiced.workers import usable_cores

_MAX_TALK_BACKLOG = 3
_MAX_PASSES = 2
_LONGEST_SHOUTING = 400  # frames; in a longer utterance, a repeated word is only talk


class Listener:
    def __init__(
        self,
        group: TaskGroup,
        spotter: Spotter,
        transcriber: Transcriber | None,
        report: Callable[[HearingEvent], None],
        is_woken: Callable[[str], bool] | None = None,
        utterances_so_far: int = 0,
    ) -> None:
        """`is_woken` finds the wake phrase in a transcript. Until told otherwise, it listens as if a task ran."""
        self.partial = ""  # the latest words, whoever they were meant for
        self._group = group
        self._spotter = spotter
        self._transcriber = transcriber
        self._report = report
        self._is_woken = is_woken
        self._expectation = Expectation(can_stop=True)
        self._high_pass = HighPass()
        self._echo = EchoGuard()
        self._segmenter = Segmenter(utterances_so_far)
        self._repeats = Repeats(spotter.words, spotter.wake_phrases)
        self._recognitions: list[Recognition] = []
        self._holders: set[Recognition] = set()
        self._unclaimed: dict[int, Utterance] = {}
        self._has_talk = False
        self._passes = 0
        self._is_looking_again = False
        self._is_transcribing = False
        self._has_one_core = usable_cores() == 1
        self._job_done = anyio.Event()
        self._advanced_at = 0.0

    @property
    def is_idle(self) -> bool:
        """Whether all that was said has been reported."""
        return not self._recognitions

    @property
    def is_resting(self) -> bool:
        """Whether a voice that began now would have nothing to hold."""
        return self.is_idle and not self._expectation.can_stop

    @property
    def holds_for_talk(self) -> bool:
        """Whether talk has gone on long enough for background, and keeps the gate shut since it may be the user's."""
        held = (recognition.utterance for recognition in self._holders if not recognition.utterance.is_talk)
        return self._segmenter.has_much_talk and any(not self._is_someone_elses(utterance) for utterance in held)

    @property
    def stalled_s(self) -> float:
        """How long the recogniser has been at work without finishing anything."""
        return loop_time() - self._advanced_at if self._is_working else 0

    @property
    def _is_working(self) -> bool:
        return self._passes > 0 or self._is_looking_again or self._is_transcribing

    def expect(self, expectation: Expectation) -> None:
        self._expectation = expectation

    def claim(self, utterance: int, *, is_request: bool = False) -> None:
        """That utterance was meant for voiced. One that is not claimed by the next frame was other people's talk."""
        if claimed := self._unclaimed.pop(utterance, None):
            self._segmenter.count_as_addressed(claimed, is_request=is_request)

    def hear(self, samples: Samples, played: Samples) -> None:
        for unclaimed in self._unclaimed.values():
            if self._is_someone_elses(unclaimed):
                self._segmenter.count_as_talk(unclaimed)
        self._unclaimed.clear()
        if utterance := self._segmenter.feed(self._echo.clean(self._high_pass.filter(samples), played)):
            self.partial = ""
            self._recognitions.append(Recognition(utterance, self._spotter.hop_frames))
            self._drop_old_talk()
        if self._recognitions or self._has_talk or self._segmenter.has_background:
            self._advance()

    def end_utterance(self) -> None:
        """No more frames are coming for now."""
        self._segmenter.end()
        self._segmenter.forget_talk()
        self._advance()

    async def caught_up(self) -> None:
        while self._is_working:
            await self._job_done.wait()

    def _drop_old_talk(self) -> None:
        """Talk that a slow machine cannot keep up with is dropped; speech that holds the gate never is."""
        talk = [recognition for recognition in self._recognitions if recognition.utterance.is_talk]
        for recognition in talk[:-_MAX_TALK_BACKLOG]:
            self._recognitions.remove(recognition)

    def _advance(self) -> None:
        self._recognitions = [recognition for recognition in self._recognitions if not recognition.was_noise]
        for recognition in self._recognitions:
            self._report_verdict(recognition)
        self._report_ended()
        if self._recognitions:
            self._let_talk_become_background(self._recognitions[-1])
        self._report_talk()
        self._report_hold()
        if self._recognitions:
            self._report_draft(self._recognitions[-1])
        # Whoever holds the gate is served first.
        for recognition in sorted(self._recognitions, key=lambda recognition: recognition.utterance.is_talk):
            self._start_jobs(recognition)

    def _report_verdict(self, recognition: Recognition) -> None:
        recognition.settle()
        if recognition.stop and not recognition.is_stop_reported:
            recognition.is_stop_reported = True
            self._report(recognition.stop)
        utterance = recognition.utterance
        if (recognition.stop or recognition.unsure) and utterance.is_talk and not utterance.has_ended:
            # The verdict must not wait for the television to draw breath.
            self._segmenter.end()

    def _report_ended(self) -> None:
        """In order, except that talk may come late."""
        for recognition in tuple(self._recognitions):
            utterance = recognition.utterance
            has_words = recognition.is_transcribed or self._transcriber is None
            if utterance.has_ended and recognition.is_spotted and has_words:
                self._recognitions.remove(recognition)
                self._unclaimed[utterance.number] = utterance
                if recognition.stop:
                    self.claim(utterance.number)
                self._report(recognition.heard())
            elif not utterance.is_talk:
                return

    def _let_talk_become_background(self, recognition: Recognition) -> None:
        """So that a television cannot starve a task."""
        is_only_voice = len(self._recognitions) == 1
        was_read = self._transcriber is None or recognition.transcribed_to > 0
        if is_only_voice and was_read and recognition.is_cleared_so_far and self._is_long_talk(recognition):
            self._segmenter.make_background()

    def _is_long_talk(self, recognition: Recognition) -> bool:
        utterance = recognition.utterance
        if not self._segmenter.is_long_talk(utterance) or not self._is_someone_elses(utterance):
            return False
        if self._expectation.is_invited and not utterance.is_continuation:
            return False
        return not (self._is_woken and self._is_woken(recognition.text))

    def _is_someone_elses(self, utterance: Utterance) -> bool:
        """The user is never background. Without a voice that asked, there is no user to mistake for talk."""
        return not self._expectation.has_asker or self._segmenter.is_quieter_than_asker(utterance)

    def _report_talk(self) -> None:
        if self._has_talk != self._segmenter.has_background:
            self._has_talk = self._segmenter.has_background
            self._report(Talk(self._has_talk))

    def _report_hold(self) -> None:
        before = self._holders
        self._holders = {recognition for recognition in self._recognitions if recognition.holds}
        for recognition in self._recognitions:
            if recognition in self._holders and (recognition not in before or recognition.has_outgrown_draft):
                recognition.is_draft_current = False
                self._report(Onset(recognition.utterance.number))
        if before and not self._holders:
            self._report(Cleared())

    def _report_draft(self, recognition: Recognition) -> None:
        if self._holders == {recognition} and recognition.has_new_draft:
            recognition.drafted_to = recognition.transcribed_to
            recognition.is_draft_current = True
            self._report(Draft(recognition.utterance.number, recognition.text))

    def _start_jobs(self, recognition: Recognition) -> None:
        if not self._is_working:
            self._advanced_at = loop_time()
        # A question that is still being transcribed can be stopped too.
        earlier = self._recognitions[: self._recognitions.index(recognition)]
        is_urgent = self._expectation.can_stop or any(not past.utterance.is_talk for past in earlier)
        self._start_pass(recognition, is_urgent=is_urgent)
        if recognition.awaiting_second_look and not recognition.stop and not self._is_looking_again:
            self._is_looking_again = True
            self._group.start_soon(self._look_again, recognition)
        if not self._is_spotter_first(recognition, is_urgent=is_urgent):
            self._start_transcript(recognition)

    def _start_pass(self, recognition: Recognition, *, is_urgent: bool) -> None:
        # On one core, jobs that run side by side all end late.
        if self._passes >= (1 if self._has_one_core else _MAX_PASSES):
            return
        end = recognition.next_window_end(is_urgent=is_urgent)
        if not is_urgent:
            recognition.skip_ahead(end)
        # The pass at a pause is the one that decides, so it does not wait for an earlier one.
        is_deciding = end in recognition.utterance.pauses and not recognition.utterance.is_talk
        if end and (is_deciding or not self._passes):
            self._passes += 1
            recognition.passes.append(end)
            self._group.start_soon(self._spot, recognition, end, is_urgent)

    def _is_spotter_first(self, recognition: Recognition, *, is_urgent: bool) -> bool:
        """Long talk is always being spotted, and cannot become background without a transcript."""
        if self._is_long_talk(recognition):
            return False
        if self._has_one_core and not recognition.is_spotted:
            return True
        return is_urgent and self._passes > 0 and not recognition.utterance.has_ended

    def _start_transcript(self, recognition: Recognition) -> None:
        utterance = recognition.utterance
        if not self._transcriber or self._is_transcribing or not utterance.is_speech or recognition.is_transcribed:
            return
        # Over talk, a pause may be only a quiet syllable.
        is_due = utterance.has_ended if utterance.is_talk or utterance.over_talk else utterance.is_paused
        if is_due or (not recognition.transcribed_to and self._is_long_talk(recognition)):
            self._is_transcribing = True
            self._group.start_soon(self._transcribe, self._transcriber, recognition)

    async def _spot(self, recognition: Recognition, end: int, is_urgent: bool) -> None:
        window = recognition.window(end, self._spotter.window_frames)
        judgement = await anyio.to_thread.run_sync(self._spotter.judge, window)
        if self._is_second_shout(judgement.partial, recognition, end):
            recognition.accept(Judgement(Verdict.UNSURE, judgement.partial, judgement.partial), end)
        recognition.note(judgement, end, is_urgent=is_urgent)
        self.partial = recognition.text or judgement.partial
        self._passes -= 1
        self._after_job()

    def _is_second_shout(self, text: str, recognition: Recognition, end: int) -> bool:
        utterance = recognition.utterance
        is_shouting = end in utterance.pauses and end <= _LONGEST_SHOUTING and not utterance.is_talk
        if not is_shouting or not self._expectation.can_stop:
            return False
        start = utterance.origin + recognition.clause_start(end)
        return self._repeats.is_second_shout(text, start, utterance.origin + end)

    async def _look_again(self, recognition: Recognition) -> None:
        first = recognition.awaiting_second_look[0]
        window = recognition.whole_clause(first.end)
        judgement = await anyio.to_thread.run_sync(self._spotter.judge_again, window, first.judgement)
        recognition.awaiting_second_look.remove(first)
        recognition.accept(judgement, first.end)
        self._is_looking_again = False
        self._after_job()

    async def _transcribe(self, transcriber: Transcriber, recognition: Recognition) -> None:
        voiced_to = recognition.utterance.voiced_to
        recognition.text = await anyio.to_thread.run_sync(transcriber.transcribe, recognition.speech())
        recognition.transcribed_to = voiced_to
        self.partial = recognition.text
        self._is_transcribing = False
        self._after_job()

    def _after_job(self) -> None:
        self._advanced_at = loop_time()
        self._advance()
        self._job_done.set()
        self._job_done = anyio.Event()
