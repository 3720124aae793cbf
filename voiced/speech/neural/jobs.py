"""What the daemon and the synthesiser's process say to each other, and what they agree on."""

from dataclasses import dataclass
from enum import IntEnum

from voiced.audio.samples import Samples
from voiced.workers import usable_cores

# The system voice's level, so that a change of engine is no change of volume.
SPEECH_RMS = 0.1
PAUSE_S = 0.2  # at the end of each sentence
STYLE_SIZE = 256  # the numbers in one style of a Kokoro voice
LENGTH_BYTES = 4  # before each result
_MAX_THREADS = 4  # more gain little


def thread_count() -> int:
    return min(usable_cores(), _MAX_THREADS)


class Urgency(IntEnum):
    PHRASE = 0  # to be kept for later
    ANSWER = 1
    PROMPT = 2


@dataclass(frozen=True)
class Sentence:
    number: int
    words: str
    speed: float
    urgency: Urgency
    is_streamed: bool  # or else it comes as one piece


@dataclass(frozen=True)
class Drop:
    """That sentence is no longer wanted."""

    number: int


@dataclass(frozen=True)
class Piece:
    """The next stretch of a sentence's sound."""

    samples: Samples
    share: float  # how much of the sentence has been made; 1 at its last piece


@dataclass(frozen=True)
class Result:
    number: int | None  # None: the model did not load
    outcome: Piece | str  # or why there is none
