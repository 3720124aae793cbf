"""What hearing reports, and what it is told in return. Utterances are numbered in the order in which they began."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Onset:
    """Someone began to speak, or spoke on after a `Draft`."""

    utterance: int


@dataclass(frozen=True)
class Cleared:
    """No sound that could still turn out to be a stop is left."""


@dataclass(frozen=True)
class Spotted:
    """A stop phrase, heard in the audio up to `at_s`."""

    utterance: int
    phrase: str
    at_s: float
    stands_alone: bool = False  # silence came before it and no object after it, whatever the transcript's commas say


@dataclass(frozen=True)
class Draft:
    """The only speaker has paused, and the spotter found no stop in the words so far. More sound is a new `Onset`."""

    utterance: int
    text: str


@dataclass(frozen=True)
class Heard:
    """An utterance has ended."""

    utterance: int
    text: str
    stop: Spotted | None = None
    unsure: Spotted | None = None
    over_talk: bool = False  # it began while there was background talk
    is_talk: bool = False  # it was that talk itself
    is_cut: bool = False  # it never came to an end
    pcm: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class Talk:
    """Background talk, such as a television, has begun or ended."""

    is_on: bool


HearingEvent = Onset | Cleared | Spotted | Draft | Heard | Talk


@dataclass(frozen=True)
class Expectation:
    """What hearing should be ready for."""

    can_stop: bool = False  # there is something for a stop to end, so spotting is urgent
    is_invited: bool = False  # the present speaker needs no wake phrase, so their talk is not background
    has_asker: bool = False  # a task was begun by voice, and talk may be that voice going on
