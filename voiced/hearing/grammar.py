"""How far a reading's grammar lets each stop phrase in it count. It can lower a verdict, and never raises one."""

from dataclasses import dataclass
from enum import IntEnum

from voiced.audio.samples import Samples
from voiced.hearing.phrases import Negation, StopPhrases, syllables
from voiced.hearing.scoring import Place
from voiced.hearing.sounds import HALF_WRONG, OTHER_TONE, SLURRED, Match, starts_with, units
from voiced.language import Words

_SLACK = 0.3  # for each syllable after the first
_LEAST_SLACK = 0.6
_MASKED_SLACK = 0.8
_LONG_PHRASE = 4  # words or characters; nothing that follows one so long can make it another word
_LONG_SPELLED_PHRASE = 3
_MAX_PLACES = 2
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


class StopGrammar:
    def __init__(self, stops: StopPhrases, words: Words) -> None:
        self._stops = stops
        self._words = words

    def places(self, window: Window, text: str) -> list[tuple[Place, Verdict]]:
        """Each with the highest verdict that it can get, the closest first.

        Where a phrase is spelled out, or negated, no vaguer one is tried.
        """
        places: list[tuple[Place, Verdict]] = []
        settled: list[Match] = []
        least_slack = _MASKED_SLACK if window.starts_in_echo else _LEAST_SLACK
        for match in sorted(self._stops.find(units(text), _SLACK, least_slack), key=_distance):
            if any(match.overlaps(other) and not _is_fuller(match, other) for other in settled):
                continue
            place = Place(text, match)
            is_ruled_out = self._is_ruled_out(window, place)
            if match.cost <= (SLURRED if is_ruled_out else 0):
                settled.append(match)
            has_room = match.cost == 0 or len(places) < _MAX_PLACES
            if has_room and not is_ruled_out and (highest := self._highest(window, place)) > Verdict.CLEAR:
                places.append((place, highest))
        return places

    def is_clause(self, window: Window, place: Place) -> bool:
        has_ended = window.ends_in_pause or place.is_followed
        return has_ended and self._stops.is_clause(place.match, place.heard)

    def stands_alone(self, window: Window, place: Place) -> bool:
        return place.match.start <= 1 and not window.starts_mid_speech and self.is_clause(window, place)

    def _is_ruled_out(self, window: Window, place: Place) -> bool:
        match = place.match
        # A window that starts mid-speech may have cut off a negation. An earlier window saw it whole.
        if window.starts_mid_speech and match.start < _LONGEST_NEGATION:
            return True
        rest = place.heard[match.start :]
        is_pause = match.cost > 0 and any(starts_with(rest, phrase) for phrase in self._words.pause)
        return is_pause or self._stops.negation(match, place.heard) is Negation.SURE

    def _highest(self, window: Window, place: Place) -> Verdict:
        cost = place.match.cost
        is_spelled_out = cost == 0 and place.phrase in self._stops.listed
        long_phrase = _LONG_SPELLED_PHRASE if is_spelled_out else _LONG_PHRASE
        is_short = len(units(place.phrase)) < long_phrase or place.phrase in self._words.intransitive
        is_clause = self._stops.is_clause(place.match, place.heard)
        is_vague = cost > SLURRED and place.phrase not in self._stops.common
        # English words sound alike more cheaply than Mandarin syllables do.
        if is_vague and (place.phrase.isascii() or not (window.ends_in_pause and is_clause)):
            return Verdict.CLEAR
        # Running speech is full of near misses of two syllables: 曲线, 取下, 停滞.
        if cost > 0 and not is_clause and (len(units(place.phrase)) <= 2 or place.phrase in self._words.intransitive):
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
            if cost > 0 or place.phrase in self._words.intransitive:
                return Verdict.CLEAR
            if not window.ends_in_pause and len(place.heard) - place.match.end < _LONG_PHRASE:
                return Verdict.CANDIDATE
        if is_vague or self._stops.negation(place.match, place.heard) is Negation.DOUBTFUL:
            return Verdict.UNSURE
        return Verdict.STOP

    def _takes_object(self, place: Place) -> bool:
        opens = self._stops.opens_clause(place.match, place.heard)
        return opens and place.is_followed and not self._stops.ends_clause(place.match, place.heard)


def _is_fuller(match: Match, other: Match) -> bool:
    """不想听了 may be spelled 不想停了, in which 停 is negated."""
    return match.cost <= OTHER_TONE and match.start < other.start and match.end >= other.end


def _distance(match: Match) -> tuple[float, int, int]:
    size = syllables(match.phrase)
    return match.cost / len(units(match.phrase)), -size, match.start
