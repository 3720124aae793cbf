"""Judges one short window of speech: stop, unsure or clear.

Whisper reads the window. Each stop phrase that the reading comes close to is a proposal, and gets a fitted chance of
having been said.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from voiced.audio.samples import FRAME_S, RATE_HZ
from voiced.hearing.grammar import StopGrammar, Verdict, Window
from voiced.hearing.phrases import StopPhrases, syllables
from voiced.hearing.scoring import Place, Signals, chance, sound_signals
from voiced.hearing.second_look import SecondLook
from voiced.hearing.sounds import HALF_WRONG, without_repeats
from voiced.hearing.whisper import Whisper, token_limit
from voiced.language import Language

STOP_CHANCE = 0.55
UNSURE_CHANCE = 0.2
_LINGERING_CHANCE = 0.1  # a doubt is harder to drop than to raise


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    phrase: str | None
    partial: str
    stands_alone: bool = False
    needs_silence: bool = False  # a rough match at a pause, which is only a word of a sentence if the speaker goes on
    chance: float = 0  # of the likeliest phrase, even where that is too little to ask about


@dataclass(frozen=True)
class Proposal:
    place: Place
    signals: Signals
    highest: Verdict  # that its grammar allows


class Spotter:
    def __init__(self, whisper: Whisper, stops: StopPhrases, language: Language, interval_s: float) -> None:
        self.words = language.words
        self.wake_phrases = stops.wake_phrases
        self.hop_frames = round(interval_s / FRAME_S)
        # Wherever hops of up to a second fall, one window holds the longest phrase whole.
        self.window_frames = max(260, 30 * max(map(syllables, stops.listed)) + 110)
        self.second_look = SecondLook(whisper, stops, language)
        self._whisper = whisper
        self._stops = stops
        self._grammar = StopGrammar(stops, language.words)

    def judge(self, window: Window) -> Judgement:
        partial, proposals = self.propose(window)
        best = Judgement(Verdict.CLEAR, None, partial)
        for proposal in proposals:
            best = max(best, self._judge_proposal(window, proposal), key=lambda one: (one.verdict, one.chance))
            if best.verdict is Verdict.STOP and not best.needs_silence:
                break
        return best

    def judge_again(self, window: Window, first: Judgement) -> Judgement:
        """For a short clause that silence has followed."""
        found = self.second_look.weigh(window, first.partial, first.chance)
        likelihood = chance("clause", found.signals)
        verdict = min(_verdict(likelihood), found.highest)
        if verdict <= first.verdict and likelihood >= _LINGERING_CHANCE:
            return first
        return Judgement(verdict, found.phrase or first.phrase or found.text, found.text, stands_alone=True)

    def propose(self, window: Window) -> tuple[str, Iterator[Proposal]]:
        """Returns the reading too. A proposal takes time, so each is made only when it is asked for."""
        # Whisper needs some silence after the speech.
        encoded = self._whisper.encode(window.samples, max(2.6, round(len(window.samples) / RATE_HZ + 1.2, 1)))
        reading = self._whisper.read(encoded, "", token_limit(window.samples))
        text = without_repeats(reading.text)

        def proposal(place: Place, highest: Verdict) -> Proposal:
            signals = sound_signals(self._whisper, encoded, reading, place)
            signals["inexact_and_unlisted"] = place.match.cost > 0 and place.phrase not in self._stops.listed
            return Proposal(place, signals, highest)

        return text, itertools.starmap(proposal, self._grammar.places(window, text))

    def _judge_proposal(self, window: Window, proposal: Proposal) -> Judgement:
        place = proposal.place
        likelihood = chance("stop", proposal.signals)
        verdict = min(_verdict(likelihood), proposal.highest)
        if verdict is Verdict.UNSURE and not window.ends_in_pause:
            verdict = Verdict.CANDIDATE
        # A near miss in the middle of a sentence is not worth a question.
        if verdict is Verdict.UNSURE and place.match.cost > 0 and not self._grammar.is_clause(window, place):
            verdict = Verdict.CLEAR
        return Judgement(
            verdict,
            place.phrase if verdict > Verdict.CLEAR else None,
            place.text,
            stands_alone=self._grammar.stands_alone(window, place),
            needs_silence=window.ends_in_pause and place.match.cost > HALF_WRONG and not place.is_followed,
            chance=likelihood,
        )


def _verdict(likelihood: float) -> Verdict:
    if likelihood >= STOP_CHANCE:
        return Verdict.STOP
    return Verdict.UNSURE if likelihood >= UNSURE_CHANCE else Verdict.CLEAR
