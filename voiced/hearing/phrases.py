"""The grammar of a stop: where a phrase stands in its sentence, and whether a negation governs it."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto

from voiced.hearing.sounds import HALF_WRONG, OTHER_TONE, SLURRED, Match, Unit, least_costs, matches, starts_with, units
from voiced.language import Phrases, Words

_WAKE_SLACK = 0.5
_LONGEST_CRY = 2


class Negation(Enum):
    NONE = auto()
    DOUBTFUL = auto()  # 不停 is "without a break", but 不，停 may have lost its comma
    SURE = auto()


class StopPhrases:
    def __init__(self, phrases: Phrases, words: Words, wake_phrases: Phrases = ()) -> None:
        self.listed = phrases
        self.wake_phrases = wake_phrases
        self._words = words
        # A user who replaces the phrases replaces all the other ways to say stop too.
        self.has_defaults = set(words.stop) <= set(phrases)
        others = words.stop_forms + words.stop_alone + words.stop_everyday if self.has_defaults else ()
        self.every = tuple(dict.fromkeys(phrases + others))
        self.common = tuple(phrase for phrase in dict.fromkeys(phrases + words.stop_hints) if phrase in self.every)
        self._only_alone = {*words.stop_alone, *words.stop_everyday} - set(phrases)

    def find(self, heard: Sequence[Unit], slack: float, least_slack: float = OTHER_TONE) -> Iterator[Match]:
        """Each place that sounds like a stop phrase, allowing `slack` for each syllable after the first."""
        wakes = [match for phrase in self.wake_phrases for match in matches(phrase, heard, _WAKE_SLACK)]
        for phrase, least_cost in least_costs(self.every, heard).items():
            max_cost = min(least_slack + slack * (syllables(phrase) - 1), _most_slack(phrase))
            if least_cost <= max_cost + 1e-9:
                # The 助手 of the wake phrase sounds just like 住手.
                found = (match for match in matches(phrase, heard, max_cost) if not any(map(match.overlaps, wakes)))
                yield from (match for match in found if self._may_stand(match, heard))

    def needs_own_clause(self, phrase: str) -> bool:
        return phrase in self._only_alone

    def negation(self, match: Match, heard: Sequence[Unit]) -> Negation:
        if heard[match.start].opens_clause or self._begins_with_negation(match.phrase):
            return Negation.NONE
        before = heard[: match.start]
        negation = _ending(before, self._words.negations + self._words.weak_negations)
        # 别别别停 is panic. If it was a stuttered 别停, a stop is the smaller mistake.
        if negation is None or _ending(before[: -len(units(negation))], (negation,)):
            return Negation.NONE
        return Negation.SURE if negation in self._words.negations else Negation.DOUBTFUL

    def is_clause(self, match: Match, heard: Sequence[Unit]) -> bool:
        """Whether the phrase is a command of its own, and not part of a request such as 取消闹钟."""
        # 先别查了 is a sentence in itself, with or without a comma before it.
        return (self.opens_clause(match, heard) or len(units(match.phrase)) > 2) and self.ends_clause(match, heard)

    def opens_clause(self, match: Match, heard: Sequence[Unit]) -> bool:
        words = self._words
        start = self._padded_start(
            match, heard, words.fillers + words.lead_ins + words.negations + words.weak_negations
        )
        # Whisper often makes one syllable out of a breath.
        return heard[start].opens_clause or start == 1

    def ends_clause(self, match: Match, heard: Sequence[Unit]) -> bool:
        end = self._padded_end(match, heard, self._words.fillers + self._words.trailers)
        return end == len(heard) or self.begins_clause(heard[end:])

    def is_last(self, match: Match, heard: Sequence[Unit]) -> bool:
        """Whether only its own stutter or a particle comes after it."""
        return self._padded_end(match, heard, self._words.fillers + self._words.trailers) == len(heard)

    def begins_clause(self, rest: Sequence[Unit]) -> bool:
        openers = self._words.clause_openers + self.listed
        return rest[0].opens_clause or any(starts_with(rest, opener) for opener in openers)

    def is_alone(self, match: Match, heard: Sequence[Unit]) -> bool:
        """Stricter than `is_clause`: it tells 赶紧停 and 算了吧 from 雨停了 and 我算了一下."""
        words = self._words
        urging = words.lead_ins + words.negations + words.weak_negations
        start = self._padded_start(match, heard, urging)
        # What is said twice running is a shout, whatever Whisper made of the cry before it.
        is_doubled = starts_with(heard[match.end :], match.phrase, OTHER_TONE)
        if not heard[start].opens_clause and not (is_doubled and start <= _LONGEST_CRY):
            return False
        # Two syllables make a word of their own: 挺好 is not 停，好.
        cries = tuple(cry for cry in words.lead_ins if syllables(cry) > 1 or syllables(match.phrase) > 1)
        end = self._padded_end(match, heard, words.trailers + cries + words.negations)
        if end == len(heard) or heard[end].opens_clause:
            return True
        if syllables(match.phrase) == 1:
            return False
        end = self._padded_end(match, heard, words.trailers)
        # By spelling, since the 再 of a new clause sounds like the 在 of 助手在哪里.
        return any(heard[end].text == units(opener)[0].text for opener in words.clause_openers + self.listed)

    def _may_stand(self, match: Match, heard: Sequence[Unit]) -> bool:
        if not self.needs_own_clause(match.phrase):
            return True
        if self.negation(match, heard) is Negation.SURE:
            # 不要停 says to go on. 不用算了 says nothing of the kind.
            return match.phrase in self._words.stop_alone
        return self.is_alone(match, heard)

    def _begins_with_negation(self, phrase: str) -> bool:
        """Then another before it is a stutter, as in 别别查了."""
        said = units(phrase.removeprefix("先"))
        return any(starts_with(said, negation) for negation in self._words.negations + self._words.weak_negations)

    def _padded_start(self, match: Match, heard: Sequence[Unit], padding: Phrases) -> int:
        start = match.start
        while not heard[start].opens_clause and (pad := _ending(heard[:start], padding + _stutters(match))):
            start -= len(units(pad))
        return start

    def _padded_end(self, match: Match, heard: Sequence[Unit], padding: Phrases) -> int:
        end = match.end
        while end < len(heard) and not heard[end].opens_clause:
            pads = [pad for pad in padding + _stutters(match) if starts_with(heard[end:], pad, _pad_slack(pad))]
            if not pads:
                break
            end += max(len(units(pad)) for pad in pads)
        return end


def syllables(phrase: str) -> int:
    """A measure of length. Two letters of an English word carry about as much as a Mandarin syllable."""
    return sum(max(len(unit.text) // 2, 1) for unit in units(phrase))


def _most_slack(phrase: str) -> float:
    """Past this, any words at all would match."""
    return 0.4 + HALF_WRONG * len(units(phrase))


def _stutters(match: Match) -> Phrases:
    return tuple(unit.text for unit in units(match.phrase))


def _pad_slack(pad: str) -> float:
    return SLURRED * len(units(pad)) if len(units(pad)) > 1 else 0


def _ending(heard: Sequence[Unit], phrases: Phrases) -> str | None:
    """The longest of the phrases that `heard` ends with."""
    fitting = (phrase for phrase in phrases if starts_with(heard[-len(units(phrase)) :], phrase, _pad_slack(phrase)))
    return max(fitting, key=lambda phrase: len(units(phrase)), default=None)
