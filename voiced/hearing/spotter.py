"""Judges one short window of speech: stop, unsure or clear.

A pass with the stop phrases as its prompt misses few, and invents many. So each phrase in that partial transcript
is weighed against what the model hears without the prompt.
"""

import functools
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from enum import IntEnum

from voiced.audio.samples import FRAME_S, RATE_HZ, Samples
from voiced.hearing.phrases import StopPhrases, syllables
from voiced.hearing.sounds import OTHER_TONE, Match, Unit, closest, starts_with, units, without_repeats
from voiced.hearing.whisper import Whisper, token_limit
from voiced.language import Words

# The numbers in this file are set on the `tune` half of the benchmark data.
_SLACK = 0.3
_SURE_SYLLABLES = 4  # nothing that follows a phrase this long can make it another word
_SURE_MARGIN = 3
_UNSURE_BAND = 1.0
_MID_SENTENCE_MARGIN = 0.5
_CLEAR_TONE = 5.5  # a lead over a lookalike that only a well-spoken tone gives

_SIDE_THREADS = ThreadPoolExecutor(2, "spotter")


class Verdict(IntEnum):
    CLEAR = 0
    CANDIDATE = 1  # too early to tell: 停 may yet become 停车
    UNSURE = 2
    STOP = 3


@dataclass(frozen=True)
class Window:
    samples: Samples
    starts_mid_speech: bool
    ends_in_pause: bool
    candidate: str | None  # the phrase that the window before this one held


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    phrase: str | None
    partial: str
    stands_alone: bool = False


@dataclass(frozen=True)
class _Place:
    """Where a reading holds a phrase, or comes closest to it."""

    text: str
    match: Match

    @property
    def heard(self) -> tuple[Unit, ...]:
        return units(self.text)

    @property
    def before(self) -> str:
        return self.text[: self.heard[self.match.start].start]

    @property
    def written(self) -> str:
        return self.text[len(self.before) : self.heard[self.match.end - 1].end]

    @property
    def is_followed(self) -> bool:
        """By another word, and not just by a stutter of its own."""
        own = {unit.text for unit in self.heard[self.match.start : self.match.end]}
        return any(unit.text not in own for unit in self.heard[self.match.end :])


class Spotter:
    def __init__(self, whisper: Whisper, stops: StopPhrases, words: Words, interval_s: float) -> None:
        self.whisper = whisper
        self.stops = stops
        self.words = words
        self.hop_frames = round(interval_s / FRAME_S)
        self.prompt = " ".join(f"{phrase.capitalize()}." if phrase.isascii() else phrase for phrase in stops.phrases)
        # Wherever hops of up to a second fall, one window holds the longest phrase whole.
        self.window_frames = max(260, 30 * max(map(syllables, stops.phrases)) + 110)

    def judge(self, window: Window) -> Judgement:
        return _Pass(self, window).judgement()


