"""Where a stop phrase stands in a sentence: negated, alone, or among other words."""

from collections.abc import Iterator, Sequence

from voiced.hearing.sounds import OTHER_TONE, Match, Unit, matches, starts_with, units
from voiced.language import Phrases, Words


class StopPhrases:
    def __init__(self, phrases: Phrases, words: Words) -> None:
        self.phrases = phrases
        self._words = words
        # A user who replaces the phrases replaces the lone 停 too.
        self.alone = words.stop_alone if set(words.stop) <= set(phrases) else ()

    def find(self, heard: Sequence[Unit], slack: float) -> Iterator[Match]:
        """Each place that sounds like a stop phrase, allowing `slack` for each syllable after the first."""
        for phrase in self.phrases + self.alone:
            for match in matches(phrase, heard, OTHER_TONE + slack * (syllables(phrase) - 1)):
                if phrase in self.phrases or self._is_alone(match, heard) or self.is_negated(match, heard):
                    yield match

    def is_negated(self, match: Match, heard: Sequence[Unit]) -> bool:
        before = heard[: match.start]
        return not heard[match.start].opens_clause and any(
            found.end == len(before[-3:])
            for negation in self._words.negations
            for found in matches(negation, before[-3:], 0)
        )

    def is_clause(self, match: Match, heard: Sequence[Unit]) -> bool:
        """Whether the phrase is a command of its own, and not part of a request such as 取消闹钟."""
        # 先别查了 is a sentence in itself, with or without a comma before it.
        return (self.opens_clause(match, heard) or len(units(match.phrase)) > 2) and self.ends_clause(match, heard)

    def opens_clause(self, match: Match, heard: Sequence[Unit]) -> bool:
        start = match.start
        while not heard[start].opens_clause and self._is_padding(heard[start - 1], match):
            start -= 1
        # Whisper often makes one syllable out of a breath.
        return heard[start].opens_clause or start == 1

    def ends_clause(self, match: Match, heard: Sequence[Unit]) -> bool:
        end = match.end
        while end < len(heard) and not self.begins_clause(heard[end:]):
            if not self._is_padding(heard[end], match):
                return False
            end += 1
        return True

    def begins_clause(self, rest: Sequence[Unit]) -> bool:
        openers = self._words.clause_openers + self.phrases
        return rest[0].opens_clause or any(starts_with(rest, opener) for opener in openers)

    def _is_alone(self, match: Match, heard: Sequence[Unit]) -> bool:
        start = max(at for at in range(match.start + 1) if heard[at].opens_clause)
        end = next((at for at in range(match.end, len(heard)) if heard[at].opens_clause), len(heard))
        return all(self._is_padding(unit, match) for unit in heard[start:end])

    def _is_padding(self, unit: Unit, match: Match) -> bool:
        return unit.text in self._words.fillers or any(unit.text == own.text for own in units(match.phrase))


def syllables(phrase: str) -> int:
    """A measure of length. Two letters of an English word carry about as much as a Mandarin syllable."""
    return sum(max(len(unit.text) // 2, 1) for unit in units(phrase))
