"""Judges one short window of speech: stop, unsure or clear.

A pass with the stop phrases as its prompt misses few, and invents many. So each phrase in that partial transcript
is weighed against what the model hears without the prompt.
"""

from dataclasses import dataclass
from enum import IntEnum

from ctranslate2 import StorageView

from voiced.audio.samples import Samples
from voiced.hearing.phrases import StopPhrases, syllables
from voiced.hearing.sounds import Match, closest, units
from voiced.hearing.whisper import Whisper, token_limit
from voiced.language import Words

_PADDING_FRAMES = 140
_SLACK = 0.3
_SURE_SYLLABLES = 4  # nothing that follows a phrase this long can make it another word
_UNSURE_BAND = 1.0


class Verdict(IntEnum):
    CLEAR = 0
    CANDIDATE = 1  # too early to tell: 停 may yet become 停车
    UNSURE = 2
    STOP = 3


@dataclass(frozen=True)
class Window:
    samples: Samples
    starts_mid_speech: bool
    ends_in_pause: bool
    candidate: str | None  # the phrase that the window before this one held


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    phrase: str | None
    partial: str


class Spotter:
    def __init__(self, whisper: Whisper, stops: StopPhrases, words: Words) -> None:
        self._whisper, self._stops, self._words = whisper, stops, words
        self._prompt = " ".join(f"{phrase.capitalize()}." if phrase.isascii() else phrase for phrase in stops.phrases)
        longest = max(map(syllables, stops.phrases))
        self.window_frames = max(260, 30 * longest + 110)

    def judge(self, window: Window) -> Finding:
        encoded = self._whisper.encode(window.samples, (self.window_frames + _PADDING_FRAMES) / 100)
        limit = token_limit(window.samples)
        partial = self._whisper.read(encoded, self._prompt, limit).text
        heard = units(partial)
        # In a window that starts mid-speech, a negation may have been cut off. An earlier window saw it whole.
        first = max(len(units(negation)) for negation in self._words.negations) if window.starts_mid_speech else 0
        found = [match for match in self._stops.find(heard, _SLACK) if match.start >= first]
        # Short windows make Whisper repeat itself, so "不要停止。停止" holds no stop.
        negated = [match for match in found if self._stops.is_negated(match, heard)]
        found = [match for match in found if all(match.phrase != other.phrase for other in negated)]
        found.sort(key=lambda match: (match.cost / syllables(match.phrase), -syllables(match.phrase), match.start))
        best = Finding(Verdict.CLEAR, None, partial)
        for match in _first_of_each_place(found)[:2]:
            verdict = self._weigh(encoded, partial, match, window, limit)
            if verdict > best.verdict:
                best = Finding(verdict, match.phrase, partial)
            if verdict is Verdict.STOP:
                break
        return best

    def _weigh(self, encoded: StorageView, partial: str, match: Match, window: Window, limit: int) -> Verdict:
        heard, phrase, size = units(partial), match.phrase, syllables(match.phrase)
        lookalike = self._words.lookalikes.get(phrase)
        is_settled = window.ends_in_pause or size >= _SURE_SYLLABLES
        if not is_settled and (window.candidate != phrase or phrase in self._stops.alone or match.end == len(heard)):
            return Verdict.CANDIDATE
        if lookalike and not window.ends_in_pause and len(heard) - match.end < 2:
            return Verdict.CANDIDATE

        before, written = (
            partial[: heard[match.start].start],
            partial[heard[match.start].start : heard[match.end - 1].end],
        )
        spelling = written if written.casefold() == phrase.casefold() else phrase
        fit = self._whisper.log_prob(encoded, self._prompt, spelling, after=before)
        # Set on the `tune` half of the benchmark data. Each syllable is more evidence, and more room for a flaw.
        bar = 1.6 - 2.2 * max(size, 2)
        if size >= _SURE_SYLLABLES and fit > -1:
            return Verdict.STOP
        if fit < bar - _UNSURE_BAND:
            return Verdict.CLEAR

        plain = self._whisper.read(encoded, "", limit).text
        plain_units = units(plain)
        if (rival := closest(phrase, plain_units)) is None:
            return Verdict.CLEAR
        if self._stops.is_negated(rival, plain_units):
            return Verdict.CLEAR
        head = plain[: plain_units[rival.start].start]
        tail = plain[plain_units[rival.end - 1].end : plain_units[min(rival.end + 1, len(plain_units) - 1)].end]

        def lead_over(reading: str) -> float:
            return self._whisper.log_prob(encoded, "", head + spelling + tail) - self._whisper.log_prob(
                encoded, "", head + reading + tail
            )

        # 停一下 takes no object, so 停一下新闻 is 听一下 unless the tone is beyond doubt.
        if lookalike and not self._stops.ends_clause(match, heard) and lead_over(lookalike) < 5:
            return Verdict.CLEAR
        lead = lead_over(plain[len(head) : plain_units[rival.end - 1].end]) if rival.cost else 0
        score = fit - 2 * rival.cost + 0.15 * min(lead, 0)
        is_whole_clause = window.ends_in_pause and self._stops.is_clause(match, heard)
        # A lone syllable has nothing but its tone, and words inside a sentence are seldom meant as a stop.
        if score > bar + 0.8 * (not is_whole_clause) and (size > 1 or rival.cost == 0):
            return Verdict.STOP
        return Verdict.UNSURE if is_whole_clause and score > bar - _UNSURE_BAND else Verdict.CLEAR


def _first_of_each_place(found: list[Match]) -> list[Match]:
    kept: list[Match] = []
    for match in found:
        if all(
            match.phrase != other.phrase and (match.end <= other.start or other.end <= match.start) for other in kept
        ):
            kept.append(match)
    return kept