class _Pass:
    def __init__(self, spotter: Spotter, window: Window) -> None:
        self._whisper = spotter.whisper
        self._stops = spotter.stops
        self._words = spotter.words
        self._prompt = spotter.prompt
        self._window = window
        self._early_plain: Future[str] | None = None
        # Whisper needs some silence after the speech.
        self._encoded = self._whisper.encode(window.samples, max(2.6, round(len(window.samples) / RATE_HZ + 1.2, 1)))

    def judgement(self) -> Judgement:
        if self._window.ends_in_pause or self._window.candidate:
            # These passes decide, and will need both readings. The other core takes one.
            self._early_plain = _SIDE_THREADS.submit(self._read, "")
        partial = self._read(self._prompt)
        proposals: dict[str, _Place | None] = dict(self._places(partial, _SLACK))
        if proposals or self._window.ends_in_pause:
            # In noise the prompted pass may only parrot its prompt.
            proposals = {phrase: proposals.get(phrase) for phrase in self._places(self._plain, 0.05)} | proposals
        if self._window.candidate and self._window.ends_in_pause:
            proposals.setdefault(self._window.candidate, None)
        best = Judgement(Verdict.CLEAR, None, partial)
        for phrase, proposal in proposals.items():
            if best.verdict < Verdict.STOP and (verdict := self._weigh(phrase, proposal)) > best.verdict:
                best = Judgement(verdict, phrase, partial, self._stands_alone(proposal))
        return best

    def _stands_alone(self, proposal: _Place | None) -> bool:
        if proposal is None or proposal.match.start > 1 or self._window.starts_mid_speech:
            return False
        has_ended = self._window.ends_in_pause or proposal.is_followed
        return has_ended and self._stops.is_clause(proposal.match, proposal.heard)

    def _read(self, prompt: str) -> str:
        return without_repeats(self._whisper.read(self._encoded, prompt, token_limit(self._window.samples)).text)

    @functools.cached_property
    def _plain(self) -> str:
        return self._early_plain.result() if self._early_plain else self._read("")

    def _places(self, text: str, slack: float) -> dict[str, _Place]:
        """The best place of each of the two likeliest phrases."""
        heard = units(text)
        found = [match for match in self._stops.find(heard, slack) if self._is_in_view(match)]
        negated = {match.phrase for match in found if self._stops.is_negated(match, heard)}
        found.sort(key=lambda match: (match.cost / syllables(match.phrase), -syllables(match.phrase), match.start))
        kept: dict[str, _Place] = {}
        for match in found:
            is_apart = not any(match.overlaps(old.match) for old in kept.values())
            if is_apart and match.phrase not in negated and len(kept) < 2:
                kept.setdefault(match.phrase, _Place(text, match))
        return kept

    def _is_in_view(self, match: Match) -> bool:
        """A window that starts mid-speech may have cut off a negation. An earlier window saw it whole."""
        return match.start >= 2 or not self._window.starts_mid_speech

    def _weigh(self, phrase: str, proposal: _Place | None) -> Verdict:
        match = closest(phrase, units(self._plain))
        if match is None or self._stops.is_negated(match, units(self._plain)):
            return Verdict.CLEAR
        rival = _Place(self._plain, match)
        if any(starts_with(rival.heard[match.start :], pause) for pause in self._words.pause) and match.cost:
            return Verdict.CLEAR
        if phrase in self._stops.alone and not self._stops.opens_clause(match, rival.heard):
            return Verdict.CLEAR
        margin = self._margin(phrase, proposal or rival, rival)
        ends_clause = (self._window.ends_in_pause or rival.is_followed) and self._stops.ends_clause(match, rival.heard)
        if phrase in self._words.lookalikes:
            if margin > -_UNSURE_BAND and (verdict := self._as_lookalike(rival, ends_clause=ends_clause)) is not None:
                return verdict
        elif proposal and proposal.is_followed and syllables(phrase) > 1:
            ends_clause = ends_clause or self._stops.ends_clause(proposal.match, proposal.heard)
        return self._verdict(proposal, rival, margin, ends_clause=ends_clause)

    def _as_lookalike(self, rival: _Place, *, ends_clause: bool) -> Verdict | None:
        """None if the phrase is likelier than the word that differs from it only in tone."""
        phrase = rival.match.phrase
        # A command takes no object, so 停一下新闻 is 听一下 unless the tone is beyond doubt.
        is_command = ends_clause and self._stops.is_clause(rival.match, rival.heard)
        if self._lead(phrase, self._words.lookalikes[phrase], rival) >= (-1 if is_command else _CLEAR_TONE):
            return None
        if self._window.ends_in_pause:
            return Verdict.UNSURE if is_command else Verdict.CLEAR
        return Verdict.CANDIDATE if ends_clause or not rival.is_followed else Verdict.CLEAR

    def _verdict(self, proposal: _Place | None, rival: _Place, margin: float, *, ends_clause: bool) -> Verdict:
        match = rival.match
        phrase = rival.match.phrase
        at_pause = self._window.ends_in_pause
        size = syllables(phrase)
        # Only the tone tells 取消 from 去小区, or 停 from 听.
        is_doubtful = match.cost > 0 and (
            size == 1 or (len(units(phrase)) <= 2 and rival.is_followed and not ends_clause)
        )
        is_whole_clause = at_pause and any(
            self._stops.is_clause(place.match, place.heard) for place in (rival, proposal) if place
        )
        # Said on its own during a task, "qu xiao" in any tones is hardly anything else.
        is_bare = is_whole_clause and match.cost <= OTHER_TONE and not rival.is_followed
        if is_bare:
            margin += _UNSURE_BAND
        if is_doubtful or margin < (0 if is_whole_clause else _MID_SENTENCE_MARGIN):
            is_close = margin > -_UNSURE_BAND
            is_near = (is_close and is_bare) if size == 1 else (is_close or is_bare)
            return Verdict.UNSURE if is_whole_clause and is_near else Verdict.CLEAR
        if size == 1:
            return Verdict.STOP if ends_clause else Verdict.CLEAR if at_pause else Verdict.CANDIDATE
        # Whisper completes a word of which it has heard half.
        is_complete = at_pause or rival.is_followed or self._window.candidate == phrase
        return Verdict.STOP if is_complete or (size >= _SURE_SYLLABLES and margin > _SURE_MARGIN) else Verdict.CANDIDATE

    def _margin(self, phrase: str, proposal: _Place, rival: _Place) -> float:
        """By how much the evidence for the phrase passes the bar."""
        size = syllables(phrase)
        cost = rival.match.cost
        if cost <= OTHER_TONE * max(size - 2, 0):
            return float("inf")
        # Each syllable is more evidence, and more room for a flaw; but not the 一下 that so many verbs share.
        margin = 2.2 * (2 if phrase in self._words.lookalikes else max(len(units(phrase)), 2)) - 1.6 - 2 * cost
        spelling = proposal.written if proposal.written.casefold() == phrase.casefold() else phrase
        if margin > -_UNSURE_BAND:
            margin += self._whisper.log_prob(self._encoded, self._prompt, spelling, after=proposal.before)
        if margin > -_UNSURE_BAND:
            margin += 0.15 * min(self._lead(spelling, rival.written, rival), 0)
        return margin

    def _lead(self, reading: str, other: str, place: _Place) -> float:
        """How much likelier one reading is than the other in that place, without the prompt."""
        first, second = (
            self._whisper.log_prob(self._encoded, "", text, after=place.before) for text in (reading, other)
        )
        return first - second
