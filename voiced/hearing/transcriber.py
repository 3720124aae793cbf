"""The final transcript of an utterance or a file."""

import re
from collections.abc import Iterator

from faster_whisper.vad import VadOptions, get_speech_timestamps

from voiced.audio.samples import RATE_HZ, Samples
from voiced.hearing.whisper import Whisper, token_limit
from voiced.language import Phrases, Words

# Shorter windows cost accuracy; longer ones only time.
MIN_WINDOW_S = 12
_LONGEST_PIECE_S = 20
_MIN_LOG_PROB = -1.5
# What Whisper makes of noise: the credits of the subtitles that it learned from.
_CREDITS = re.compile(
    "字幕(?:由|志愿者|组|by|制作|:|：)|Amara|(?:谢谢|感谢)(?:大家)?[观收]看|点赞.{0,3}订阅"
    "|thanks? (?:you )?for watching|subtitles by",
    re.I,
)
_LOOP = re.compile(r"(\w.{3,}?)(?:\W*\1)+\W*(\w.*)?$|(.{1,3}?)\3{5,}.*$")


class Transcriber:
    def __init__(self, whisper: Whisper, vocabulary: Phrases, words: Words) -> None:
        self._whisper, self._vocabulary, self._words = whisper, vocabulary, words

    def transcribe(self, samples: Samples, expected: Phrases = ()) -> str:
        """At most 28 s of speech. A one-word answer is hard to hear without its `expected` choices."""
        encoded = self._whisper.encode(samples, max(MIN_WINDOW_S, round(len(samples) / RATE_HZ) + 2))
        terms = expected or self._vocabulary
        prompt = self._words.comma.join(terms) + self._words.full_stop if terms else ""
        reading = self._whisper.read(encoded, prompt, 2 * token_limit(samples))
        if reading.mean_log_prob < _MIN_LOG_PROB or _CREDITS.search(reading.text):
            return ""
        return _LOOP.sub(_once, reading.text)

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
    start = end = 0
    for span in get_speech_timestamps(samples, options):
        if end and span["end"] - start > (MIN_WINDOW_S - 2) * RATE_HZ:
            yield samples[start:end]
            end = 0
        start, end = start if end else span["start"], span["end"]
    if end:
        yield samples[start:end]
