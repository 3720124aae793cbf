"""Decides what a transcript means: a request, a command, or nothing for voiced."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from voiced.config import Config
from voiced.events import Spotted
from voiced.hearing.phrases import StopPhrases, syllables
from voiced.hearing.sounds import HALF_WRONG, OTHER_TONE, SLURRED, Match, Unit, matches, starts_with, units
from voiced.language import Phrases, Words

_WAKE_SLACK = 0.18  # for each syllable
_PLAIN_REQUEST_UNITS = 5


class Command(Enum):
    """When one utterance holds several, the first here wins."""

    STOP = auto()
    PAUSE = auto()
    RESUME = auto()
    NO = auto()
    LATER = auto()
    ONCE = auto()
    WHOLE_TASK = auto()
    ALWAYS = auto()
    KEEP = auto()
    REPEAT = auto()
    PROGRESS = auto()
    LOUDER = auto()
    QUIETER = auto()
    SLOWER = auto()
    FASTER = auto()
    YES = auto()


_APPROVALS = {Command.YES, Command.ONCE, Command.WHOLE_TASK, Command.ALWAYS, Command.KEEP}
ANSWERS = {*_APPROVALS, Command.NO, Command.LATER}


@dataclass(frozen=True)
class Intent:
    command: Command | None = None
    request: str | None = None
    is_woken: bool = False
    words: str = field(default="", compare=False)  # a command as it was said, without the wake phrase


class Router:
    def __init__(self, words: Words, wake_phrases: Phrases, stops: StopPhrases) -> None:
        self._words = words
        self._wake_phrases = wake_phrases
        self._stops = stops
        kinds = {Command.PAUSE: words.pause, Command.RESUME: words.resume, Command.NO: words.no, Command.YES: words.yes}
        kinds |= {Command.LATER: words.later, Command.ONCE: words.once}
        kinds |= {Command.WHOLE_TASK: words.whole_task, Command.ALWAYS: words.always}
        kinds |= {Command.KEEP: words.keep, Command.REPEAT: words.repeat, Command.PROGRESS: words.progress}
        kinds |= {Command.LOUDER: words.louder, Command.QUIETER: words.quieter}
        kinds |= {Command.SLOWER: words.slower, Command.FASTER: words.faster}
        known: list[tuple[str, Command | None]] = [
            (phrase, kind) for kind, phrases in kinds.items() for phrase in phrases
        ]
        known += [
            (f"{negation}{' ' * negation.isascii()}{phrase}", Command.STOP)
            for negation in words.negations
            for phrase in words.resume
        ]
        known += [(filler, None) for filler in words.fillers]
        # Hearing asks about the same words on every frame.
        self._wake_end = functools.lru_cache(16)(self._find_wake_end)
        self._known = sorted(known, key=lambda entry: -len(units(entry[0])))

    @classmethod
    def of(cls, config: Config) -> "Router":
        words = config.locale.words
        return cls(words, config.wake_phrases, StopPhrases(config.stop_phrases, words))

    def route(self, text: str, *, is_open: bool, is_busy: bool = False, stop: Spotted | None = None) -> Intent:
        """`is_open`: a request needs no wake phrase. `stop`: what the spotter heard in this speech."""
        wake_end = self._wake_end(text)
        was_stopped = stop is not None
        before = text[: wake_end or 0]
        text = _from(text, wake_end or 0)
        is_woken = wake_end is not None
        heard = units(text)
        found = list(self._stops.find(heard, 0.5 if was_stopped else 0))
        negated = [match for match in found if self._stops.is_negated(match, heard)]
        stops = [match for match in found if match not in negated]

        if clauses := [match for match in stops if self._stops.is_clause(match, heard)]:
            # 听 is not 停, though it is too close to send to the model.
            is_stop = was_stopped or any(self._is_spelled(match, heard) for match in clauses)
            rest = _from(text, heard[max(match.end for match in clauses) - 1].end)
            is_for_us = is_woken or is_open or (is_busy and is_stop)
            return Intent(Command.STOP if is_stop else None, self._if_asks(rest) if is_for_us else None, is_woken)
        if stop and (stop.stands_alone or not (before or any(match.cost <= SLURRED for match in stops))):
            # The transcript garbled the stop phrase or lost its comma. What it ended must not pass for a request.
            places = matches(stop.phrase, heard, HALF_WRONG * syllables(stop.phrase))
            ends = [heard[place.end - 1].end for place in places if place.end - place.start == len(units(stop.phrase))]
            rest = _from(text, ends[0] if ends else len(text))
            return Intent(Command.STOP, self._if_asks(rest) if is_woken or is_open or is_busy else None, is_woken)

        is_whole, commands, length = self._commands(heard, negated)
        command = min(commands, key=lambda kind: kind.value, default=None)
        if is_whole:
            return Intent(command, None, is_woken, text)
        if command is Command.PAUSE:
            request = self._if_asks(_from(text, heard[length].start)) if is_woken or is_open else None
            return Intent(None if request else command, request, is_woken)
        # A misheard "嗯，对" must not replace an answer.
        is_meant = is_woken or (
            is_open and len(heard) > 1 and (not is_busy or was_stopped or self._is_plain_request(text))
        )
        return Intent(None, text if is_meant else None, is_woken)

    def is_woken(self, text: str) -> bool:
        return self._wake_end(text) is not None

    def has_words_before_wake(self, text: str) -> bool:
        longest = max((len(units(phrase)) for phrase in self._wake_phrases), default=0)
        return len(units(text[: self._wake_end(text) or 0])) > longest + 1

    def sounds_complete(self, request: str) -> bool:
        spelled = [unit.text for unit in units(request)]
        endings = ([unit.text for unit in units(ending)] for ending in self._words.unfinished_endings)
        return len(spelled) > 2 and all(spelled[-len(ending) :] != ending for ending in endings)

    def _find_wake_end(self, text: str) -> int | None:
        heard = units(text)
        found = (
            match
            for phrase in self._wake_phrases
            for match in matches(phrase, heard, _WAKE_SLACK * len(units(phrase)) + 0.15)
        )
        return max((heard[match.end - 1].end for match in found), default=None)

    def _is_spelled(self, match: Match, heard: Sequence[Unit]) -> bool:
        return match.cost == 0 or (
            syllables(match.phrase) > 1
            and match.phrase not in self._words.lookalikes
            and len(heard) == match.end - match.start
        )

    def _commands(self, heard: Sequence[Unit], negated: list[Match]) -> tuple[bool, set[Command], int]:
        """Reads commands and fillers from the start. Returns whether that was all, the commands, and how far it got."""
        commands: set[Command] = set()
        at = 0
        while at < len(heard):
            if match := next(
                (match for match in negated if 0 < match.start - at <= 2 and self._is_negation(heard[at:])), None
            ):
                commands.add(Command.RESUME)
                at = match.end
                continue
            # As written first: 都可以 is a near miss of 不可以.
            known = self._known_start(heard[at:], is_exact=True) or self._known_start(heard[at:], is_exact=False)
            if known is None:
                return False, commands, at
            commands |= {known[1]} if known[1] else set()
            at += len(units(known[0]))
        return True, commands, at

    def _known_start(self, heard: Sequence[Unit], *, is_exact: bool) -> tuple[str, Command | None] | None:
        for phrase, kind in self._known:
            size = len(units(phrase))
            # A yes lets something leave, so it may differ only in its tones.
            slack = OTHER_TONE * min(size, 2) if kind in _APPROVALS or size == 1 else min(SLURRED * size, 0.6)
            is_joined = kind is not Command.STOP or not any(unit.opens_clause for unit in heard[1:size])
            if is_joined and starts_with(heard, phrase, 0 if is_exact else slack):
                return phrase, kind
        return None

    def _is_negation(self, heard: Sequence[Unit]) -> bool:
        return any(starts_with(heard, negation) for negation in self._words.negations)

    def _is_plain_request(self, text: str) -> bool:
        return len(units(text)) >= _PLAIN_REQUEST_UNITS or bool(self._if_asks(text))

    def _if_asks(self, text: str) -> str | None:
        """Tells "改查医保" from "我自己来"."""
        heard = units(text)
        if len(heard) < 3 or any(matches(aside, heard, 0) for aside in self._words.asides):
            return None
        cues = (matches(cue, heard, 0) for cue in self._words.request_cues)
        return text if any(cues) else None


def _from(text: str, start: int) -> str:
    return text[start:].lstrip(" ,.!?;:，。！？；：、…—")
