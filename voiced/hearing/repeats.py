"""Notices a second shout. Someone who was not obeyed says it again, whatever the recogniser made of their word."""

import itertools
from dataclasses import fields

from voiced.hearing.phrases import syllables
from voiced.hearing.sounds import HALF_WRONG, OTHER_TONE, closest, starts_with, units
from voiced.language import Phrases, Words

WITHIN_FRAMES = 500
_LONGEST_SHOUT = 6  # syllables
_HARMLESS = "fillers yes once whole_task always later keep pause resume repeat progress louder quieter slower faster"


class Repeats:
    def __init__(self, words: Words, wake_phrases: Phrases) -> None:
        # These have meanings of their own, and are often said twice: 嗯，对 … 嗯，对.
        kinds = [field.name for field in fields(words) if field.name in _HARMLESS.split()]
        harmless = [*wake_phrases, *words.backchannels, *(phrase for kind in kinds for phrase in getattr(words, kind))]
        go_on = [f"{negation} {stop}" for negation in words.negations for stop in (*words.stop, *words.stop_alone[:1])]
        self._harmless = sorted([*harmless, *go_on], key=lambda phrase: -len(units(phrase)))
        self._cries = [cry for cry in (*words.stop_alone, *words.negations, *words.weak_negations) if len(cry) == 1]
        self._last = ""
        self._last_start = 0
        self._last_end = 0

    def is_second_shout(self, text: str, start: int, end: int) -> bool:
        """Takes each clause that ends in a pause, with its place in the whole stream."""
        earlier = self._last if self._last_start < start <= self._last_end + WITHIN_FRAMES else ""
        is_shout = 0 < syllables(text) <= _LONGEST_SHOUT and not self._is_harmless(text)
        self._last = text if is_shout else ""
        self._last_start = start
        self._last_end = end
        return is_shout and (self._stutters(text) or (bool(earlier) and _sound_alike(earlier, text)))

    def _stutters(self, text: str) -> bool:
        """Such as 爱情情情, for 哎停停停. Whisper also repeats syllables of its own, which sound like no stop."""
        runs = (list(run) for _, run in itertools.groupby(units(text), key=lambda unit: unit.text))
        return any(len(run) > 2 and starts_with(run, cry, HALF_WRONG) for run in runs for cry in self._cries)

    def _is_harmless(self, text: str) -> bool:
        rest = units(text)
        while rest:
            fitting = (
                phrase for phrase in self._harmless if starts_with(rest, phrase, OTHER_TONE * len(units(phrase)))
            )
            if (phrase := next(fitting, None)) is None:
                return False
            rest = rest[len(units(phrase)) :]
        return True


def _sound_alike(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=lambda text: len(units(text)))
    match = closest(shorter, units(longer))
    size = len(units(shorter))
    return match is not None and match.cost <= HALF_WRONG * size and len(units(longer)) <= size + 1
