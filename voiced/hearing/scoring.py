"""The chance that a phrase was said where a reading comes close to it.

No signal belongs to any one phrase, so a user's own needs no training. `benchmarks.fit_hearing` fits the weights.
"""

import functools
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ctranslate2 import StorageView

from voiced.hearing.phrases import syllables
from voiced.hearing.sounds import OTHER_TONE, Match, Unit, units
from voiced.hearing.whisper import Decoding, Whisper

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_LEAST_LOG_PROB = -20

Signals = dict[str, float]


@dataclass(frozen=True)
class Place:
    """Where a reading holds a phrase, or comes closest to it."""

    text: str
    match: Match

    @property
    def phrase(self) -> str:
        return self.match.phrase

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


def sound_signals(whisper: Whisper, encoded: StorageView, reading: Decoding, place: Place) -> Signals:
    cost = place.match.cost
    size = syllables(place.phrase)
    signals: Signals = {
        "bias": 1,
        "cost": min(cost, 2),
        "is_exact": cost == 0,
        "only_tones_differ": 0 < cost <= OTHER_TONE * size and not place.phrase.isascii(),
        "size": min(len(units(place.phrase)), 5),
        "is_english": place.phrase.isascii(),
        "confidence": max(reading.mean_log_prob, -3),
    }
    if cost == 0:
        return signals

    def log_prob(prompt: str, text: str) -> float:
        return max(whisper.log_prob(encoded, prompt, text, after=place.before), _LEAST_LOG_PROB)

    spelling = place.phrase.capitalize() if place.written[0].isupper() else place.phrase
    return signals | {
        "log_prob_when_hinted": log_prob(spelling, spelling),
        "log_prob": log_prob("", spelling),
        "rival_log_prob": log_prob("", place.written),
    }


def chance(kind: Literal["stop", "clause", "wake"], signals: Signals) -> float:
    weights = _weights()[kind]
    return 1 / (1 + math.exp(-sum(weights.get(name, 0) * value for name, value in signals.items())))


@functools.cache
def _weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))
