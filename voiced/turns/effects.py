"""Everything that the turn can ask to be done. Where an effect names no typist, it answers aloud."""

from dataclasses import dataclass
from typing import Literal

from voiced.audio.tones import Tone
from voiced.brake import Reason, Stop
from voiced.events import Expectation, Heard
from voiced.turns.inputs import Typist
from voiced.turns.routing import Command


@dataclass(frozen=True)
class Shut:
    reason: Reason


@dataclass(frozen=True)
class Clear:
    reason: Reason


@dataclass(frozen=True)
class NoteTalk:
    is_on: bool


@dataclass(frozen=True)
class StopAll:
    stop: Stop


@dataclass(frozen=True)
class Cancel:
    task: str
    status: Literal["replaced", "abandoned"]


@dataclass(frozen=True)
class Start:
    request: str
    typist: Typist | None = None
    heard: Heard | None = None  # its sound, if that holds only words meant for voiced
    is_early: bool = False


@dataclass(frozen=True)
class Confirm:
    """An early task's question turned out to be whole, so it may run tools and speak."""

    task: str


@dataclass(frozen=True)
class Restart:
    """The user has taken a stop back."""

    task: str
    typist: Typist | None


@dataclass(frozen=True)
class Say:
    text: str


@dataclass(frozen=True)
class Chime:
    tone: Tone


@dataclass(frozen=True)
class GiveReceipt:
    tasks: tuple[str, ...]
    reason: str = ""


@dataclass(frozen=True)
class Ask:
    """Says the question, and then reports `QuestionPut`."""

    question: str
    text: str


@dataclass(frozen=True)
class StopAsking:
    pass


@dataclass(frozen=True)
class Resolve:
    """The answer to an approval that was asked aloud. None: the time ran out."""

    question: str
    answer: Command | None


@dataclass(frozen=True)
class AnswerCard:
    answer: Command
    typist: Typist


@dataclass(frozen=True)
class Adjust:
    """Changes the volume or the speed, or tells how far the task has got."""

    command: Command
    typist: Typist | None


@dataclass(frozen=True)
class Respond:
    text: str
    typist: Typist
    status: Literal["done", "stopped"] = "done"


@dataclass(frozen=True)
class Claim:
    """That utterance was meant for voiced, so it says nothing about background talk."""

    utterance: int
    is_request: bool = False  # then its level is that of the asker's voice


Effect = (
    Shut
    | Clear
    | NoteTalk
    | StopAll
    | Cancel
    | Start
    | Confirm
    | Restart
    | Say
    | Chime
    | GiveReceipt
    | Ask
    | StopAsking
    | Resolve
    | AnswerCard
    | Adjust
    | Respond
    | Claim
    | Expectation
)
