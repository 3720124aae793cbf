"""The final transcript of an utterance or a file."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ctranslate2 import StorageView
from faster_whisper.vad import VadOptions, get_speech_timestamps

from voiced.audio.samples import RATE_HZ, Samples
from voiced.hearing.phrases import syllables
from voiced.hearing.scoring import Place, Signals, chance, sound_signals
from voiced.hearing.sounds import Match, matches, units
from voiced.hearing.whisper import Decoding, Whisper, token_limit
from voiced.language import Phrases, Words
from voiced.lexicon.homophones import Spelling, near_terms, respelled

# Shorter windows cost accuracy; longer ones only time.
MIN_WINDOW_S = 7
_PADDING_S = 3
_JOINED_S = 10
_LONGEST_PIECE_S = 20
_MIN_LOG_PROB = -1.5
WAKE_CHANCE = 0.2
_WAKE_SLACK = 0.4  # for each syllable
_TERM_SLACK = 0.3  # for each syllable
_TERM_FIT = -3.5
_GARBLED_FIT = -5  # what was written there is no word at all, so less evidence will do
_MAX_CHECKS = 3
# What Whisper makes of noise: the credits of the subtitles that it learned from.
_CREDITS = re.compile(
    "字幕(?:由|志愿者|组|by|制作|:|：)|Amara|(?:谢谢|感谢)(?:大家)?[观收]看|点赞.{0,3}订阅"
    "|thanks? (?:you )?for watching|subtitles by",
    re.I,
)
_LOOP = re.compile(r"(\w.{3,}?)(?:\W*\1)+\W*(\w.*)?$|(.{1,3}?)\3{5,}.*$")


class Transcriber:
    def __init__(
        self, whisper: Whisper, wake_phrases: Phrases, terms: Phrases, words: Words, spelling: Spelling
    ) -> None:
        self._whisper = whisper
        self._wake_phrases = wake_phrases
        self._terms = terms
        self._words = words
        self._spelling = spelling

    def transcribe(self, samples: Samples) -> str:
        """At most 27 s of speech."""
        encoded, reading = self._read(samples)
        text = reading.text
        place = self._near_wake(text)
        if place and chance("wake", self._wake_signals(encoded, reading, place)) >= WAKE_CHANCE:
            text = place.before + place.phrase + text[len(place.before + place.written) :]
        return self._with_terms(encoded, respelled(text, self._spelling))

    def wake_signals(self, samples: Samples) -> Signals | None:
        """What the chance of a wake phrase rests on, for fitting its weights."""
        encoded, reading = self._read(samples)
        place = self._near_wake(reading.text)
        return self._wake_signals(encoded, reading, place) if place else None

    def _read(self, samples: Samples) -> tuple[StorageView, Decoding]:
        encoded = self._whisper.encode(samples, max(MIN_WINDOW_S, round(len(samples) / RATE_HZ) + _PADDING_S))
        # No prompt: given the answers that are expected, Whisper hears 对 in 不 and in a sneeze.
        reading = self._whisper.read(encoded, "", 2 * token_limit(samples))
        is_noise = reading.mean_log_prob < _MIN_LOG_PROB or _CREDITS.search(reading.text)
        return encoded, replace(reading, text="" if is_noise else _LOOP.sub(_once, reading.text))

    def _near_wake(self, text: str) -> Place | None:
        """The one place that comes closest to a wake phrase, unless it is spelled right already."""
        heard = units(text)
        near = [
            match for phrase in self._wake_phrases for match in matches(phrase, heard, _WAKE_SLACK * syllables(phrase))
        ]
        best = min(near, key=lambda match: match.cost, default=None)
        return Place(text, best) if best and best.cost > 0 else None

    def _wake_signals(self, encoded: StorageView, reading: Decoding, place: Place) -> Signals:
        rest = place.heard[place.match.end :]
        ends_clause = not rest or rest[0].opens_clause
        return sound_signals(self._whisper, encoded, reading, place) | {"ends_clause": ends_clause}

    def _with_terms(self, encoded: StorageView, text: str) -> str:
        """Spells known terms where the speech sounds like them. As a prompt, they would replace other words."""
        heard = units(text)
        least_fits = dict.fromkeys(self._terms, _TERM_FIT) | dict.fromkeys(near_terms(text), _GARBLED_FIT)
        found = [match for term in least_fits for match in matches(term, heard, _TERM_SLACK * syllables(term))]
        found += [match for phrase in self._wake_phrases for match in matches(phrase, heard, 0)]
        chosen: list[Match] = []
        checks = 0
        for match in sorted(found, key=lambda match: (match.cost / syllables(match.phrase), match.start - match.end)):
            if any(map(match.overlaps, chosen)):
                continue
            if match.cost:
                before = text[: heard[match.start].start]
                checks += 1
                if (
                    checks > _MAX_CHECKS
                    or self._whisper.log_prob(encoded, match.phrase, match.phrase, before) < least_fits[match.phrase]
                ):
                    continue
            chosen.append(match)
        for match in sorted(chosen, key=lambda match: -match.start):
            start = heard[match.start].start
            end = heard[match.end - 1].end
            if text[start:end].casefold() != match.phrase.casefold():
                text = text[:start] + match.phrase + text[end:]
        return text

    def transcribe_recording(self, samples: Samples) -> str:
        joint = " " if self._words.full_stop.isascii() else ""
        return joint.join(filter(None, map(self.transcribe, _pieces(samples))))


def _once(loop: re.Match[str]) -> str:
    """Cuts a repetition that runs to the end of the text. One that other words follow was really said."""
    if loop[3]:
        return loop[3]
    return loop[1] if loop[1].startswith(loop[2] or "") else loop[0]


def _pieces(samples: Samples) -> Iterator[Samples]:
    """The stretches that hold speech, joined as far as they fit a window."""
    options = VadOptions(
        threshold=0.4, min_silence_duration_ms=300, speech_pad_ms=300, max_speech_duration_s=_LONGEST_PIECE_S
    )
    start = 0
    end = 0
    for span in get_speech_timestamps(samples, options):
        if end and span["end"] - start > _JOINED_S * RATE_HZ:
            yield samples[start:end]
            end = 0
        start = start if end else span["start"]
        end = span["end"]
    if end:
        yield samples[start:end]
