"""Short things that have meanings of their own, and so are not taken for a garbled stop."""

from voiced.hearing.sounds import OTHER_TONE, starts_with, units
from voiced.language import Phrases, Words


class Replies:
    def __init__(self, words: Words, wake_phrases: Phrases) -> None:
        answers = words.yes + words.once + words.whole_task + words.always + words.later + words.keep
        commands = words.pause + words.resume + words.repeat + words.progress
        adjustments = words.louder + words.quieter + words.slower + words.faster
        stops = (*words.stop, *words.stop_alone[:1])
        go_on = tuple(f"{negation} {stop}" for negation in words.negations for stop in stops)
        harmless = wake_phrases + words.fillers + words.backchannels + answers + commands + adjustments + go_on
        self._harmless = _longest_first(harmless)
        self._noes = _longest_first(words.no + words.fillers)

    def is_harmless(self, text: str) -> bool:
        return _is_made_of(text, self._harmless)

    def is_no(self, text: str) -> bool:
        return _is_made_of(text, self._noes)


def _longest_first(phrases: Phrases) -> Phrases:
    return tuple(sorted(phrases, key=lambda phrase: -len(units(phrase))))


def _is_made_of(text: str, phrases: Phrases) -> bool:
    rest = units(text)
    while rest:
        # One syllable in another tone could be anything: 情 is no 请.
        fitting = (phrase for phrase in phrases if starts_with(rest, phrase, OTHER_TONE * (len(units(phrase)) - 1)))
        if (phrase := next(fitting, None)) is None:
            return False
        rest = rest[len(units(phrase)) :]
    return True
