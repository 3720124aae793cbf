"""Runs hearing: frames in, events out.

The hold needs no recogniser, and lasts until the spotter has cleared every frame of the utterance.
Up to two spotter passes and one transcript run in threads; everything else happens on the event loop.
"""

from collections.abc import Callable
from typing import Protocol

import anyio
from anyio.abc import TaskGroup

from voiced.audio.echo import EchoGuard
from voiced.audio.samples import Samples
from voiced.events import Cleared, Draft, HearingEvent, Onset, Talk
from voiced.hearing.background import AFTER_FRAMES
from voiced.hearing.recognition import Recognition
from voiced.hearing.segmenter import Segmenter
from voiced.hearing.spotter import Judgement, Spotter
from voiced.hearing.transcriber import Transcriber
from voiced.workers import usable_cores

_MAX_TALK_BACKLOG = 3
_MAX_PASSES = 2


class Audience(Protocol):
    @property
    def is_busy(self) -> bool:
        """Whether there is anything for a stop to end."""

    def is_addressed(self, text: str) -> bool:
        """Whether speech that begins with these words is meant for voiced."""

    def on_event(self, event: HearingEvent) -> bool:
        """For `Heard`, returns whether the utterance was meant for voiced."""


class Listener:
    def __init__(self, group: TaskGroup, spotter: Spotter, transcriber: Transcriber | None, audience: Audience) -> None:
        self.on_finding: Callable[[Judgement], None] | None = None
        self._group = group
        self._spotter = spotter
        self._transcriber = transcriber
        self._audience = audience
        self._echo = EchoGuard()
        self._segmenter = Segmenter()
        self._reviews: list[Recognition] = []
        self._holders: set[Recognition] = set()
        self._passes = 0
        self._is_transcribing = False
        self._has_one_core = usable_cores() == 1
        self._has_talk = False
        self._had_draft: Recognition | None = None
        self._job_done = anyio.Event()
        self._advanced_at = 0.0

    @property
    def is_idle(self) -> bool:
        return not self._reviews

    @property
    def partial(self) -> str:
        return next((review.text or review.partial for review in reversed(self._reviews)), "")

    @property
    def stalled_s(self) -> float:
        """How long the recogniser has been at work without finishing anything."""
        return anyio.current_time() - self._advanced_at if self._passes or self._is_transcribing else 0

    def hear(self, samples: Samples, played: Samples) -> None:
        if utterance := self._segmenter.feed(self._echo.clean(samples, played)):
            self._reviews.append(Recognition(utterance, self._spotter.hop_frames))
            # Talk that a slow machine cannot keep up with is dropped; speech that holds the gate never is.
            for review in [review for review in self._reviews if review.utterance.is_talk][:-_MAX_TALK_BACKLOG]:
                self._reviews.remove(review)
        if self._reviews or self._has_talk:
            self._advance()

    def end_utterance(self) -> None:
        """No more frames are coming for now."""
        self._segmenter.end()
        self._segmenter.background.forget()
        self._advance()

    async def caught_up(self) -> None:
        while self._passes or self._is_transcribing:
            await self._job_done.wait()

    def _advance(self) -> None:
        for review in tuple(self._reviews):
            if review.utterance.has_ended and not review.utterance.is_speech:
                self._reviews.remove(review)
        self._deliver()
        if self._reviews:
            self._promote(self._reviews[-1])
            self._draft(self._reviews[-1])
        self._update_hold()
        # Whoever holds the gate is served first.
        for review in sorted(self._reviews, key=lambda review: review.utterance.is_talk):
            self._start_jobs(review)

    def _deliver(self) -> None:
        """In order, except that talk may come late."""
        for review in tuple(self._reviews):
            if review.utterance.has_ended and review.is_spotted and (review.is_transcribed or not self._transcriber):
                self._reviews.remove(review)
                self._finish(review)
            elif not review.utterance.is_talk:
                return

    def _finish(self, review: Recognition) -> None:
        background = self._segmenter.background
        heard = review.heard()
        if self._audience.on_event(heard) or heard.stop:
            if not heard.over_talk and not heard.is_cut:
                background.forget()
            return
        background.learn(review.utterance.levels_db)
        if background.talk_frames >= AFTER_FRAMES:
            background.begin()

    def _promote(self, review: Recognition) -> None:
        """Lets talk that has gone on long enough become background, so that it cannot starve a task."""
        utterance = review.utterance
        is_cleared = len(self._reviews) == 1 and len(utterance.frames) - review.spotted_to <= 2 * review.max_hop
        if not self._is_long_talk(review) or not is_cleared or review.candidate or review.stop or review.unsure:
            return
        if not self._transcriber or review.transcribed_to:
            utterance.is_talk = True
            self._segmenter.background.learn(utterance.levels_db)
            utterance.levels_db.clear()
            self._segmenter.background.begin()

    def _is_long_talk(self, review: Recognition) -> bool:
        utterance = review.utterance
        if utterance.is_talk or utterance.has_ended or not utterance.is_speech:
            return False
        # An utterance that has only just begun gets time to show its wake phrase.
        talked = len(utterance.frames) if utterance.over_talk else self._segmenter.background.talk_frames
        return talked >= AFTER_FRAMES and len(utterance.frames) > 200 and not self._audience.is_addressed(review.text)

    def _draft(self, review: Recognition) -> None:
        utterance = review.utterance
        if review.is_drafted:
            review.is_drafted = review.is_transcribed and not (utterance.is_sounding and not utterance.has_ended)
            return
        is_ready = review.is_spotted and review.is_transcribed and not (review.stop or review.unsure)
        is_only_voice = self._holders == {review} and not utterance.is_sounding
        is_news = review.transcribed_to > review.offered_to and not utterance.has_ended
        if is_ready and is_only_voice and is_news and not self._audience.is_busy:
            review.offered_to = review.transcribed_to
            review.is_drafted = self._audience.on_event(Draft(utterance.number, review.text))
            self._had_draft = review if review.is_drafted else self._had_draft

    def _update_hold(self) -> None:
        if self._has_talk != self._segmenter.background.is_on:
            self._has_talk = not self._has_talk
            self._audience.on_event(Talk(self._has_talk))
        before = self._holders
        self._holders = {review for review in self._reviews if review.holds}
        for review in self._holders - before:
            self._audience.on_event(Onset(review.utterance.number))
        if before and not self._holders:
            self._audience.on_event(Cleared())

    def _start_jobs(self, review: Recognition) -> None:
        if not self._passes and not self._is_transcribing:
            self._advanced_at = anyio.current_time()
        # A question that is still being transcribed, or has been sent early, can be stopped too.
        earlier = self._reviews[: self._reviews.index(review)]
        is_urgent = (
            self._audience.is_busy or review is self._had_draft or any(not past.utterance.is_talk for past in earlier)
        )
        self._start_pass(review, is_urgent=is_urgent)
        if not self._is_spotter_first(review, is_urgent=is_urgent):
            self._start_transcript(review)

    def _start_pass(self, review: Recognition, *, is_urgent: bool) -> None:
        # On one core, jobs that run side by side all end late.
        has_room = self._passes < (1 if self._has_one_core else _MAX_PASSES)
        utterance = review.utterance
        end = review.next_window_end(is_urgent=is_urgent) if has_room else None
        # The pass at a pause is the one that decides, so it does not wait for an earlier one.
        if end and (not self._passes or (end in utterance.pauses and not utterance.is_talk)):
            self._passes += 1
            review.passes.append(end)
            self._group.start_soon(self._spot, review, end)

    def _is_spotter_first(self, review: Recognition, *, is_urgent: bool) -> bool:
        """Long talk is always being spotted, and cannot become background without a transcript."""
        if self._is_long_talk(review):
            return False
        if self._has_one_core and not review.is_spotted:
            return True
        return is_urgent and bool(self._passes) and not review.utterance.has_ended

    def _start_transcript(self, review: Recognition) -> None:
        utterance = review.utterance
        if self._transcriber and utterance.is_speech and not self._is_transcribing and not review.is_transcribed:
            # Over talk, a pause may be only a quiet syllable.
            is_due = utterance.has_ended if utterance.is_talk or utterance.over_talk else utterance.is_paused
            if is_due or (not review.transcribed_to and self._is_long_talk(review)):
                self._is_transcribing = True
                self._group.start_soon(self._transcribe, self._transcriber, review)

    async def _spot(self, review: Recognition, end: int) -> None:
        window = review.window(end, self._spotter.window_frames)
        finding = await anyio.to_thread.run_sync(self._spotter.judge, window)
        was_stopped = bool(review.stop)
        review.note(finding, end)
        if review.stop and not was_stopped:
            self._audience.on_event(review.stop)
        if (review.stop or review.unsure) and review.utterance.is_talk and review.utterance is self._segmenter.current:
            # The verdict must not wait for the television to draw breath.
            self._segmenter.end()
        if self.on_finding:
            self.on_finding(finding)
        self._passes -= 1
        self._after_job()

    async def _transcribe(self, transcriber: Transcriber, review: Recognition) -> None:
        voiced_to = review.utterance.voiced_to
        samples = review.utterance.samples(0, review.speech_end())
        review.text = await anyio.to_thread.run_sync(transcriber.transcribe, samples)
        review.transcribed_to = voiced_to
        self._is_transcribing = False
        self._after_job()

    def _after_job(self) -> None:
        self._advanced_at = anyio.current_time()
        self._advance()
        done = self._job_done
        self._job_done = anyio.Event()
        done.set()
