"""How much the words of a whole clause sound like a wish to stop, where they are no listed phrase: 就到这儿吧.

It is a linear model over short runs of words and of their sounds, so it bears with a word that was misheard.
`benchmarks.fit_wording` fits the weights.
"""

import functools
import itertools
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from voiced.hearing.sounds import sound_parts, units
from voiced.language import LanguageCode
from voiced.lexicon.words import words_of

WEIGHTS_FILE = Path(__file__).with_name("wording.json")
LONGEST_CLAUSE = 10  # different words or characters
_SHORTEST_REST = 5  # less is more likely a subject or an object: 雨停了, "stop the car"
_MOST_FOR_A_PART = 1  # log odds: enough for a question, and not for a stop
_EDGE = "#"


def stop_odds(text: str, language: LanguageCode) -> float:
    """The log odds of its likeliest clause."""
    weights = _weights()[language]

    def best(clauses: Iterable[list[str]]) -> float:
        short = (clause for clause in clauses if len(set(clause)) <= LONGEST_CLAUSE)
        return max((sum(weights.get(name, 0) for name in features(clause)) for clause in short), default=-math.inf)

    clauses = _clauses(text)
    parts = (part for clause in clauses for part in _starts_and_ends(clause))
    return max(best(clauses), min(best(parts), _MOST_FOR_A_PART))


def _starts_and_ends(clause: list[str]) -> Iterator[list[str]]:
    """Whisper loses the comma of 停，我问的不是这个, so a clause may really be two."""
    text = "".join(f" {word} " if word.isascii() else word for word in clause)
    for cut in itertools.accumulate(len(units(word)) for word in words_of(text)):
        if _SHORTEST_REST <= cut < len(clause):
            yield clause[cut:]
        if len(clause) - cut >= _SHORTEST_REST:
            yield clause[:cut]


def _clauses(text: str) -> list[list[str]]:
    clauses: list[list[str]] = []
    for unit in units(text):
        if unit.opens_clause:
            clauses.append([])
        clauses[-1].append(unit.text)
    return clauses


def features(clause: Sequence[str]) -> list[str]:
    """Each counts once, so that a stutter adds nothing."""
    words = [word for word, _ in itertools.groupby(clause)]
    parts = [sound_parts(word) for word in words]
    runs = ["bias", *(f"length {size}" for size in range(2, len(set(words)) + 1))]
    runs += _runs("word", words, (1, 2))
    runs += _runs("sound", [onset + rhyme for onset, rhyme in parts], (1, 2, 3))
    runs += _runs("onset", [onset for onset, _ in parts], (2, 3))
    runs += _runs("rhyme", [rhyme for _, rhyme in parts], (2, 3))
    return list(dict.fromkeys(runs))


def _runs(kind: str, symbols: list[str], sizes: tuple[int, ...]) -> list[str]:
    padded = [_EDGE, *symbols, _EDGE]
    return [" ".join([kind, *padded[at : at + size]]) for size in sizes for at in range(len(padded) - size + 1)]


@functools.cache
def _weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))
