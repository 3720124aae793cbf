"""Judges one short window of speech: stop, unsure or clear.

Whisper reads the window. Each stop phrase that the reading comes close to is a proposal, and gets a fitted chance of
having been said. Grammar can lower a verdict, and never raises one.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from ctranslate2 import StorageView

from voiced.audio.samples import FRAME_S, RATE_HZ, Samples
from voiced.hearing.phrases import Negation, StopPhrases, syllables
from voiced.hearing.scoring import Place, Signals, chance, sound_signals
from voiced.hearing.sounds import HALF_WRONG, OTHER_TONE, SLURRED, Match, closest, starts_with, units, without_repeats
from voiced.hearing.whisper import Whisper, token_limit
from voiced.language import Words

STOP_CHANCE = 0.55
UNSURE_CHANCE = 0.2

_SLACK = 0.3  # for each syllable after the first
_LEAST_SLACK = 0.6
_LONG_PHRASE = 4  # words or characters; nothing that follows one so long can make it another word
_LONGEST_SHOUT_S = 2.2
_MASKED_SLACK = 0.8
_MAX_PROPOSALS = 2
_LONGEST_NEGATION = 2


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
    starts_in_echo: bool  # which may have masked its first syllable


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    phrase: str | None
    partial: str
    stands_alone: bool = False
    needs_silence: bool = False  # a rough match at a pause, which is only a word of a sentence if the speaker goes on


@dataclass(frozen=True)
class Proposal:
    phrase: str
    signals: Signals
    highest: Verdict  # that its grammar allows
    may_ask: bool  # a near miss in the middle of a sentence is not worth a question
    stands_alone: bool
    is_last: bool


class _Claim(NamedTuple):
    """A phrase in the plain reading, and in the reading that proposed it. Mostly those are one."""

    sound: Place
    sentence: Place


class Spotter:
    def __init__(self, whisper: Whisper, stops: StopPhrases, words: Words, interval_s: float) -> None:
        self.words = words
        self.wake_phrases = stops.wake_phrases
        self.hop_frames = round(interval_s / FRAME_S)
        # Wherever hops of up to a second fall, one window holds the longest phrase whole.
        self.window_frames = max(260, 30 * max(map(syllables, stops.listed)) + 110)
        self._whisper = whisper
        self._stops = stops
        self._common = [phrase for phrase in dict.fromkeys((*stops.listed, *words.stop_hints)) if phrase in stops.every]
        self._prompt = " ".join(f"{phrase.capitalize()}." if phrase.isascii() else phrase for phrase in self._common)

    def judge(self, window: Window) -> Judgement:
        partial, proposals = self.propose(window)
        best = Judgement(Verdict.CLEAR, None, partial)
        for proposal in proposals:
            verdict = _verdict(proposal, window)
            if verdict > best.verdict:
                needs_silence = window.ends_in_pause and proposal.signals["cost"] > HALF_WRONG and proposal.is_last
                best = Judgement(verdict, proposal.phrase, partial, proposal.stands_alone, needs_silence)
        return best

    def propose(self, window: Window) -> tuple[str, list[Proposal]]:
        """Returns the reading too."""
        # Whisper needs some silence after the speech.
        encoded = self._whisper.encode(window.samples, max(2.6, round(len(window.samples) / RATE_HZ + 1.2, 1)))
        reading = self._whisper.read(encoded, "", token_limit(window.samples))
        text = without_repeats(reading.text)
        claims = [_Claim(place, place) for place in self._places(window, text)]
        if all(claim.sound.match.cost for claim in claims) and (hinted := self._hinted_claim(window, encoded, text)):
            claims = [hinted, *(claim for claim in claims if claim.sound.phrase != hinted.sound.phrase)]
            del claims[_MAX_PROPOSALS:]
        proposals = []
        for claim in claims:
            highest = self._highest(window, claim)
            # Most windows of running speech end here, and are spared the cost of scoring.
            if highest > Verdict.CLEAR:
                signals = sound_signals(self._whisper, encoded, reading, claim.sound) | self._signals(window, claim)
                may_ask = bool(signals["is_exact"] or signals["is_clause"])
                is_last = not claim.sentence.is_followed
                stands_alone = self._is_alone(window, claim.sentence)
                proposals.append(Proposal(claim.sound.phrase, signals, highest, may_ask, stands_alone, is_last))
        return text, proposals

    def _places(self, window: Window, text: str) -> list[Place]:
        """The closest first. Where a phrase is spelled out, or negated, no vaguer one is tried."""
        places: list[Place] = []
        settled: list[Match] = []
        least_slack = _MASKED_SLACK if window.starts_in_echo else _LEAST_SLACK
        for match in sorted(self._stops.find(units(text), _SLACK, least_slack), key=_distance):
            if any(match.overlaps(other) and not _is_fuller(match, other) for other in settled):
                continue
            place = Place(text, match)
            is_ruled_out = self._is_ruled_out(window, place)
            if match.cost <= (SLURRED if is_ruled_out else 0):
                settled.append(match)
            has_room = match.cost == 0 or len(places) < _MAX_PROPOSALS
            if has_room and not is_ruled_out and self._highest(window, _Claim(place, place)) > Verdict.CLEAR:
                places.append(place)
        return places

    def _hinted_claim(self, window: Window, encoded: StorageView, text: str) -> _Claim | None:
        """With the phrases as its prompt, Whisper spells a short shout that it had garbled. It also invents much."""
        if not window.ends_in_pause or len(window.samples) > _LONGEST_SHOUT_S * RATE_HZ:
            return None
        hinted = without_repeats(self._whisper.read(encoded, self._prompt, token_limit(window.samples)).text)
        sentence = next(iter(self._places(window, hinted)), None)
        if sentence is None or sentence.match.cost > OTHER_TONE:
            return None
        match = closest(sentence.phrase, units(text))
        if match is None or not 0 < match.cost <= _hinted_slack(match.phrase):
            return None
        sound = Place(text, match)
        # A prompt may mend the spelling. It may not drop words, as it does in making 停 of 停车.
        has_more_words = len({unit.text for unit in sound.heard}) > len(sentence.heard) or sound.is_followed
        if has_more_words or self._is_ruled_out(window, sound):
            return None
        return _Claim(sound, sentence)

    def _is_ruled_out(self, window: Window, place: Place) -> bool:
        match = place.match
        # A window that starts mid-speech may have cut off a negation. An earlier window saw it whole.
        if window.starts_mid_speech and match.start < _LONGEST_NEGATION:
            return True
        rest = place.heard[match.start :]
        is_pause = match.cost > 0 and any(starts_with(rest, phrase) for phrase in self.words.pause)
        return is_pause or self._stops.negation(match, place.heard) is Negation.SURE

    def _highest(self, window: Window, claim: _Claim) -> Verdict:
        place = claim.sentence
        cost = claim.sound.match.cost
        is_short = len(units(place.phrase)) < _LONG_PHRASE
        is_clause = self._stops.is_clause(place.match, place.heard)
        is_vague = cost > SLURRED and place.phrase not in self._common
        # English words sound alike more cheaply than Mandarin syllables do.
        if is_vague and (place.phrase.isascii() or not (window.ends_in_pause and is_clause)):
            return Verdict.CLEAR
        # Running speech is full of near misses of two syllables: 曲线, 取下, 停滞.
        if cost > 0 and not is_clause and (len(units(place.phrase)) <= 2 or place.phrase in self.words.intransitive):
            return Verdict.CLEAR
        if self._stops.needs_own_clause(place.phrase) and not self._stops.is_alone(place.match, place.heard):
            return Verdict.CLEAR
        # Whisper completes a word of which it has heard half, and the next word may change its sense.
        if is_short and not window.ends_in_pause and self._stops.is_last(place.match, place.heard):
            return Verdict.CANDIDATE
        if cost > HALF_WRONG and is_short and is_clause and not window.ends_in_pause:
            return Verdict.CANDIDATE
        if is_short and self._takes_object(place):
            # Only the tone tells 去小区 from 取消, so before an object a phrase must be spelled out.
            if cost > 0 or place.phrase in self.words.intransitive:
                return Verdict.CLEAR
            if not window.ends_in_pause and len(place.heard) - place.match.end < _LONG_PHRASE:
                return Verdict.CANDIDATE
        if is_vague or self._stops.negation(place.match, place.heard) is Negation.DOUBTFUL:
            return Verdict.UNSURE
        return Verdict.STOP

    def _takes_object(self, place: Place) -> bool:
        opens = self._stops.opens_clause(place.match, place.heard)
        return opens and place.is_followed and not self._stops.ends_clause(place.match, place.heard)

    def _signals(self, window: Window, claim: _Claim) -> Signals:
        place = claim.sentence
        is_open_ended = not window.ends_in_pause and not place.is_followed
        is_clause = not is_open_ended and self._stops.is_clause(place.match, place.heard)
        is_exact = claim.sound.match.cost == 0
        was_hinted = claim.sound is not place
        return {
            "is_clause": is_clause,
            "inexact_and_open_ended": not is_exact and is_open_ended,
            "inexact_and_unlisted": not is_exact and place.phrase not in self._stops.listed,
            "was_hinted": was_hinted,
        }

    def _is_alone(self, window: Window, place: Place) -> bool:
        has_ended = window.ends_in_pause or place.is_followed
        is_first = place.match.start <= 1 and not window.starts_mid_speech
        return is_first and has_ended and self._stops.is_clause(place.match, place.heard)


def _hinted_slack(phrase: str) -> float:
    """One syllable or word may be lost, but not the only one."""
    size = len(units(phrase))
    return 0.95 * size if size == 1 or phrase.isascii() else HALF_WRONG + _SLACK * size


def _is_fuller(match: Match, other: Match) -> bool:
    """不想听了 may be spelled 不想停了, in which 停 is negated."""
    return match.cost <= OTHER_TONE and match.start < other.start and match.end >= other.end


def _distance(match: Match) -> tuple[float, int, int]:
    size = syllables(match.phrase)
    return match.cost / len(units(match.phrase)), -size, match.start


def _verdict(proposal: Proposal, window: Window) -> Verdict:
    likelihood = chance("stop", proposal.signals)
    if likelihood < UNSURE_CHANCE:
        return Verdict.CLEAR
    if likelihood >= STOP_CHANCE and proposal.highest is Verdict.STOP:
        return Verdict.STOP
    if not window.ends_in_pause:
        return Verdict.CANDIDATE
    return Verdict.UNSURE if proposal.may_ask else Verdict.CLEAR
