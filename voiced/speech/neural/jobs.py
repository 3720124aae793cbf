"""What the daemon and the synthesiser's process say to each other."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Sentence:
    """Wanted now, in place of any sentence asked for before."""

    number: int
    words: str
    speed: float


@dataclass(frozen=True)
class Phrase:
    """To be written to its file when no sentence is wanted."""

    file: Path
    words: str
    speed: float


@dataclass(frozen=True)
class Drop:
    """The last sentence is no longer wanted."""


@dataclass(frozen=True)
class Result:
    """Number 0 comes first, and tells whether the model has loaded."""

    number: int
    sound: bytes = b""
    error: str = ""
