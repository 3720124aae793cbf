"""Decides what a transcript means: a request, a command, or nothing for voiced."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from voiced.config import Config
from voiced.events import Spotted
from voiced.hearing.phrases import Negation, StopPhrases, syllables
from voiced.hearing.sounds import HALF_WRONG, OTHER_TONE, SLURRED, Match, Unit, matches, starts_with, units
from voiced.language import Phrases, Words
from voiced.turns.timer_talk import is_order_for_a_timer, names_a_timer

# The transcriber has already spelled the wake phrase wherever its sound bears that out.
_WAKE_SLACK = OTHER_TONE
_PLAIN_REQUEST_UNITS = 5


class Command(Enum):
    """When one utterance holds several, the first here wins."""

    STOP = auto()
    MAYBE_STOP = auto()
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


APPROVALS = {Command.YES, Command.ONCE, Command.WHOLE_TASK, Command.ALWAYS, Command.KEEP}
ANSWERS = {*APPROVALS, Command.NO, Command.LATER}
ADJUSTMENTS = {Command.LOUDER, Command.QUIETER, Command.SLOWER, Command.FASTER, Command.PROGRESS}


@dataclass(frozen=True)
class Intent:
    command: Command | None = None
    request: str | None = None
    is_woken: bool = False
    words: str = field(default="", compare=False)  # a command as it was said, without the wake phrase


@dataclass(frozen=True)
class _Said:
    text: str  # without the wake phrase
    is_woken: bool
    is_invited: bool  # it had the wake phrase, or needed none
    is_busy: bool
    is_typed: bool
    stop: Spotted | None

    @property
    def heard(self) -> tuple[Unit, ...]:
        return units(self.text)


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
            (f"{negation} {phrase}" if negation.isascii() else negation + phrase, Command.STOP)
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
        return cls(words, config.wake_phrases, StopPhrases(config.stop_phrases, words, config.wake_phrases))

    def route(
        self,
        text: str,
        *,
        is_open: bool,
        is_busy: bool = False,
        is_typed: bool = False,
        stop: Spotted | None = None,
        answers: Phrases = (),
    ) -> Intent:
        """`answers`: the stop phrases that only say no to the question that was asked.

        `is_open`: a request needs no wake phrase. `stop`: what the spotter heard in this speech.
        """
        wake_end = self._wake_end(text)
        is_woken = wake_end is not None
        said = _Said(_from(text, wake_end or 0), is_woken, is_woken or is_open, is_busy, is_typed, stop)
        found = list(self._stops.find(said.heard, HALF_WRONG if stop else 0))
        if any(match.phrase in answers and match.cost <= OTHER_TONE for match in found):
            found = [match for match in found if match.phrase not in answers and match.cost == 0]
            if not found:
                return Intent(Command.NO, None, is_woken, said.text)
        negated = [match for match in found if self._stops.negation(match, said.heard) is Negation.SURE]
        stops = [match for match in found if not any(_undoes(other, match) for other in negated)]
        intent = self._as_stop(said, stops) or self._as_commands(said, negated, is_asked=bool(answers))
        return _for_timer(said, intent) if intent else self._as_request(said)

    def is_woken(self, text: str) -> bool:
        return self._wake_end(text) is not None

    def has_words_before_wake(self, text: str) -> bool:
        longest = max((len(units(phrase)) for phrase in self._wake_phrases), default=0)
        return len(units(text[: self._wake_end(text) or 0])) > longest + 1

    def sounds_complete(self, request: str) -> bool:
        spelled = [unit.text for unit in units(request)]
        endings = ([unit.text for unit in units(ending)] for ending in self._words.unfinished_endings)
        return len(spelled) > 2 and all(spelled[-len(ending) :] != ending for ending in endings)

    def _as_stop(self, said: _Said, stops: list[Match]) -> Intent | None:
        heard = said.heard
        stop = said.stop
        if clauses := [match for match in stops if self._stops.is_clause(match, heard)]:
            is_stop = stop is not None or any(self._is_certain(match, heard) for match in clauses)
            rest = _from(said.text, heard[max(match.end for match in clauses) - 1].end)
            request = self._if_asks(rest) if said.is_invited or (said.is_busy and is_stop) else None
            # 听 is not 停, though it is too close to let pass, or to send to the model.
            return Intent(Command.STOP if is_stop else Command.MAYBE_STOP, request, said.is_woken)
        if any(self._stops.negation(match, heard) is Negation.DOUBTFUL for match in stops) and not said.is_invited:
            return Intent(Command.MAYBE_STOP)
        is_part_of_request = said.is_woken or any(match.cost <= SLURRED for match in stops)
        if stop and (stop.stands_alone or not is_part_of_request):
            # The transcript garbled the stop phrase or lost its comma. What it ended must not pass for a request.
            may_ask = said.is_invited or said.is_busy
            request = self._if_asks(_after_garbled(stop.phrase, said.text)) if may_ask else None
            return Intent(Command.STOP, request, said.is_woken)
        return None

    def _as_commands(self, said: _Said, negated: list[Match], *, is_asked: bool) -> Intent | None:
        """For words that are all commands and fillers, or that begin with a pause."""
        heard = said.heard
        commands, length = self._leading_commands(heard, [match for match in negated if match.cost <= SLURRED])
        command = min(commands, key=lambda kind: kind.value, default=None)
        if length == len(heard):
            if commands.count(Command.NO) > 1 and not is_asked:
                # 不不不, with no question to say no to.
                command = Command.MAYBE_STOP
            return Intent(command, None, said.is_woken, said.text)
        # Speech may have lost the comma of 等一下，我想想. What was typed without one, such as 暂停缴费, is no pause.
        if command is Command.PAUSE and (heard[length].opens_clause or not said.is_typed):
            rest = _from(said.text, heard[length].start) if self._stops.begins_clause(heard[length:]) else said.text
            request = self._if_asks(rest) if said.is_invited else None
            return Intent(None if request else command, request, said.is_woken)
        return None

    def _as_request(self, said: _Said) -> Intent:
        # A misheard "嗯，对" must not replace an answer.
        is_plain = not said.is_busy or said.stop is not None or self._is_plain_request(said.text)
        is_request = said.is_woken or (said.is_invited and len(said.heard) > 1 and is_plain)
        return Intent(None, said.text if is_request else None, said.is_woken)

    def _find_wake_end(self, text: str) -> int | None:
        heard = units(text)
        found = (match for phrase in self._wake_phrases for match in matches(phrase, heard, _WAKE_SLACK))
        return max((heard[match.end - 1].end for match in found), default=None)

    def _is_certain(self, match: Match, heard: Sequence[Unit]) -> bool:
        return match.cost == 0 and self._stops.negation(match, heard) is Negation.NONE

    def _leading_commands(self, heard: Sequence[Unit], negated: list[Match]) -> tuple[list[Command], int]:
        """Reads commands and fillers from the start. Returns the commands, and how many units it read."""
        commands: list[Command] = []
        at = 0
        while at < len(heard):
            negated_stop = next((match for match in negated if 0 < match.start - at <= 2), None)
            if negated_stop and self._is_negation(heard[at:]):
                commands.append(Command.RESUME)
                at = negated_stop.end
                continue
            # As written first: 都可以 is a near miss of 不可以.
            known = self._known_start(heard[at:], is_exact=True) or self._known_start(heard[at:], is_exact=False)
            if known is None:
                break
            phrase, command = known
            if command:
                commands.append(command)
            at += len(units(phrase))
        return commands, at

    def _known_start(self, heard: Sequence[Unit], *, is_exact: bool) -> tuple[str, Command | None] | None:
        for phrase, kind in self._known:
            size = len(units(phrase))
            # A yes lets something leave, so it may differ only in its tones.
            slack = OTHER_TONE * min(size, 2) if kind in APPROVALS or size == 1 else min(SLURRED * size, 0.6)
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
        if len(heard) < 3 or any(matches(phrase, heard, 0) for phrase in self._words.own_business):
            return None
        cues = (matches(cue, heard, 0) for cue in self._words.request_cues)
        return text if any(cues) or names_a_timer(text) else None


def _for_timer(said: _Said, intent: Intent) -> Intent:
    """An order for a timer goes through whole. A stop phrase that was spoken in it still stops all else."""
    if intent.command is Command.NO or not said.is_invited or not is_order_for_a_timer(said.text):
        return intent
    is_stop = intent.command is Command.STOP and not said.is_typed
    return Intent(Command.STOP if is_stop else None, said.text, said.is_woken)


def _undoes(negated: Match, match: Match) -> bool:
    """The 别 of 别查了 may seem to negate some near miss within it, which must not count against the whole."""
    return negated == match or (negated.overlaps(match) and negated.cost < match.cost)


def _after_garbled(phrase: str, text: str) -> str:
    heard = units(text)
    for place in matches(phrase, heard, HALF_WRONG * syllables(phrase)):
        if place.end - place.start == len(units(phrase)):
            return _from(text, heard[place.end - 1].end)
    return ""


def _from(text: str, start: int) -> str:
    return text[start:].lstrip(" ,.!?;:，。！？；：、…—")
